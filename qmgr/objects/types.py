"""Every type of object that has a definition."""

from collections.abc import Mapping

from qmgr.objects.attributes import ObjectType
from qmgr.objects.channels import CHANNEL, CLNTCONN
from qmgr.objects.kinds import Value
from qmgr.objects.manager import QMGR
from qmgr.objects.programs import LISTENER, PROCESS, SERVICE
from qmgr.objects.queues import QUEUE_TYPES
from qmgr.objects.security import AUTHINFO, AUTHREC, CHLAUTH
from qmgr.objects.settings import COMMINFO, NAMELIST
from qmgr.objects.topics import SUB, TOPIC

# Those that the engine only keeps, for others to read.
CATALOGUED = (NAMELIST, PROCESS, CHANNEL, CLNTCONN, AUTHINFO, LISTENER, SERVICE, COMMINFO)

# In the order of a dump, in which nothing comes before what it needs.
OBJECT_TYPES = {
    each.keyword: each for each in (QMGR, *QUEUE_TYPES, *CATALOGUED, TOPIC, SUB, CHLAUTH, AUTHREC)
}


def type_of(subject: str, values: Mapping[str, Value]) -> ObjectType:
    """The type that a command, or a row of a display, with these parameters is about."""
    if values.get("CHLTYPE") == "CLNTCONN" or values.get("CHLTABLE") == "CLNTTBL":
        return CLNTCONN
    return OBJECT_TYPES[str(values["TYPE"]) if subject == "QUEUE" else subject]


def kind_of(object_type: ObjectType) -> str:
    """Its OBJTYPE in authority records."""
    return "QUEUE" if object_type in QUEUE_TYPES else object_type.keyword
