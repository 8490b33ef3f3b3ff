"""What the authority records let each user do."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from qmgr.engine.core import Core
from qmgr.engine.definition import Definition
from qmgr.objects import authorities, profiles
from qmgr.objects.kinds import members
from qmgr.objects.security import AUTHREC, PRIVILEGED

# PRINCIPAL or GROUP, and a name.
Entity: TypeAlias = tuple[str, str]


class Authority:
    def __init__(self, core: Core, records: Mapping[str, Definition]) -> None:
        self._records = records
        self._index: dict[tuple[str, str], list[Definition]] | None = None
        core.watchers.append(self._changed)

    def _changed(self, definition: Definition) -> None:
        if definition.type is AUTHREC:
            self._index = None

    def naming(self, kind: str, profile: str) -> list[Definition]:
        """The records with exactly this profile; or for `*`, all the generic ones."""
        if self._index is None:
            self._index = {}
            for record in self._records.values():
                name = record.text("PROFILE")
                key = record.text("OBJTYPE"), "*" if profiles.is_generic(name) else name
                self._index.setdefault(key, []).append(record)
        return self._index.get((kind, profile), [])

    def entities(self, user: str) -> list[Entity]:
        return [("PRINCIPAL", user)]

    def held(self, entities: Iterable[Entity], kind: str, name: str) -> frozenset[str]:
        """Each entity has what its most specific record gives, and a user has all of theirs."""
        entities = set(entities)
        if any(each == PRIVILEGED for _, each in entities):
            return authorities.APPLICABLE[kind]
        name = profiles.MANAGER_PROFILE if kind == "QMGR" else name
        generic = self.naming(kind, "*")
        covering = [each for each in generic if profiles.covers_object(each.text("PROFILE"), name)]
        covering.sort(key=lambda each: profiles.specificity(each.text("PROFILE")))
        nearest = {_entity(each): each for each in (*covering, *self.naming(kind, name))}
        return frozenset(
            word
            for record in (*nearest.values(), *self.naming(kind, profiles.CLASS_PROFILE))
            if _entity(record) in entities
            for word in members(record.values["AUTHLIST"])
            if word != "NONE"
        )


def _entity(record: Definition) -> Entity:
    return record.text("ENTTYPE"), record.text("ENTITY")
