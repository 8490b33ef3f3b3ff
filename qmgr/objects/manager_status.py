"""The tables of the displays about the queue manager, its services, its clusters and security."""

from qmgr.objects.attributes import Table
from qmgr.objects.channels import CHANNEL
from qmgr.objects.kinds import COUNT, DATE, NAME, STRING, TIME, YES_NO, words
from qmgr.objects.manager import QMGR
from qmgr.objects.programs import SERVICE
from qmgr.objects.queues import QLOCAL
from qmgr.objects.security import AUTHREC
from qmgr.objects.status import blank, field, rows_of
from qmgr.objects.topics import TOPIC

_STARTED = (
    field("STARTDA", DATE, "Date on which it started."),
    field("STARTTI", TIME, "Time at which it started."),
)
_RUNNING = words("RUNNING", "STOPPED")
_TYPE = field("TYPE", STRING, "Type of status.")

LOG_FIELDS = (
    "ARCHLOG ARCHSZ CURRLOG DISKLSN LOGEXTSZ LOGFSSZ LOGFSUSE LOGINUSE LOGPRIM LOGSEC LOGSTRDA"
    " LOGSTRL LOGSTRTI LOGUTIL MEDIALOG MEDIASZ RECLOG RECSZ REUSESZ"
)
MANAGER_STATUS = Table(
    "QMSTATUS",
    (
        *rows_of(QMGR, "QMNAME"),
        _TYPE,
        field("STATUS", words("STARTING", "RUNNING", "QUIESCING"), "What it is doing."),
        field("CONNS", COUNT, "Connections, counting its own."),
        field("CMDSERV", _RUNNING, "State of the command server."),
        field("CHINIT", _RUNNING, "State of the channel initiator."),
        field("DATPATH", STRING, "Its folder."),
        field("HOSTNAME", STRING, "Name of this machine."),
        field("INSTNAME", STRING, "Name of the installation."),
        field("INSTPATH", STRING, "Python environment that it runs from."),
        field("INSTDESC", STRING, "Name and version of the product."),
        field("LDAPCONN", words("INACTIVE"), "LDAP is never used."),
        field("LOGPATH", STRING, "Folder of the store."),
        field("LOGTYPE", words("CIRCULAR"), "The store reuses its log."),
        field("QMFSSZ", COUNT, "Megabytes in the file system that holds its folder."),
        field("QMFSUSE", COUNT, "Percentage of those in use."),
        field("STANDBY", words("NOPERMIT", "PERMIT"), "Whether a standby instance may start."),
        *_STARTED,
        *blank("AUTOCLUS CHKPTCNT CHKPTOPS CHKPTSZ DATFSSZ DATFSUSE QMFSENC UNICLUS"),
        *blank("GRPLSN GRPNAME GRPROLE INSTANCE NHATYPE QUORUM"),
        *blank(LOG_FIELDS),
    ),
    identifying=3,
)
SERVICE_STATUS = Table(
    "SVSTATUS",
    (
        *rows_of(SERVICE, "SERVICE"),
        field("STATUS", words("RUNNING", "STOPPING"), "Whether it has been told to stop."),
        field("PID", COUNT, "Its process id."),
        *rows_of(SERVICE, "SERVTYPE"),
        *_STARTED,
        *rows_of(SERVICE, "CONTROL", "STARTCMD", "STARTARG", "STOPCMD", "STOPARG", "DESCR"),
        *rows_of(SERVICE, "STDOUT", "STDERR"),
    ),
    identifying=3,
)

