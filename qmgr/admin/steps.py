"""An answer is produced a step at a time, so that other work can be done in between."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from qmgr.mqi.errors import MQError
from qmgr.mqi.responses import Change, Response


class Pending:
    """The command is waiting for the network. Take no further step until `then` says so."""

    def __init__(self) -> None:
        self.error: MQError | None = None
        self._done = False
        self._callback: Callable[[], None] | None = None

    def finish(self, error: MQError | None) -> None:
        self._done, self.error = True, error
        if self._callback:
            self._callback()

    def then(self, callback: Callable[[], None]) -> None:
        self._callback = callback
        if self._done:
            callback()


# None is a step that has nothing to say.
Steps: TypeAlias = Iterator[Response | Change | Pending | None]
