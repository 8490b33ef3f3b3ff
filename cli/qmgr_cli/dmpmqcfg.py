"""dmpmqcfg: writes the MQSC that would rebuild a queue manager's configuration."""

import shlex
import sys
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence

import qmgr
from mqsc.layout import literal, printable
from qmgr import MQError
from qmgr.mqi.names import quote
from qmgr.objects.attributes import ObjectType
from qmgr.objects.channels import CHANNEL
from qmgr.objects.kinds import LARGEST
from qmgr.objects.manager import QMGR
from qmgr.objects.queues import QLOCAL, QUEUE_TYPES
from qmgr.objects.security import AUTHREC, CHLAUTH
from qmgr.objects.topics import SUB
from qmgr.objects.types import OBJECT_TYPES, type_of
from qmgr_cli import configuration
from qmgr_cli.command import Failure, Parser, command
from qmgr_cli.configuration import Entry, Row, Values

_INCOMPLETE = 10
_FAILED = 20
_RULER = "*" * 79
_MANAGED = "SYSTEM.MANAGED."
_TYPES = {
    "authinfo": "AUTHINFO",
    "channel chl mqttchl": "CHANNEL",
    "clntconn clcn": "CLNTCONN",
    "comminfo comm": "COMMINFO",
    "listener lstr": "LISTENER",
    "namelist nl": "NAMELIST",
    "process prcs": "PROCESS",
    "qmgr": "QMGR",
    "queue q": "QUEUE",
    "service srvc": "SERVICE",
    "sub": "SUB",
    "topic top": "TOPIC",
}
_KINDS = {word: kind for words, kind in _TYPES.items() for word in words.split()}
_PARTS = {AUTHREC: "authrec", CHLAUTH: "chlauth", SUB: "sub"}
# The trailer's words, which scripts match on.
_COUNTED = {
    "QMGR": "QueueManager",
    "QUEUE": "Queue",
    "NAMELIST": "NameList",
    "PROCESS": "Process",
    "CHANNEL": "Channel",
    "AUTHINFO": "AuthInfo",
    "LISTENER": "Listener",
    "SERVICE": "Service",
    "COMMINFO": "CommInfo",
    "TOPIC": "Topic",
    "SUB": "Subscription",
    "CHLAUTH": "ChlAuthRec",
    "AUTHREC": "AuthRec",
}


def parser() -> Parser:
    arguments = Parser(
        "dmpmqcfg", "Write the MQSC that would rebuild a queue manager's configuration.", _FAILED
    )
    add = arguments.add_argument
    add("-m", dest="manager", metavar="QMgrName", help="by default, the default one")
    add("-a", dest="verbose", action="store_true", help="also write attributes at their defaults")
    add("-n", dest="name", default="*", help="only objects of this name, which may end in *")
    add(
        "-t",
        dest="kind",
        type=str.lower,
        choices=("all", *_KINDS),
        default="all",
        metavar="TYPE",
        help=f"only objects of this type: {', '.join(each.split()[0] for each in _TYPES)} or all",
    )
    add(
        "-x",
        dest="part",
        type=str.lower,
        choices=("all", "object", "policy", *_PARTS.values()),
        default="all",
        help="only this part of the configuration",
    )
    add(
        "-o",
        dest="layout",
        type=str.lower,
        choices=("mqsc", "1line", "2line", "setmqaut"),
        default="mqsc",
        help="a line for each attribute, one or two for each object, or setmqaut commands",
    )
    add("-s", dest="sequence", type=_sequence, help="reset sending channels to this number")
    add("-z", dest="quiet", action="store_true", help="do not warn of passwords left out")
    add("-q", dest="reply_queue", metavar="QUEUE", help="ignored: no reply queue is needed")
    add("-w", dest="wait", metavar="SECONDS", help="ignored: it waits for every answer")
    arguments.document(
        "The script goes to standard output, in UTF-8. It leaves out passwords, temporary and"
        " managed queues, and the subscriptions that programs have made.",
        exits={
            _INCOMPLETE: "An object holds a line break, and so is written only as a comment.",
            _FAILED: "The arguments are not valid, or the queue manager is not available.",
        },
        examples={"Copy a configuration": "dmpmqcfg -m QM1 -a > QM1.mqsc\nrunmqsc QM2 < QM1.mqsc"},
        see_also=["runmqsc", "mqsc", "dmpmqmsg"],
    )
    return arguments


def _sequence(text: str) -> int:
    if not 1 <= (number := int(text)) <= LARGEST:
        raise ValueError(text)
    return number


