"""Which commands exist, and what each of them takes."""

from collections.abc import Iterator

from qmgr.objects import manager, manager_status, network_status, status
from qmgr.objects.attributes import Attribute, ObjectType, option
from qmgr.objects.authorities import OBJECT_KIND
from qmgr.objects.channels import CHANNEL
from qmgr.objects.command import Verb
from qmgr.objects.form import IGNSTATE, Form, Naming, choice, command, display
from qmgr.objects.kinds import (
    COUNT,
    FLAG,
    NAME,
    NAMELIST_NAME,
    QUEUE_NAME,
    STRING,
    YES_NO,
    Hex,
    Integer,
    ObjectName,
    Several,
)
from qmgr.objects.manager import QMGR
from qmgr.objects.programs import LISTENER, PROCESS, SERVICE
from qmgr.objects.queues import QALIAS, QLOCAL, QMODEL, QREMOTE, QUEUE_TYPES
from qmgr.objects.security import AUTHINFO, AUTHORITY_LIST, AUTHREC, CHLAUTH, PROFILE, USER
from qmgr.objects.settings import COMMINFO, NAMELIST
from qmgr.objects.topics import ID, SUB, TOPIC

VERB_SYNONYMS = {
    "ALT": "ALTER",
    "DEF": "DEFINE",
    "DIS": "DISPLAY",
    "REF": "REFRESH",
    "RES": "RESOLVE",
    "STA": "START",
}
SUBJECT_SYNONYMS = {
    "APS": "APSTATUS",
    "CHI": "CHINIT",
    "CHL": "CHANNEL",
    "CHS": "CHSTATUS",
    "LSS": "LSSTATUS",
    "LSTR": "LISTENER",
    "NL": "NAMELIST",
    "PRO": "PROCESS",
    "PROC": "PROCESS",
    "Q": "QUEUE",
    "QA": "QALIAS",
    "QC": "QCLUSTER",
    "QL": "QLOCAL",
    "QM": "QMODEL",
    "QMS": "QMSTATUS",
    "QR": "QREMOTE",
    "QS": "QSTATUS",
    "SBS": "SBSTATUS",
    "SEC": "SECURITY",
    "SVS": "SVSTATUS",
    "TPC": "TOPIC",
    "TPS": "TPSTATUS",
}
ATTRIBUTE_SYNONYMS = {"TARGQ": "TARGET", "QTYPE": "TYPE"}

_NOUNS = {
    QLOCAL: "local queue",
    QALIAS: "queue alias",
    QREMOTE: "remote queue",
    QMODEL: "model queue",
    TOPIC: "topic object",
    SUB: "subscription",
    CHANNEL: "channel",
    LISTENER: "listener",
    SERVICE: "service",
    PROCESS: "process definition",
    NAMELIST: "namelist",
    AUTHINFO: "set of authentication settings",
    COMMINFO: "set of multicast settings",
}

_FORCE = option("FORCE", FLAG, "Change it even though it is in use.")
_IDLE_FORCE = option("FORCE", FLAG, "Ignored: no change to this needs it.")
_IDLE_LIKE = option("LIKE", STRING, "Ignored: ALTER keeps what it is not given.")
_SUBID = option("SUBID", ID, "Identifier of the subscription, in place of its name.")
_EXTCONN = option("EXTCONN", Hex(16), "First part of the connection's identifier.")
_CHLTYPE = choice("CHLTYPE", " ".join(("ALL", *CHANNEL.variants)), "Type of channel.")
_IN_CLUSTER = (
    option("CLUSTER", STRING, "Only those in this cluster."),
    option("CLUSNL", STRING, "Only those in the clusters of this namelist."),
)
_CLUSINFO = option("CLUSINFO", FLAG, "Also show what the clusters share.")
_SUB_FILTERS = (
    _SUBID,
    choice("DURABLE", "ALL YES NO", "Whether to show durable subscriptions, or the others."),
    choice("SUBTYPE", "USER ALL API ADMIN PROXY", "Only those that were made in this way."),
)


