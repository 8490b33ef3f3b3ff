"""The tables of the displays about channels, listeners, the hierarchy and routes."""

from msgspec.structs import replace

from qmgr.objects.attributes import Table
from qmgr.objects.channels import CHANNEL
from qmgr.objects.kinds import COUNT, DATE, FLAG, NAME, STRING, TIME, YES_NO, Integer
from qmgr.objects.programs import LISTENER
from qmgr.objects.status import blank, field, rows_of

_CAUSE = replace(field("CAUSE", STRING, "What is wrong, if anything is."), extension=True)
_XQMSGSA = field("XQMSGSA", COUNT, "Messages on the transmission queue.")
_CHANNEL_STATES = "BINDING, REQUESTING, RUNNING, PAUSED, RETRYING, STOPPING or STOPPED."
_LINK_STATES = "STARTING, ACTIVE, REFUSED or ERROR"

CHANNEL_STATUS = Table(
    "CHSTATUS",
    (
        *rows_of(CHANNEL, "CHANNEL", "CHLTYPE"),
        field("BATCHES", COUNT, "Batches since it started."),
        field("BATCHSZ", COUNT, "Batch size that the two ends agreed."),
        field("BUFSRCVD", COUNT, "Frames received since it started."),
        field("BUFSSENT", COUNT, "Frames sent since it started."),
        field("BYTSRCVD", COUNT, "Bytes received since it started."),
        field("BYTSSENT", COUNT, "Bytes sent since it started."),
        field("CHSTADA", DATE, "Date on which it started."),
        field("CHSTATI", TIME, "Time at which it started."),
        *blank("COMPHDR COMPMSG COMPRATE COMPTIME"),
        field("CONNAME", STRING, "Address of the partner."),
        field("CURLUWID", STRING, "Id of the batch in doubt, or else of the last one."),
        field("CURMSGS", COUNT, "Messages in doubt."),
        field("CURRENT", FLAG, "This is the status now."),
        field("CURSEQNO", COUNT, "Sequence number of the last message, counting those in doubt."),
        field("CURSHCNV", COUNT, "Conversations on a client's socket: one."),
        *blank("EXITTIME"),
        field("HBINT", COUNT, "Heartbeat interval that the two ends agreed."),
        field("INDOUBT", YES_NO, "Whether a batch awaits confirmation."),
        *blank("JOBNAME"),
        *rows_of(CHANNEL, "KAINT", "LOCLADDR"),
        field("LONGRTS", COUNT, "Long retries left."),
        field("LSTLUWID", STRING, "Id of the last committed batch."),
        field("LSTMSGDA", DATE, "Date of the last message."),
        field("LSTMSGTI", TIME, "Time of the last message."),
        field("LSTSEQNO", COUNT, "Sequence number of the last committed message."),
        *rows_of(CHANNEL, "MAXMSGL"),
        field("MAXSHCNV", COUNT, "The most that there can be: one."),
        field("MCASTAT", STRING, "RUNNING or NOT RUNNING."),
        *rows_of(CHANNEL, "MCAUSER", "MONCHL"),
        field("MSGS", COUNT, "Messages since it started; for a client, calls."),
        *blank("NETTIME"),
        *rows_of(CHANNEL, "NPMSPEED"),
        field("RAPPLTAG", STRING, "Name of the client program."),
        *blank("RPRODUCT RVERSION"),
        field("RQMNAME", NAME, "The partner."),
        field("SAVED", FLAG, "This is the status that is kept on disk."),
        field("SECPROT", STRING, "NONE, TLSV12 or TLSV13."),
        field("SHORTRTS", COUNT, "Short retries left."),
        field("SSLCERTI", STRING, "Issuer of the partner's certificate."),
        field("SSLCIPH", STRING, "Cipher that is in use."),
        *blank("SSLCERTU SSLKEYDA SSLKEYTI"),
        field("SSLPEER", STRING, "Subject of the partner's certificate."),
        *blank("SSLRKEYS"),
        *rows_of(CHANNEL, "STATCHL"),
        field("STATUS", STRING, _CHANNEL_STATES),
        field("STOPREQ", YES_NO, "Whether it has been told to stop."),
        field("SUBSTATE", STRING, "MQGET or RECEIVE, while it runs."),
        *blank("AMQPKA PORT TPROOT USECLTID XBATCHSZ"),
        *rows_of(CHANNEL, "XMITQ"),
        _XQMSGSA,
        *blank("XQTIME"),
        _CAUSE,
    ),
    identifying=(
        "CHANNEL",
        "CHLTYPE",
        "CONNAME",
        "CURRENT",
        "SAVED",
        "RQMNAME",
        "STATUS",
        "SUBSTATE",
        "XMITQ",
        "CAUSE",
    ),
)
LISTENER_STATUS = Table(
    "LSSTATUS",
    (
        *rows_of(LISTENER, "LISTENER"),
        field("STATUS", STRING, "RUNNING."),
        field("PID", COUNT, "Process id of the queue manager."),
        field("STARTDA", DATE, "Date on which it started."),
        field("STARTTI", TIME, "Time at which it started."),
        *rows_of(LISTENER, "DESCR", "TRPTYPE", "CONTROL", "IPADDR", "PORT", "BACKLOG"),
    ),
    identifying=3,
)
PUBSUB_STATUS = Table(
    "PUBSUB",
    (
        field("QMNAME", NAME, "Queue manager."),
        field("TYPE", STRING, "LOCAL, PARENT or CHILD."),
        field("STATUS", STRING, f"Of the broker, or of the link: {_LINK_STATES}."),
        field(
            "SUBCOUNT", COUNT, "Subscriptions here; or the proxies that are held for a neighbour."
        ),
        field("TPCOUNT", Integer(NONE=-1), "Topics here."),
        _CAUSE,
    ),
    identifying=2,
)
HIERARCHY_TREE = Table(
    "PUBSUB TYPE(TREE)",
    (
        field("QMNAME", NAME, "A member of the hierarchy."),
        field("TYPE", STRING, "LOCAL, PARENT, CHILD or REMOTE."),
        field("PARENT", NAME, "Its parent."),
        field("STATUS", STRING, f"Of the link to its parent: {_LINK_STATES}."),
        field("CHANNEL", STRING, "If that link is one of ours, our channel along it."),
        field("CHSTATUS", STRING, "Status of that channel."),
        _XQMSGSA,
        _CAUSE,
    ),
    identifying=2,
)
ROUTE = Table(
    "ROUTE",
    (
        field("DEPTH", COUNT, "A step follows from the last one before it that is less deep."),
        field("KIND", STRING, "A type of queue; XMITQ, TOPICSTR, SUB, PROXY, CHANNEL or REFUSED."),
        field("NAME", STRING, "Its name."),
        field("STATUS", STRING, "Status of a channel."),
        field("PARTNER", NAME, "Queue manager that the channel last reached."),
        field("RNAME", NAME, "Queue that the message is addressed to."),
        field("RQMNAME", NAME, "Queue manager that it is addressed to."),
        field("TOPICSTR", STRING, "Topic on which a neighbour would publish it."),
        _CAUSE,
    ),
    identifying=3,
)
