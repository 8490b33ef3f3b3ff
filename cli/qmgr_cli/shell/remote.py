"""Sends the shell's commands to the queue manager, each on a connection of its own.

A local connection costs less than a keystroke, and holding none between commands has three
benefits. An idle shell does not keep `endmqm` waiting. A restart needs no recovery. And a command
that was never sent is always told apart from one whose outcome is unknown, so none is retried.
"""

from contextlib import suppress

import qmgr


class NoAnswer(Exception):
    """The queue manager did not answer a command. `sent` is whether it may have received it."""

    def __init__(self, error: qmgr.MQError, *, sent: bool) -> None:
        if sent:
            super().__init__("AMQ8145E: Connection broken.")
        elif error.reason is qmgr.Reason.Q_MGR_NOT_AVAILABLE:
            super().__init__(f"AMQ8146E: MQ queue manager not available; {error.explanation}")
        else:
            super().__init__(str(error))
        self.sent = sent


def ask(manager: str, command: str) -> qmgr.MqscResult:
    try:
        connection = qmgr.connect(manager, application="runmqsc")
    except qmgr.MQError as error:
        raise NoAnswer(error, sent=False) from None
    try:
        return connection.command(command)
    except qmgr.MQError as error:
        # The client refuses text that it cannot encode before it sends any.
        sent = error.reason is not qmgr.Reason.CHAR_CONVERSION_ERROR
        raise NoAnswer(error, sent=sent) from None
    finally:
        # An answer stands even if the queue manager ends just after giving it.
        with suppress(qmgr.MQError):
            connection.close()