def _definition_forms(each: ObjectType, noun: str) -> Iterator[Form]:
    subject, is_sub = each.subject, each is SUB
    like = option("LIKE", STRING if is_sub else ObjectName(of=subject), "Object to start from.")
    replace = option("REPLACE", FLAG, "Redefine it if it exists.")
    yield command(Verb.DEFINE, subject, f"Create a {noun}.", like, replace, table=each)

    naming = Naming.OR_SUBID if is_sub else Naming.REQUIRED
    steering = {QLOCAL: _FORCE, QALIAS: _FORCE, QREMOTE: _FORCE, QMODEL: _IDLE_FORCE, SUB: _SUBID}
    taken = filter(None, (steering.get(each), _IDLE_LIKE))
    yield command(Verb.ALTER, subject, f"Change a {noun}.", *taken, naming=naming, table=each)

    records = option("AUTHREC", YES_NO, "Whether its authority records go too.")
    extras: dict[ObjectType, tuple[Attribute, ...]] = {
        QLOCAL: (records, option("PURGE", FLAG, "Discard the messages on it.")),
        SUB: (_SUBID,),
        CHANNEL: (
            records,
            _CHLTYPE,
            choice("CHLTABLE", "QMGR CLNTTBL", "CLNTTBL deletes the CLNTCONN of this name."),
        ),
    }
    options = (IGNSTATE, *extras.get(each, (records,)))
    yield command(Verb.DELETE, subject, f"Remove a {noun}.", *options, naming=naming)


def _object_forms() -> Iterator[Form]:
    for each, noun in _NOUNS.items():
        yield from _definition_forms(each, noun)
    yield command(Verb.CLEAR, "QLOCAL", "Discard every message on a queue.")
    yield command(
        Verb.CLEAR,
        "TOPICSTR",
        "Discard retained publications.",
        choice("CLRTYPE", "RETAINED", "What to discard."),
        choice("SCOPE", "LOCAL", "Where to discard it."),
        names="",
    )

    target = choice("TARGTYPE", "QUEUE TOPIC", "Only aliases of this type of object.")
    queue_type = choice("TYPE", "ALL QLOCAL QALIAS QREMOTE QMODEL QCLUSTER", "Type of queue.")
    cluster_queue, cluster_topic = manager_status.CLUSTER_QUEUE, manager_status.CLUSTER_TOPIC
    for subject, summary, tables in (
        ("QUEUE", "queues of every type", (*QUEUE_TYPES, cluster_queue)),
        *((each.keyword, f"{_NOUNS[each]} definitions", (each,)) for each in QUEUE_TYPES),
        ("QCLUSTER", "the queues that clusters share", (cluster_queue,)),
    ):
        yield display(
            subject,
            f"Show {summary}.",
            *tables,
            options=(_CLUSINFO,),
            selectors=(queue_type, target, *_IN_CLUSTER),
        )
    yield display(
        "TOPIC",
        "Show topic objects.",
        TOPIC,
        cluster_topic,
        options=(_CLUSINFO,),
        selectors=(choice("TYPE", "LOCAL CLUSTER ALL", "Type of topic object."), _IN_CLUSTER[0]),
    )
    yield display(
        "TCLUSTER", "Show the topics that clusters share.", cluster_topic, selectors=_IN_CLUSTER[:1]
    )
    yield display(
        "SUB",
        "Show subscriptions.",
        SUB,
        options=(SUB.attributes["DISTYPE"], *_SUB_FILTERS),
        groups={"SUMMARY": "DEST DESTQMGR DURABLE SUBTYPE TOPICSTR"},
        naming=Naming.OR_SUBID,
    )
    yield display(
        "CHANNEL",
        "Show channel definitions.",
        CHANNEL,
        options=(option("TYPE", _CHLTYPE.kind, "The same as CHLTYPE."),),
        selectors=(_CHLTYPE,),
    )
    transport = choice("TRPTYPE", "ALL TCP", "Transport.")
    checks = choice("AUTHTYPE", " ".join(("ALL", *AUTHINFO.variants)), "Type of check.")
    yield display("LISTENER", "Show listener definitions.", LISTENER, selectors=(transport,))
    yield display("AUTHINFO", "Show authentication settings.", AUTHINFO, selectors=(checks,))
    yield display("SERVICE", "Show service definitions.", SERVICE)
    yield display("PROCESS", "Show process definitions.", PROCESS)
    yield display("NAMELIST", "Show namelists.", NAMELIST)
    yield display("COMMINFO", "Show multicast settings.", COMMINFO)


