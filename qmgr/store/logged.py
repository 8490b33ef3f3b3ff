"""The SQLite store behind its redo log: as a queue manager runs on it, and as a backup reads it.

While there is a log, the fact `redo` marks the last of its records that the tables have.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from peewee import Model

from qmgr.engine.journal import Batch
from qmgr.mqi import limits
from qmgr.store import redo
from qmgr.store.backlog import Backlog, pack, unpack
from qmgr.store.base import Change, Row, StoreDamaged, StoreError, changes_of
from qmgr.store.models import Fact
from qmgr.store.redo import Mark, RedoLog
from qmgr.store.sqlite import SqliteStore

_MARK = "redo"
_READINGS = 5
# A fold may need several times its own size on the disk, so with little room they are smaller.
_AMPLE_ROOM = 16 * limits.REDO_BYTES
_MOST_TURNOVER = 2 * limits.REDO_BYTES
_LEAST_SHARE = 1 / 32


class LoggedStore(SqliteStore):
    """A commit is a record in the log. A thread of our own folds many at a time into the tables.

    Meanwhile commits go to the log's other file. A large commit goes straight to the tables.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._log: RedoLog | None = None
        # What is being logged, and what is being folded. They change together, for `_content`.
        self._backlogs = Backlog(), Backlog()
        self._share = 1.0
        # The bytes of messages that have come or gone since the last fold.
        self._turnover = 0
        self._staged: Iterable[Change] = ()
        self._record = b""
        self._thread = ThreadPoolExecutor(1, "fold")
        self._folding: Future[None] | None = None
        self._busy = False
        self._failed: Callable[[StoreError], None] = lambda _: None
        self._sound = True
        try:
            self._recover()
        except StoreError:
            super().close()
            raise

    def _recover(self) -> None:
        left, flaw = _unfolded(self._path, self.rows(Fact))
        if flaw:
            raise StoreDamaged(self, flaw)
        if left:
            self._write_tables(left.changes(), None)

    def close(self) -> None:
        """Unless something has failed, leave everything in the one file."""
        self._thread.shutdown()
        if log := self._log:
            log.close()
            # The log has all that was committed, so the next start can do this instead.
            with suppress(StoreError, OSError):
                if self._sound:
                    self._await_fold()
                    self._write_tables(self._backlogs[0].changes(), None)
                    for path in redo.paths(self._path):
                        path.unlink()
        super().close()

    def watch(self, changed: Callable[[StoreError | None], None]) -> None:
        self._failed = changed

    def room(self) -> int:
        room = super().room()
        self._share = min(max(room / _AMPLE_ROOM, _LEAST_SHARE), 1)
        return room

    def write(self, batch: Batch) -> None:
        self._staged = changes = changes_of(batch)
        self._turnover += batch.size
        self._record = pack(changes) if batch.size < limits.REDO_BATCH_BYTES else b""

    def stage(self, changes: Iterable[Change]) -> None:
        self._staged, self._record = changes, b""

    @property
    def prompt(self) -> bool:
        """During a fold, a sync may have to wait for all that the fold has written."""
        return bool(self._record and self._log) and not self._busy

    def commit(self) -> None:
        staged, self._staged = self._staged, ()
        self._sound = False
        try:
            log = self._log = self._log or self._begin_log()
            if self._record:
                log.append(self._record)
                self._backlogs[0].absorb(staged)
                if self._fold_is_due(log):
                    self._start_fold(log)
            else:
                self._fold_now(log, staged)
        except OSError as error:
            raise self._log_failure(error) from error
        self._sound = True

    def _fold_is_due(self, log: RedoLog) -> bool:
        """Removals take little of the log, and it is only a fold that frees their disk."""
        share = self._share
        return (
            log.used > share * limits.REDO_BYTES
            or self._backlogs[0].rows > share * limits.REDO_ROWS
            or self._turnover > share * _MOST_TURNOVER
        )

    def _log_failure(self, error: OSError) -> StoreError:
        return StoreError(f"{self}: its redo log: {error.strerror}")

    def _begin_log(self) -> RedoLog:
        """Not before the first commit, so that a start which fails has changed nothing."""
        log = RedoLog(self._path)
        self._write_tables((), log.end)
        return log

    def _content(self, content_id: int) -> Row | None:
        newer, older = self._backlogs
        return (
            newer.content(content_id) or older.content(content_id) or super()._content(content_id)
        )

    def can_shrink(self) -> bool:
        return not self._busy and (bool(self._log and self._log.used) or super().can_shrink())

    def shrink(self) -> bool:
        """A fold comes first, since it is that which frees pages and memory."""
        if log := self._log:
            self._await_fold()
            if log.used:
                self._start_fold(log)
                return True
            try:
                log.shrink()
            except OSError as error:
                raise self._log_failure(error) from error
        return super().shrink()

    def _start_fold(self, log: RedoLog) -> None:
        self._await_fold()
        log.switch()
        self._backlogs, self._turnover = (Backlog(), self._backlogs[0]), 0
        self._busy = True
        self._folding = self._thread.submit(self._fold, log.end)

    def _fold(self, end: Mark) -> None:
        newer, older = self._backlogs
        try:
            self._write_tables(older.changes(), end)
        except StoreError as error:
            self._failed(error)
            raise
        self._backlogs = newer, Backlog()
        self._busy = False

    def _fold_now(self, log: RedoLog, more: Iterable[Change]) -> None:
        self._await_fold()
        self._write_tables(chain(self._backlogs[0].changes(), more), log.end)
        self._backlogs, self._turnover = (Backlog(), Backlog()), 0
        log.switch()

    def _await_fold(self) -> None:
        """If it failed, so does everything that follows: its file of the log is still needed."""
        if self._folding:
            self._folding.result()

    def _write_tables(self, changes: Iterable[Change], end: Mark | None) -> None:
        marking = Change(Fact, [(_MARK,)], [(_MARK, str(end))] if end else [])
        super().stage(chain(changes, [marking]))
        super().commit()


