"""Work that the engine has put off: waking consumers, and long jobs that are done in slices.

No engine call delivers to another connection, so no call is ever re-entered.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import TYPE_CHECKING

from qmgr.mqi import limits

if TYPE_CHECKING:
    from qmgr.engine.queue import LocalQueue


class SliceSpent(Exception):
    """A search has done as much as one turn allows. Try it again, and it will get further."""


class Precedence(IntEnum):
    """The order in which waiters are offered a new message."""

    BROWSER = 0
    SPECIFIC = 1
    GENERAL = 2


class Waiter(ABC):
    """Something that wants messages from a queue as they arrive."""

    __slots__ = ()

    precedence: Precedence

    @abstractmethod
    def serve(self, most: int) -> bool:
        """Take at most so many messages, and say whether it is worth being asked again."""


class Agenda:
    """The dictionaries are sets that keep their order, so that every run can be repeated."""

    def __init__(self) -> None:
        self.stirred: dict[LocalQueue, None] = {}
        self.poked: dict[Waiter, None] = {}
        self.soon: dict[Callable[[], None], None] = {}
        self.chores: deque[Iterator[None]] = deque()
        self.expiring: dict[LocalQueue, None] = {}

    @property
    def busy(self) -> bool:
        return self.has_work(chores=True)

    def has_work(self, *, chores: bool) -> bool:
        return bool(self.stirred or self.poked or self.soon or (chores and self.chores))

    def advance(self, *, chores: bool = True) -> None:
        """Run the tasks due, serve the waiters that may have work, and do a slice of a chore."""
        if self.soon:
            soon, self.soon = self.soon, {}
            for task in soon:
                task()
        if self.stirred:
            stirred, self.stirred = self.stirred, {}
            for queue in stirred:
                queue.serve_waiters()
        if self.poked:
            poked, self.poked = self.poked, {}
            for waiter in poked:
                while waiter.serve(limits.SLICE):
                    pass
        if chores and self.chores:
            chore = self.chores.popleft()
            for _ in chore:
                self.chores.append(chore)
                break