def _manager_forms() -> Iterator[Form]:
    unnamed = Naming.NONE
    yield command(
        Verb.ALTER, "QMGR", "Change the queue manager.", _IDLE_FORCE, naming=unnamed, table=QMGR
    )
    yield command(Verb.PING, "QMGR", "Check that the queue manager answers.", naming=unnamed)
    yield display("QMGR", "Show the queue manager.", QMGR, groups=manager.GROUPS, naming=unnamed)
    yield display(
        "QMSTATUS",
        "Show how the queue manager is running.",
        manager_status.MANAGER_STATUS,
        selectors=(choice("TYPE", "QMGR NATIVEHA", "Type of status."),),
        groups={"LOG": f"{manager_status.LOG_FIELDS} LOGPATH LOGTYPE"},
        naming=unnamed,
    )
    yield command(
        Verb.REFRESH,
        "QMGR",
        "Send the hierarchy our subscriptions again.",
        choice("TYPE", "PROXYSUB CONFIGEV", "What to send. CONFIGEV is refused."),
        option("INCLINT", COUNT, "With CONFIGEV: minutes to look back."),
        option("NAME", STRING, "With CONFIGEV: names of the objects."),
        option("OBJECT", STRING, "With CONFIGEV: their type."),
        naming=unnamed,
        required="TYPE",
    )
    archived = option("ARCHIVED", STRING, "Extent of a linear log.")
    yield command(
        Verb.RESET,
        "QMGR",
        "Forget a parent or child that will not come back.",
        choice("TYPE", "PUBSUB STATISTICS ADVANCELOG ARCHLOG REDUCELOG", "What to reset."),
        option("PARENT", NAME, "Parent to forget."),
        option("CHILD", NAME, "Child to forget."),
        archived,
        choice("REDUCE", "AUTO ONE MAX", "How far to shorten a linear log."),
        naming=unnamed,
        required="TYPE",
    )
    yield command(Verb.SET, "LOG", "Refused: there is no linear log.", archived, naming=unnamed)

    yield command(Verb.START, "SERVICE", "Run a service's STARTCMD.", IGNSTATE)
    yield command(Verb.STOP, "SERVICE", "Run a service's STOPCMD.", IGNSTATE)
    yield display(
        "SVSTATUS", "Show running servers.", manager_status.SERVICE_STATUS, names="SERVICE"
    )


def _status_forms() -> Iterator[Form]:
    yield display(
        "QSTATUS",
        "Show queues' depths, or who has them open.",
        status.QUEUE_STATUS,
        status.QUEUE_HANDLE_STATUS,
        options=(
            choice("TYPE", "QUEUE HANDLE", "Whether to show queues, or each handle on them."),
            choice("OPENTYPE", "ALL INPUT OUTPUT", "Only those that are open in this way."),
        ),
        groups={"MONITOR": "LGETDATE LGETTIME LPUTDATE LPUTTIME MONQ MSGAGE QTIME"},
        names="QLOCAL",
    )
    yield display(
        "TPSTATUS",
        "Show places in the topic tree, by topic string.",
        status.TOPIC_STATUS,
        status.TOPIC_SUB_STATUS,
        status.TOPIC_PUB_STATUS,
        options=(choice("TYPE", "TOPIC SUB PUB", "Topics, their subscribers or publishers."),),
        names="",
    )
    yield display(
        "SBSTATUS",
        "Show what subscriptions have received.",
        status.SUB_STATUS,
        options=_SUB_FILTERS,
        naming=Naming.OR_SUBID,
        names="SUB",
    )
    yield display(
        "CONN",
        "Show connections, and what they have open.",
        status.CONNECTION_STATUS,
        status.CONNECTION_HANDLE_STATUS,
        options=(choice("TYPE", "CONN HANDLE ALL *", "Connections, handles or both."), _EXTCONN),
    )
    yield command(Verb.STOP, "CONN", "Break a connection, and back out its work.", _EXTCONN)
    yield display(
        "APSTATUS",
        "Show connected programs, by name.",
        manager_status.APPLICATION_STATUS,
        manager_status.APPLICATION_MANAGER_STATUS,
        manager_status.APPLICATION_INSTANCE_STATUS,
        options=(choice("TYPE", "APPL QMGR LOCAL", "In all, by queue manager or by process."),),
    )


