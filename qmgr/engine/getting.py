"""MQGET: selects a ready entry, and accepts it, locks it or leaves it."""

from qmgr.engine.core import Core
from qmgr.engine.entries import READY, Entry
from qmgr.engine.handles import ObjectHandle
from qmgr.engine.modes import GetMode, get_mode
from qmgr.engine.queue import LocalQueue, inhibited
from qmgr.engine.rendering import render
from qmgr.mqi.errors import MQError
from qmgr.mqi.message import NO_ID, UNLIMITED, ReceivedMessage
from qmgr.mqi.reasons import Reason
from qmgr.mqi.requests import GetRequest


def get(core: Core, handle: ObjectHandle, request: GetRequest) -> ReceivedMessage | None:
    """Try once. Return None if nothing suits, or raise `SliceSpent` if it is too soon to say."""
    mode = get_mode(request.options)
    queue = check(core, handle, request, mode)
    if mode.unlock:
        if not handle.locked:
            raise MQError(Reason.NO_MSG_LOCKED, f"this handle on {handle} has no message locked")
        handle.unlock()
        return ReceivedMessage()
    if mode.browse:
        handle.unlock()
    if mode.under_cursor:
        entry: Entry | None = _under_cursor(handle)
    elif handle.locked:
        entry = _select_despite_lock(handle, handle.locked, request)
    else:
        cursor = handle.cursor if mode.from_cursor else None
        entry = queue.select(request.msg_id, request.correl_id, cursor)
    if entry is None:
        if mode.browse and not mode.from_cursor:
            handle.cursor = None
        return None

    if entry.content.length > handle.caller.max_length and (
        request.max_length is None or request.max_length > handle.caller.max_length
    ):
        raise handle.caller.too_long(entry.content.length)
    message = view(core, entry, mode)
    if request.max_length is not None and message.length > request.max_length:
        message.body = message.body[: request.max_length]
        if not mode.accept_truncated:
            message.warning = Reason.TRUNCATED_MSG_FAILED
            return message
        message.warning = Reason.TRUNCATED_MSG_ACCEPTED
    if mode.browse:
        handle.cursor = entry
        if mode.lock:
            queue.lock(entry)
            handle.locked = entry
    else:
        if syncpoint := _in_syncpoint(mode, message):
            handle.caller.unit.check_room(1)
        handle.caller.unit.accept(entry, syncpoint)
        if handle.locked is entry:
            handle.locked = None
    if handle.saves_context:
        handle.context = None if mode.browse else message.descriptor
    return message


def check(core: Core, handle: ObjectHandle, request: GetRequest, mode: GetMode) -> LocalQueue:
    if handle.fault:
        raise MQError(*handle.fault)
    if (mode.browse or mode.under_cursor) and not handle.browses:
        raise MQError(Reason.NOT_OPEN_FOR_BROWSE, f"{handle} was not opened with BROWSE")
    queue = handle.queue
    if queue is None or not (mode.browse or handle.inputs):
        raise MQError(Reason.NOT_OPEN_FOR_INPUT, f"{handle} was not opened with an INPUT option")
    if core.quiescing and mode.fail_if_quiescing:
        raise core.quiescing_error()
    if queue.get_inhibited:
        raise inhibited(queue.definition, "GET")
    for step in handle.steps:
        if step.values.get("GET") == "DISABLED":
            raise inhibited(step, "GET")
    if request.wait_ms < UNLIMITED:
        raise MQError(Reason.WAIT_INTERVAL_ERROR, f"the wait is {request.wait_ms} milliseconds")
    if request.max_length is not None and request.max_length < 0:
        raise MQError(Reason.BUFFER_LENGTH_ERROR, f"the buffer length is {request.max_length}")
    return queue


def _select_despite_lock(handle: ObjectHandle, locked: Entry, request: GetRequest) -> Entry | None:
    """A browse lock hides its message only from other handles, so this wakes none of them."""
    handle.locked = None
    locked.queue.release(locked, wake=False)
    try:
        return locked.queue.select(request.msg_id, request.correl_id)
    finally:
        if locked.state is READY:
            locked.queue.lock(locked)
            handle.locked = locked


def _under_cursor(handle: ObjectHandle) -> Entry:
    entry = handle.cursor
    if entry is None:
        cause = f"this handle on {handle} has not browsed a message yet"
    elif (entry.state is not READY and entry is not handle.locked) or entry.queue.has_expired(
        entry
    ):
        cause = f"the message that was browsed on {handle} has been taken or has expired"
    else:
        return entry
    raise MQError(Reason.NO_MSG_UNDER_CURSOR, cause)


def view(core: Core, entry: Entry, mode: GetMode) -> ReceivedMessage:
    message = render(core, entry)
    if mode.no_properties:
        message.properties = {}
    return message


def _in_syncpoint(mode: GetMode, message: ReceivedMessage) -> bool:
    return mode.syncpoint or (mode.syncpoint_if_persistent and bool(message.descriptor.persistence))


def nothing_found(handle: ObjectHandle, request: GetRequest) -> MQError:
    ids = (("MsgId", request.msg_id), ("CorrelId", request.correl_id))
    wanted = " and ".join(f"{name} {value.hex().upper()}" for name, value in ids if value != NO_ID)
    cause = f"{handle} has no message " + (f"with {wanted}" if wanted else "available")
    return MQError(Reason.NO_MSG_AVAILABLE, cause)
