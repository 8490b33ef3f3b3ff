"""What the names in a selector stand for: descriptor fields, JMS headers, and properties."""

from datetime import UTC, datetime
from operator import attrgetter

from qmgr.mqi import properties
from qmgr.mqi.message import MQMD_NAMES, NO_ID, Message
from qmgr.mqi.names import quote, trim
from qmgr.mqi.selectors.values import KINDS, Evaluator, Kind, Term

_MQMD = "Root.MQMD."


def find(name: str) -> Term:
    """A ValueError says why the name can stand for nothing."""
    if field := _DESCRIPTOR.get(name) or _JMS.get(name):
        return field
    if name.upper().startswith("ROOT."):
        twin = next((each for each in _DESCRIPTOR if each.upper() == name.upper()), None)
        raise ValueError(
            f"names are case-sensitive; write {twin}"
            if twin
            else f"{quote(name)} is not a field of the MQMD, such as {_MQMD}Priority"
        )
    if not properties.is_property_name(name):
        raise ValueError("this is not a property name")
    return Term(_property(name), None)


def _property(name: str) -> Evaluator:
    usual, full = properties.usual_name(name), properties.full_name(name)

    def read(message: Message) -> object:
        value = message.properties.get(usual)
        return message.properties.get(full) if value is None else value

    return read


def _descriptor_field(attribute: str) -> Term:
    read = attrgetter(f"descriptor.{attribute}")
    kind = KINDS[type(read(Message()))]
    if kind is Kind.STRING:
        return Term(lambda message: trim(read(message)), kind, padded=True)
    if kind is Kind.NUMBER:
        # The field may hold a member of an IntEnum, which is not among the `KINDS`.
        return Term(lambda message: int(read(message)), kind)
    return Term(read, kind)


def _jms_id(identifier: bytes) -> str | None:
    return None if identifier == NO_ID else f"ID:{identifier.hex()}"


def _text_or_id(name: str, attribute: str) -> Term:
    """JMS allows any text for these ids. What is not an MQ id travels as a property."""
    text, identifier = _property(name), attrgetter(f"descriptor.{attribute}")
    return Term(lambda message: text(message) or _jms_id(identifier(message)), None)


def _delivery_mode(message: Message) -> str:
    return "PERSISTENT" if message.descriptor.persistence else "NON_PERSISTENT"


def _timestamp(message: Message) -> int | None:
    """Milliseconds since 1970. A program that sets its own context can put anything here."""
    date, time = message.descriptor.put_date, message.descriptor.put_time
    try:
        second = datetime.fromisoformat(f"{date}T{time[:6]}").replace(tzinfo=UTC)
        return int(second.timestamp()) * 1000 + int(time[6:]) * 10
    except ValueError:
        return None


_DESCRIPTOR = {_MQMD + name: _descriptor_field(each) for each, name in MQMD_NAMES.items()}
_JMS = {
    "JMSCorrelationID": _text_or_id("JMSCorrelationID", "correl_id"),
    "JMSDeliveryMode": Term(_delivery_mode, Kind.STRING),
    "JMSMessageID": Term(lambda message: _jms_id(message.descriptor.msg_id), Kind.STRING),
    "JMSPriority": _descriptor_field("priority"),
    "JMSRedelivered": Term(lambda message: message.descriptor.backout_count > 0, Kind.BOOLEAN),
    "JMSTimestamp": Term(_timestamp, Kind.NUMBER),
    "JMSType": Term(_property("JMSType"), None),
    "JMSXAppID": _descriptor_field("put_appl_name"),
    "JMSXDeliveryCount": Term(lambda message: message.descriptor.backout_count + 1, Kind.NUMBER),
    "JMSXGroupID": _text_or_id("JMSXGroupID", "group_id"),
    "JMSXGroupSeq": _descriptor_field("msg_seq_number"),
    "JMSXUserID": _descriptor_field("user_id"),
}