def _network_forms() -> Iterator[Form]:
    client = option("CLIENTID", STRING, "An AMQP or MQTT client.")
    address = option("CONNAME", STRING, "Only the instances with this address.")
    yield command(
        Verb.START, "CHANNEL", "Start a channel, or let it be called.", IGNSTATE, _CHLTYPE
    )
    yield command(
        Verb.STOP,
        "CHANNEL",
        "Stop a channel.",
        IGNSTATE,
        choice("MODE", "QUIESCE FORCE TERMINATE", "Whether to let the batch in hand finish."),
        choice("STATUS", "STOPPED INACTIVE", "Whether it must be started by hand afterwards."),
        address,
        option("QMNAME", NAME, "Only the instance with this partner."),
        _CHLTYPE,
        client,
    )
    for verb, summary, parameter in (
        (
            Verb.PING,
            "Call a channel's partner.",
            option("DATALEN", Integer(16, 32_768), "Ignored."),
        ),
        (Verb.RESET, "Set a channel's sequence.", option("SEQNUM", Integer(1), "The next number.")),
    ):
        yield command(verb, "CHANNEL", summary, parameter)
    yield command(
        Verb.RESOLVE,
        "CHANNEL",
        "Settle a channel's batch that is in doubt.",
        choice("ACTION", "COMMIT BACKOUT", "COMMIT if the partner has the batch, or else BACKOUT."),
        required="ACTION",
    )
    yield command(
        Verb.PURGE, "CHANNEL", "Forget an AMQP or MQTT channel's clients.", _CHLTYPE, client
    )
    yield display(
        "CHSTATUS",
        "Show active channels.",
        network_status.CHANNEL_STATUS,
        options=(
            option("CURRENT", FLAG, "Show the status now."),
            option("SAVED", FLAG, "Show the status that is kept on disk."),
        ),
        selectors=(_CHLTYPE, address, option("XMITQ", STRING, "Only those that read this queue.")),
        groups={"MONITOR": "COMPRATE COMPTIME EXITTIME MONCHL NETTIME XBATCHSZ XQMSGSA XQTIME"},
        names="CHANNEL",
    )
    yield command(
        Verb.START,
        "CHINIT",
        "Start channels when their transmission queues trigger.",
        option("INITQ", QUEUE_NAME, "Initiation queue to read."),
        naming=Naming.NONE,
    )

    yield command(Verb.START, "LISTENER", "Listen on a port.", IGNSTATE, naming=Naming.OPTIONAL)
    yield command(Verb.STOP, "LISTENER", "Stop listening.", IGNSTATE)
    yield display(
        "LSSTATUS", "Show running listeners.", network_status.LISTENER_STATUS, names="LISTENER"
    )

    yield display(
        "PUBSUB",
        "Show the broker, and its links in a hierarchy.",
        network_status.PUBSUB_STATUS,
        network_status.HIERARCHY_TREE,
        options=(choice("TYPE", "ALL LOCAL PARENT CHILD TREE", "Which members to show."),),
        naming=Naming.NONE,
    )
    yield command(Verb.DELETE, "PUBSUB", "Delete the broker, as dltmqbrk does.", naming=Naming.NONE)
    yield display(
        "ROUTE",
        "Show where a message would go.",
        network_status.ROUTE,
        options=(
            choice("TYPE", "QUEUE TOPIC", "Whether the name is a queue's or a topic string."),
            option("RQMNAME", NAME, "Queue manager that the message is addressed to."),
            option("FROM", NAME, "Neighbour that the publication has come from."),
        ),
        names="QUEUE",
    )


def _cluster_forms() -> Iterator[Form]:
    which = (
        option("CLUSTER", NAME, "The cluster."),
        option("CLUSNL", NAMELIST_NAME, "Namelist of the clusters."),
    )
    mode = choice("MODE", "QUIESCE FORCE", "Whether inbound channels are stopped too.")
    unnamed = Naming.NONE
    yield command(Verb.SUSPEND, "QMGR", "Ask a cluster to avoid us.", *which, mode, naming=unnamed)
    yield command(Verb.RESUME, "QMGR", "Undo SUSPEND QMGR.", *which, naming=unnamed)
    yield command(
        Verb.REFRESH,
        "CLUSTER",
        "Discard what has been learnt about a cluster.",
        option("REPOS", YES_NO, "Whether to discard the full repositories too."),
        names="",
    )
    yield command(
        Verb.RESET,
        "CLUSTER",
        "Remove a member from a cluster.",
        choice("ACTION", "FORCEREMOVE", "What to do."),
        option("QMNAME", NAME, "Name of the member."),
        option("QMID", STRING, "Identifier of the member."),
        option("QUEUES", YES_NO, "Whether its queues go too."),
        names="",
        required="ACTION",
    )
    yield display(
        "CLUSQMGR",
        "Show the members of clusters.",
        manager_status.CLUSTER_MEMBER,
        selectors=(_IN_CLUSTER[0], option("CHANNEL", STRING, "Only those with this channel.")),
    )


