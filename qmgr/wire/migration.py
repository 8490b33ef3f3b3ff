"""What migmqbrk carries from one queue manager to another, a parcel at a time."""

from typing import TypeAlias

from msgspec import Struct

from mqsc.layout import Value
from qmgr.mqi.message import Message

Values: TypeAlias = dict[str, Value]


class MovingSubscription(Struct, array_like=True, frozen=True):
    """`queue` is its managed queue, if it has one, whose messages must move before it does."""

    id: bytes
    values: Values
    notes: Values
    queue: str


class MovingPublication(Struct, array_like=True, frozen=True):
    topic: str
    message: Message
    via: tuple[str, ...]
    local_only: bool


class Parcel(Struct, array_like=True, frozen=True):
    """`queues` has the attributes of the local queues that the subscriptions and streams use."""

    origin: str
    publications: list[MovingPublication]
    subscriptions: list[MovingSubscription]
    streams: list[str]
    queues: dict[str, Values]
