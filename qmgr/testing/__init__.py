"""A real queue manager for a test. The pytest plugin, `pytest_qmgr`, is built on this."""

from qmgr.testing.manager import QueueManager, queue_manager
from qmgr.testing.scripts import Mqsc, Script

__all__ = ["Mqsc", "QueueManager", "Script", "queue_manager"]
