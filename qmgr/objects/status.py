"""The tables of the displays about queues, topics, subscriptions and connections."""

from qmgr.objects.attributes import Attribute, Role, Table, read_only
from qmgr.objects.kinds import (
    COUNT,
    DATE,
    NAME,
    STRING,
    TIME,
    YES_NO,
    Choice,
    Hex,
    Integer,
    Kind,
    Several,
    Text,
)
from qmgr.objects.queues import QLOCAL
from qmgr.objects.topics import ID, ROOT_VALUES, SUB, TOPIC


def field(keyword: str, kind: Kind, summary: str) -> Attribute:
    return read_only(keyword, 0, kind, "", summary)


def blank(keywords: str, kind: Kind = STRING) -> list[Attribute]:
    """Fields that scripts ask for, about things that do not exist here."""
    return [
        Attribute(each, 0, kind, "", "Has no meaning here.", Role.BLANK)
        for each in keywords.split()
    ]


def rows_of(table: Table, *keywords: str) -> list[Attribute]:
    return [table.attributes[keyword] for keyword in keywords]


def _moment(prefix: str, event: str) -> list[Attribute]:
    return [
        field(f"{prefix}DATE", DATE, f"Date of {event}."),
        field(f"{prefix}TIME", TIME, f"Time of {event}."),
    ]


_TYPE = field("TYPE", STRING, "Type of status.")
_APPLTAG = field("APPLTAG", Text(28), "Name of the program.")
_APPLDESC = field("APPLDESC", STRING, "Description of a built-in program; blank for others.")
_APPLTYPE = field("APPLTYPE", Choice(USER=25, SYSTEM=7), "SYSTEM is a part of the queue manager.")
_CHANNEL = field("CHANNEL", STRING, "Channel; blank for a local connection.")
_CONNAME = field("CONNAME", STRING, "Network address; blank for a local connection.")
_PID = field("PID", COUNT, "Process id of the program.")
_USERID = field("USERID", STRING, "User that the program runs as.")
_URTYPE = field("URTYPE", Choice(QMGR=0), "Who coordinates the unit of work.")
_HSTATE = field("HSTATE", Choice(ACTIVE=1, INACTIVE=0), "Whether it is waiting for messages.")
_ACTCONN = field("ACTCONN", ID, "Connection that has it open, or zeros.")
_TOPICSTR = field("TOPICSTR", STRING, "Topic string.")
_CONNECTION = (
    field("CONN", Hex(8), "Connection identifier."),
    field("EXTCONN", Hex(16), "The part of that identifier which all connections share."),
    _TYPE,
)
_SUBSCRIBER = (
    *rows_of(SUB, "SUBUSER"),
    *_moment("RESM", "the last MQSUB"),
    *_moment("LMSG", "the last publication received"),
    _ACTCONN,
    *rows_of(SUB, "DURABLE"),
    *blank("MCASTREL"),
    field("NUMMSGS", COUNT, "Publications received since it was made, or the last restart."),
    *rows_of(SUB, "SUBTYPE"),
)
_PENDING = Attribute("PENDING", 0, COUNT, 0, "Messages on its destination queue.", extension=True)