_APPLICATION = field("APPLNAME", STRING, "Name of the program.")
_COUNT = field("COUNT", COUNT, "Processes that are connected under that name.")
_MOVABLE = field("MOVCOUNT", COUNT, "Those that a cluster could move: none.")
APPLICATION_STATUS = Table(
    "APSTATUS TYPE(APPL)",
    (
        _APPLICATION,
        *blank("CLUSTER"),
        _COUNT,
        _MOVABLE,
        field("BALANCED", words("YES", "NO", "NOTAPPLIC"), "Programs are not balanced."),
        _TYPE,
    ),
    identifying=6,
)
APPLICATION_MANAGER_STATUS = Table(
    "APSTATUS TYPE(QMGR)",
    (
        _APPLICATION,
        field("ACTIVE", YES_NO, "Whether the queue manager is running."),
        _COUNT,
        _MOVABLE,
        field("BALSTATE", words("OK", "HIGH", "LOW", "NOTAPPLIC"), "Programs are not balanced."),
        *rows_of(QMGR, "QMNAME", "QMID"),
        _TYPE,
        *blank("LMSGDATE LMSGTIME"),
    ),
    identifying=8,
)
APPLICATION_INSTANCE_STATUS = Table(
    "APSTATUS TYPE(LOCAL)",
    (
        _APPLICATION,
        field("CONNTAG", STRING, "Tells one process from another."),
        field("CONNS", COUNT, "Its connections."),
        field("MOVABLE", YES_NO, "Whether a cluster could move it."),
        _TYPE,
        *blank("BALOPTS BALTMOUT BALTYPE IMMCOUNT IMMDATE IMMREASN IMMTIME"),
    ),
    identifying=5,
)

_CLUSTER = field("CLUSTER", NAME, "The cluster.")
_HOST = (
    field("CLUSQMGR", NAME, "Queue manager that has it."),
    *rows_of(QMGR, "QMID"),
    field("CLUSDATE", DATE, "Date on which it became known here."),
    field("CLUSTIME", TIME, "Time at which it became known here."),
)
_CLUSTER_RECEIVER = CHANNEL.attributes.keys() - CHANNEL.variants["CLUSRCVR"].lacks
CLUSTER_MEMBER = Table(
    "CLUSQMGR",
    (
        field("CLUSQMGR", STRING, "A member, or the address of one that has not been reached."),
        *rows_of(CHANNEL, "CHANNEL"),
        _CLUSTER,
        *_HOST[1:],
        field("DEFTYPE", words("CLUSRCVR", "CLUSSDR", "CLUSSDRA", "CLUSSDRB"), "How it is known."),
        field("QMTYPE", words("REPOS", "NORMAL"), "Whether it is a full repository."),
        field("STATUS", STRING, "Status of the channel."),
        field("SUSPEND", YES_NO, "Whether SUSPEND QMGR is in force."),
        *rows_of(QMGR, "VERSION"),
        *rows_of(CHANNEL, "XMITQ"),
        *rows_of(CHANNEL, *sorted(_CLUSTER_RECEIVER - {"CHANNEL", "CHLTYPE", "CLUSTER", "CLUSNL"})),
    ),
    identifying=3,
)
CLUSTER_QUEUE = Table(
    "QCLUSTER",
    (
        *rows_of(QLOCAL, "QUEUE"),
        field("TYPE", words("QCLUSTER"), "Type of queue."),
        *rows_of(QLOCAL, "ALTDATE", "ALTTIME"),
        _CLUSTER,
        *_HOST,
        field("CLUSQT", words("QLOCAL", "QALIAS", "QREMOTE", "QMGR"), "Its type where it is."),
        *rows_of(QLOCAL, "CLWLPRTY", "CLWLRANK", "DEFBIND", "DEFPRTY", "DEFPSIST", "DEFPRESP"),
        *rows_of(QLOCAL, "DESCR", "PUT"),
    ),
    identifying=2,
)
CLUSTER_TOPIC = Table(
    "TCLUSTER",
    (
        *rows_of(TOPIC, "TOPIC"),
        field("TYPE", words("CLUSTER"), "Type of topic object."),
        *list(TOPIC.attributes.values())[2:],
        *_HOST,
        field("CLSTATE", words("ACTIVE", "PENDING", "INVALID", "ERROR"), "State in the cluster."),
    ),
    identifying=2,
)

ENTITY_AUTHORITY = Table(
    "ENTAUTH",
    (
        field("OBJNAME", NAME, "The object."),
        *rows_of(AUTHREC, "ENTITY", "ENTTYPE", "OBJTYPE", "AUTHLIST"),
    ),
    identifying=4,
)
AUTHORITY_SERVICE = Table(
    "AUTHSERV",
    (
        field("SERVCOMP", STRING, "Name of the component that checks authority."),
        field("IFVER", COUNT, "Version of its interface."),
        field("UIDSUPP", YES_NO, "Whether records may name users as well as groups."),
    ),
    identifying=1,
)