def _security_forms() -> Iterator[Form]:
    unnamed, rule = Naming.NONE, CHLAUTH.attributes
    yield command(
        Verb.SET,
        "CHLAUTH",
        "Add, change or remove a rule about who may use channels.",
        choice("ACTION", "ADD REPLACE REMOVE REMOVEALL", "What to do with the rule."),
        table=CHLAUTH,
        names="CHANNEL",
    )
    yield display(
        "CHLAUTH",
        "Show channel rules, or the one that a caller would meet.",
        CHLAUTH,
        options=(
            choice("MATCH", "GENERIC EXACT ALL RUNCHECK", "How the name picks rules."),
            option("ADDRESS", STRING, "With RUNCHECK: the caller's IP address."),
            option("CLNTUSER", USER, "With RUNCHECK: the calling client's user."),
            option("QMNAME", NAME, "With RUNCHECK: the calling queue manager."),
            option("SSLPEER", rule["SSLPEER"].kind, "With RUNCHECK: its certificate's subject."),
            option("SSLCERTI", rule["SSLCERTI"].kind, "With RUNCHECK: its certificate's issuer."),
        ),
        selectors=(choice("TYPE", " ".join(("ALL", *CHLAUTH.variants)), "Type of rule."),),
    )

    kind = option("OBJTYPE", OBJECT_KIND, "Type of object.")
    profile = option("PROFILE", PROFILE, "Name of the objects, with any ?, * or **.")
    who = (
        option("PRINCIPAL", Several(USER, 100), "Users."),
        option("GROUP", Several(USER, 100), "Groups."),
        option("SERVCOMP", STRING, "Ignored: there is one authorisation service."),
    )
    yield command(
        Verb.SET,
        "AUTHREC",
        "Give or take away authorities.",
        profile,
        kind,
        *who,
        option("AUTHADD", AUTHORITY_LIST, "Authorities to give."),
        option("AUTHRMV", AUTHORITY_LIST, "Authorities to take away, before any are given."),
        naming=unnamed,
        required="OBJTYPE",
    )
    yield command(
        Verb.DELETE,
        "AUTHREC",
        "Remove an authority record.",
        *(profile, kind, *who, IGNSTATE),
        naming=unnamed,
        required="OBJTYPE",
    )
    match = choice("MATCH", "PROFILE EXACT MEMBERSHIP", "How PROFILE and PRINCIPAL pick records.")
    yield display(
        "AUTHREC",
        "Show authority records.",
        AUTHREC,
        options=(profile, *who, match),
        selectors=(kind,),
        naming=unnamed,
    )
    yield display(
        "ENTAUTH",
        "Show what a user or group may do with one object.",
        manager_status.ENTITY_AUTHORITY,
        options=(option("OBJNAME", NAME, "Name of the object."), kind, *who),
        naming=unnamed,
        required="OBJTYPE",
    )
    yield display(
        "AUTHSERV",
        "Show the authorisation service.",
        manager_status.AUTHORITY_SERVICE,
        naming=unnamed,
    )
    yield command(
        Verb.REFRESH,
        "SECURITY",
        "Read security settings afresh.",
        choice("TYPE", "AUTHSERV CONNAUTH SSL", "Which settings."),
        naming=Naming.OPTIONAL,
        names="",
    )

    names = Several(STRING, 256)
    yield command(
        Verb.SET,
        "POLICY",
        "Refused: messages cannot be signed or encrypted.",
        choice("SIGNALG", "NONE MD5 SHA1 SHA256 SHA384 SHA512", "How to sign."),
        choice("ENCALG", "NONE RC2 DES 3DES AES128 AES256", "How to encrypt."),
        option("SIGNER", names, "Who may sign."),
        option("RECIP", names, "Who may read."),
        option("ENFORCE", FLAG, "Refuse messages that are not protected."),
        option("TOLERATE", FLAG, "Accept messages that are not protected."),
        option("KEYREUSE", Integer(1, 9_999_999, DISABLED=0, UNLIMITED=-1), "Uses of one key."),
        choice("ACTION", "REPLACE ADD REMOVE", "What to do with the policy."),
        names="QUEUE",
    )
    yield command(Verb.DELETE, "POLICY", "There are never any policies.", IGNSTATE, names="")
    yield display("POLICY", "There are never any policies.", names="")


FORMS = {
    (form.verb, form.subject): form
    for forms in (
        _object_forms,
        _manager_forms,
        _status_forms,
        _network_forms,
        _cluster_forms,
        _security_forms,
    )
    for form in forms()
}