@command(unexpected=_FAILED)
def main() -> int:
    arguments = parser().parse_args()
    try:
        with qmgr.connect(arguments.manager, application="dmpmqcfg") as connection:
            everything = list(_inquire(connection))
    except MQError as error:
        raise Failure(_FAILED, "AMQ8146E: MQ queue manager not available.", str(error)) from None
    rows = [row for row in everything if _is_wanted(arguments, *row)]
    if arguments.layout == "setmqaut":
        records = (values for kind, values in rows if kind is AUTHREC)
        _write([configuration.setmqaut(connection.name, each) for each in records])
        return 0

    entries = [
        *(
            entry
            for kind, name, entry in configuration.removals(everything)
            if _is_wanted(arguments, kind, {kind.name_keyword: name})
        ),
        *configuration.entries(rows, everything, verbose=arguments.verbose),
        *_resets(rows, arguments.sequence),
    ]
    body = (line for entry in entries for line in entry.lines(arguments.layout))
    _write([*_header(everything[0][1]), *body, *_trailer(rows)])
    for entry in entries:
        if entry.unwritable or (entry.warning and not arguments.quiet):
            print(f"dmpmqcfg: {printable(entry.warning)}", file=sys.stderr)
    if not rows and arguments.name != "*":
        print(f"dmpmqcfg: nothing matches {quote(arguments.name)}.", file=sys.stderr)
    return _INCOMPLETE if any(each.unwritable for each in entries) else 0


def _inquire(connection: qmgr.Connection) -> Iterator[Row]:
    """Everything that an administrator has defined, in the order in which to define it again."""
    special = {
        "QMGR": "QMGR",
        "SUB": "SUB(*) SUBTYPE(ADMIN) DISTYPE(DEFINED) KEEPIDS",
        "AUTHREC": "AUTHREC",
    }
    for subject in dict.fromkeys(map(_subject, OBJECT_TYPES.values())):
        result = connection.command(f"DISPLAY {special.get(subject, f'{subject}(*)')} ALL")
        for failure in result.failures:
            if failure.id not in ("AMQ8147E", "AMQ8884E"):
                raise Failure(_FAILED, *failure.lines())
        for values in result.objects:
            kind = type_of(subject, values)
            programs = kind is QLOCAL and (
                values["DEFTYPE"] == "TEMPDYN"
                or (values["DEFTYPE"] == "PERMDYN" and values["QUEUE"].startswith(_MANAGED))
            )
            if not programs:
                yield kind, values


def _subject(kind: ObjectType) -> str:
    return "QUEUE" if kind in QUEUE_TYPES else kind.subject


def _is_wanted(arguments: Namespace, kind: ObjectType, values: Values) -> bool:
    name, pattern = str(values[kind.name_keyword]), arguments.name
    about = {CHLAUTH: "CHANNEL", AUTHREC: values.get("OBJTYPE")}.get(kind, _subject(kind))
    return (
        arguments.part in ("all", _PARTS.get(kind, "object"))
        and (arguments.kind == "all" or _KINDS[arguments.kind] in (about, kind.keyword))
        and (name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern)
    )


def _resets(rows: Sequence[Row], sequence: int | None) -> Iterator[Entry]:
    for kind, values in rows if sequence else ():
        if kind is CHANNEL and values["CHLTYPE"] in ("SDR", "SVR", "CLUSSDR"):
            name = literal(str(values["CHANNEL"]))
            yield Entry(f"RESET CHANNEL({name})", [f"SEQNUM({sequence})"])


def _header(own: Values) -> Iterator[str]:
    yield _RULER
    yield f"* Script generated on {time.strftime('%Y-%m-%d   at %H.%M.%S')}"
    yield f"* Queue manager name: {own[QMGR.name_keyword]}"
    yield f"* Queue manager platform: {own['PLATFORM']}"
    yield f"* Queue manager command level: ({own['CMDLEVEL']}/{own['CMDLEVEL']})"
    yield f"* Command issued: {printable(shlex.join(('dmpmqcfg', *sys.argv[1:])))}"
    yield _RULER


def _trailer(rows: Sequence[Row]) -> Iterator[str]:
    counts = Counter(_subject(kind) for kind, _ in rows)
    yield _RULER
    yield f"* Script ended on {time.strftime('%Y-%m-%d   at %H.%M.%S')}"
    yield from (f"* {word} count: {counts[subject]}" for subject, word in _COUNTED.items())
    yield f"* Number of objects/records: {len(rows)}"
    yield _RULER


def _write(lines: Sequence[str]) -> None:
    """Always UTF-8, which is what runmqsc reads, whatever the locale."""
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