QUEUE_STATUS = Table(
    "QSTATUS TYPE(QUEUE)",
    (
        *rows_of(QLOCAL, "QUEUE"),
        _TYPE,
        *rows_of(QLOCAL, "CURDEPTH"),
        *blank("CURFSIZE CURMAXFS", COUNT),
        *rows_of(QLOCAL, "IPPROCS"),
        *_moment("LGET", "the last get, if MONQ is on"),
        *_moment("LPUT", "the last put, if MONQ is on"),
        *blank("MEDIALOG"),
        *rows_of(QLOCAL, "MONQ"),
        field("MSGAGE", COUNT, "Age of the oldest message in seconds, if MONQ is on."),
        *rows_of(QLOCAL, "OPPROCS"),
        field("QTIME", STRING, "Microseconds on the queue, recent and long-run, if MONQ is on."),
        field("UNCOM", Integer(NO=0, YES=1), "NO, or the number of uncommitted puts and gets."),
    ),
    identifying=3,
)
QUEUE_HANDLE_STATUS = Table(
    "QSTATUS TYPE(HANDLE)",
    (
        *rows_of(QLOCAL, "QUEUE"),
        _TYPE,
        _APPLDESC,
        _APPLTAG,
        _APPLTYPE,
        *blank("ASTATE"),
        field("BROWSE", YES_NO, "Whether it is open for browsing."),
        _CHANNEL,
        _CONNAME,
        _HSTATE,
        field("INPUT", Choice(NO=0, SHARED=2, EXCL=4), "How it is open for input."),
        field("INQUIRE", YES_NO, "Whether it is open for MQINQ."),
        field("OUTPUT", YES_NO, "Whether it is open for output."),
        _PID,
        *blank("QMURID"),
        field("SET", YES_NO, "Whether it is open for MQSET."),
        *blank("TID URID"),
        _URTYPE,
        _USERID,
    ),
    identifying=2,
)
TOPIC_STATUS = Table(
    "TPSTATUS TYPE(TOPIC)",
    (
        _TOPICSTR,
        field("ADMIN", NAME, "Topic object at exactly this string."),
        *rows_of(TOPIC, "CLROUTE", "CLUSTER", *ROOT_VALUES),
        field("RETAINED", YES_NO, "Whether a publication is retained here."),
        field("PUBCOUNT", COUNT, "Handles open for publishing here."),
        field("SUBCOUNT", COUNT, "Subscriptions that match this string."),
    ),
    identifying=1,
)
TOPIC_SUB_STATUS = Table(
    "TPSTATUS TYPE(SUB)", (_TOPICSTR, *rows_of(SUB, "SUBID"), *_SUBSCRIBER, _PENDING), identifying=2
)
TOPIC_PUB_STATUS = Table(
    "TPSTATUS TYPE(PUB)",
    (
        _TOPICSTR,
        *_moment("LPUB", "the last publication"),
        _ACTCONN,
        *blank("MCASTREL"),
        field("NUMPUBS", COUNT, "Publications made through this handle."),
    ),
    identifying=1,
)
SUB_STATUS = Table(
    "SBSTATUS", (*rows_of(SUB, "SUB", "SUBID"), *_SUBSCRIBER, _TOPICSTR, _PENDING), identifying=2
)
CONNECTION_STATUS = Table(
    "CONN TYPE(CONN)",
    (
        *_CONNECTION,
        _PID,
        *blank("TID"),
        _APPLDESC,
        _APPLTAG,
        _APPLTYPE,
        *blank("ASTATE"),
        _CHANNEL,
        *blank("CLIENTID"),
        _CONNAME,
        *blank("CONNOPTS", Several(STRING, 64)),
        _USERID,
        *blank("UOWLOG"),
        field("UOWSTDA", DATE, "Date on which the unit of work began."),
        field("UOWSTTI", TIME, "Time at which the unit of work began."),
        *blank("UOWLOGDA UOWLOGTI"),
        _URTYPE,
        *blank("EXTURID QMURID"),
        field("UOWSTATE", Choice(NONE=0, ACTIVE=1), "Whether there is uncommitted work."),
        *blank("CONNTAG"),
    ),
    identifying=3,
)
CONNECTION_HANDLE_STATUS = Table(
    "CONN TYPE(HANDLE)",
    (
        *_CONNECTION,
        field("OBJNAME", NAME, "Object that is open."),
        field("OBJTYPE", Choice(QUEUE=1, QMGR=5, TOPIC=8), "Its type."),
        field("OPENOPTS", Several(STRING, 64), "Options that it was opened with."),
        _HSTATE,
        *blank("READA DEFREADA"),
        *rows_of(SUB, "DEST", "DESTQMGR", "SUBID"),
        field("SUBNAME", STRING, "Name of the subscription."),
        _TOPICSTR,
    ),
    identifying=3,
)
