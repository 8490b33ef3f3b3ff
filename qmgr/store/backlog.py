"""The net effect of the commits that are in the redo log, and not yet in the tables."""

from collections.abc import Iterable, Iterator
from operator import itemgetter

from msgspec import msgpack
from peewee import Model

from qmgr.store.base import Change, Row
from qmgr.store.models import MODELS, ContentRow

_NAMES = {model: model._meta.table_name for model in MODELS}
_MODELS = {name: model for model, name in _NAMES.items()}
# Each takes the key from a row, or from the row of keys by which a `Change` removes one.
_KEYS = {model: itemgetter(*range(len(model._meta.get_primary_keys()))) for model in MODELS}
_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(list[tuple[str, list[Row], list[Row]]]).decode


def pack(changes: Iterable[Change]) -> bytes:
    """The payload of a record in the redo log."""
    return _encode([(_NAMES[model], removed, added) for model, removed, added in changes])


def unpack(payload: bytes) -> list[Change]:
    return [Change(_MODELS[name], removed, added) for name, removed, added in _decode(payload)]


class Backlog:
    """A row that comes and goes while it is here never reaches the tables."""

    def __init__(self) -> None:
        self.rows = 0
        self._removed: dict[type[Model], list[Row]] = {model: [] for model in MODELS}
        self._added: dict[type[Model], dict[object, Row]] = {model: {} for model in MODELS}

    def absorb(self, changes: Iterable[Change]) -> None:
        for model, removed, added in changes:
            key, rows = _KEYS[model], self._added[model]
            if removed:
                stored = [each for each in removed if not rows.pop(key(each), None)]
                self._removed[model] += stored
                self.rows += len(stored) - (len(removed) - len(stored))
            for row in added:
                rows[key(row)] = row
            self.rows += len(added)

    def changes(self) -> Iterator[Change]:
        for model in MODELS:
            yield Change(model, self._removed[model], [*self._added[model].values()])

    def content(self, content_id: int) -> Row | None:
        return self._added[ContentRow].get(content_id)

    def laid_over(self, model: type[Model], table: Iterable[Row]) -> Iterator[Row]:
        """The rows as they will be when it has been written."""
        key, added = _KEYS[model], self._added[model]
        superseded = {*map(key, self._removed[model]), *added}
        yield from (row for row in table if key(row) not in superseded)
        yield from added.values()