class LoggedReader(SqliteStore):
    """It changes nothing, and may be used while the queue manager runs."""

    def __init__(self, path: Path) -> None:
        self._backlog = Backlog()
        self._log_flaw: str | None = None
        super().__init__(path, read_only=True)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        # A log that is being written can seem to have a gap. One that is damaged always has.
        for attempts_left in reversed(range(_READINGS)):
            with super().snapshot():
                left, self._log_flaw = _unfolded(self._path, self.rows(Fact))
                if not (self._log_flaw and attempts_left):
                    self._backlog = left or Backlog()
                    try:
                        yield
                    finally:
                        self._backlog = Backlog()
                    return

    def rows(self, model: type[Model]) -> Iterator[Row]:
        return self._backlog.laid_over(model, super().rows(model))

    def salvage(self, model: type[Model], report: Callable[[str], None]) -> Iterator[Row]:
        flaw, self._log_flaw = self._log_flaw, None
        if flaw:
            report(f"{flaw}; what they put is left out, and what they got may be here again")
        return self._backlog.laid_over(model, super().salvage(model, report))


def _unfolded(path: Path, facts: Iterable[Row]) -> tuple[Backlog | None, str | None]:
    """What the log has and the tables lack, if there is a log; and what is wrong with it."""
    marks = [str(value) for name, value in facts if name == _MARK]
    if not marks:
        return None, None
    try:
        payloads, flaw = redo.read(path, Mark.parse(marks[0]))
    except ValueError:
        return None, "it cannot say which commits of its redo log it lacks"
    except OSError as error:
        raise StoreError(f"{error.filename}: {error.strerror}") from error
    backlog = Backlog()
    for payload in payloads:
        backlog.absorb(unpack(payload))
    return backlog, flaw
