"""The asyncio client. Its messages, options and errors are those of `qmgr`.

It has no protocol code of its own. Each call runs the blocking client's on a greenlet, which is
a second stack on the same thread, and wherever that code would block, the calling task awaits.
"""

from qmgr.aio.objects import Connection, Consumer, Pipeline, Queue, Subscription, Topic, connect

__all__ = ["Connection", "Consumer", "Pipeline", "Queue", "Subscription", "Topic", "connect"]
