"""Writes a queue manager's definitions as the commands that would make them again."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from mqsc.layout import item, literal, printable
from qmgr.objects.attributes import ObjectType
from qmgr.objects.defaults import default_objects
from qmgr.objects.kinds import Value, members
from qmgr.objects.manager import QMGR
from qmgr.objects.security import AUTHREC, CHLAUTH
from qmgr.objects.topics import SUB, TOPIC

Values: TypeAlias = Mapping[str, Value]
Row: TypeAlias = tuple[ObjectType, Values]

_DATES = ("ALTDATE", "ALTTIME")
# Left out, these would be made up afresh.
_ALWAYS = {SUB: ("DESTCORL", "SUBUSER")}
# Each of these refuses new subscriptions, so it waits until the old ones have been made again.
_BARRIERS = {
    (QMGR, "PSMODE", "DISABLED"): "COMPAT",
    (TOPIC, "SUB", "DISABLED"): "ENABLED",
    (TOPIC, "DURSUB", "NO"): "YES",
}


@dataclass(slots=True)
class Entry:
    """One command. A parameter that starts with `*` is only a remark."""

    head: str
    parameters: list[str] = field(default_factory=list)
    warning: str = ""

    def lines(self, layout: str) -> Iterator[str]:
        live = [each for each in self.parameters if not each.startswith("*")]
        if layout == "mqsc":
            indented = (each if each[0] == "*" else f"   {each}" for each in self.parameters)
            *continued, last = (self.head, *indented)
        else:
            *continued, last = (
                (self.head, "   " + " ".join(live))
                if layout == "2line" and live
                else (" ".join((self.head, *live)),)
            )
        lines = [*(f"{line} +" for line in continued), last]
        if self.warning:
            yield f"* {printable(self.warning)}"
        yield from (f"* {printable(line)}" for line in lines) if self.unwritable else lines

    @property
    def unwritable(self) -> bool:
        """MQSC has no way to write a line break, and the text after one must not be run."""
        return any("\n" in each or "\r" in each for each in (self.head, *self.parameters))


def name_of(object_type: ObjectType, values: Values) -> str:
    if object_type.key:
        return object_type.record_name(values)
    return str(values[object_type.name_keyword])


def entries(rows: Sequence[Row], everything: Sequence[Row], *, verbose: bool) -> Iterator[Entry]:
    """`rows` are to be written, in this order. `everything` has their templates too."""
    templates = {
        (kind, name): values
        for kind, values in everything
        if (name := name_of(kind, values)) == kind.variant(values).template
    }
    subscribed = any(kind is SUB and values["SUB"] != SUB.template for kind, values in rows)
    postponed: list[Entry] = []
    for kind, values in rows:
        if kind is AUTHREC:
            yield _authority(values)
            continue
        lifted: dict[str, Value] = {
            keyword: lenient
            for (other, keyword, strict), lenient in _BARRIERS.items()
            if subscribed and other is kind and values[keyword] == strict
        }
        if lifted:
            strict = [kind.attributes[keyword].write(values[keyword]) for keyword in lifted]
            postponed.append(Entry(f"ALTER {_subject(kind, values)}", strict))
        template = templates.get((kind, kind.variant(values).template), {})
        yield _definition(kind, {**values, **lifted}, template, verbose)
    yield from postponed


def removals(everything: Sequence[Row]) -> Iterator[tuple[ObjectType, str, Entry]]:
    """Undo those of a new queue manager's objects and rules that this one has been rid of."""
    present = {(kind, name_of(kind, values)) for kind, values in everything}
    for kind, name, values in default_objects():
        if (kind, name) in present:
            continue
        if kind is CHLAUTH:
            profile = str(values["CHLAUTH"])
            parameters = [f"TYPE({values['TYPE']})", "ACTION(REMOVEALL)"]
            yield kind, profile, Entry(f"SET CHLAUTH({literal(profile)})", parameters)
        else:
            yield kind, name, Entry(f"DELETE {kind.subject}({literal(name)})", ["IGNSTATE(YES)"])


def _subject(kind: ObjectType, values: Values) -> str:
    name = literal(str(values[kind.name_keyword]))
    return kind.subject if kind is QMGR else f"{kind.subject}({name})"


def _definition(kind: ObjectType, values: Values, template: Values, verbose: bool) -> Entry:
    """Unless `verbose`, leave out what would be inherited both here and on a new queue manager."""
    verb, last = {QMGR: ("ALTER", "FORCE"), CHLAUTH: ("SET", "ACTION(REPLACE)")}.get(
        kind, ("DEFINE", "REPLACE")
    )
    entry, usual = Entry(f"{verb} {_subject(kind, values)}"), kind.original(values)
    assigned = ("DEST", "DESTQMGR") if values.get("DESTCLAS") == "MANAGED" else ()
    always = (kind.variant_keyword, "USERSRC", *_ALWAYS.get(kind, ()))
    hidden = [keyword for keyword in kind.secrets if values.get(keyword)]
    for keyword, value in values.items():
        attribute = kind.attributes[keyword]
        inherited = usual[keyword] == value == template.get(keyword, value)
        if keyword == kind.name_keyword or (keyword in kind.key and not value):
            continue
        if keyword in (*hidden, *assigned) or keyword not in kind.settable:
            if keyword != "TYPE" and (verbose or keyword in (*_DATES, *hidden)):
                entry.parameters.append(f"*  {item(keyword, value)}")
        elif keyword in always or not inherited or (verbose and not attribute.extension):
            entry.parameters.append(attribute.write(value))
    entry.parameters.append(last)
    if entry.unwritable:
        entry.warning = f"{_subject(kind, values)} holds a line break, which MQSC cannot write."
    elif hidden:
        entry.warning = f"{_subject(kind, values)} is written without its {' and '.join(hidden)}."
    return entry


def _authority(values: Values) -> Entry:
    entry = Entry(
        "SET AUTHREC",
        [
            f"PROFILE({literal(str(values['PROFILE']))})",
            f"{values['ENTTYPE']}({literal(str(values['ENTITY']))})",
            f"OBJTYPE({values['OBJTYPE']})",
            item("AUTHADD", values["AUTHLIST"]),
        ],
    )
    if entry.unwritable:
        entry.warning = f"{AUTHREC.record_name(values)} holds a line break."
    return entry


def setmqaut(manager: str, values: Values) -> str:
    """The shell command that gives a record's authorities."""
    kind = str(values["OBJTYPE"]).lower()
    profile = () if values["PROFILE"] == "self" else ("-n", str(values["PROFILE"]))
    entity = "-g" if values["ENTTYPE"] == "GROUP" else "-p", str(values["ENTITY"])
    authorities = (f"+{each.lower()}" for each in members(values["AUTHLIST"]))
    return shlex.join(("setmqaut", "-m", manager, *profile, "-t", kind, *entity, *authorities))
