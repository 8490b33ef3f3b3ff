"""One client's byte stream, from the preamble to the end.

new ─preamble─▶ greeted ─Connect─▶ connected ─Disconnect, or any breach─▶ ended
                   └──────Stop, or a refused Connect──────────────────────▶
"""

from contextlib import suppress

from qmgr.admin.services import Services
from qmgr.channels.listeners import Listener
from qmgr.mqi import limits
from qmgr.mqi.errors import MQError
from qmgr.mqi.reasons import Reason
from qmgr.protocols.host import Host
from qmgr.protocols.native.calls import Calls
from qmgr.wire import codec, frames
from qmgr.wire.codec import FrameReader, PeerError

_REQUESTS = codec.decoder(frames.Request)


class Session:
    def __init__(self, services: Services, host: Host) -> None:
        self._services = services
        self._manager = services.manager
        self._listener: Listener | None = None
        self._host = host
        self._reader: FrameReader[frames.Request] = FrameReader(_REQUESTS, limits.FIRST_FRAME_BYTES)
        self._greeted = False
        self._ended = False
        self._calls: Calls | None = None
        self._deadline = host.call_later(limits.FIRST_FRAME_SECONDS, self._too_slow)

    def receive(self, data: bytes) -> None:
        """Take some bytes, and act on whole frames for as long as the host has room."""
        self._reader.feed(data)
        try:
            while not self._ended and self._host.has_room() and self._step():
                pass
        except PeerError as error:
            self._breach(str(error))

    def resume(self) -> None:
        """Carry on now that the host has room again."""
        if self._calls:
            self._calls.resume()
        self.receive(b"")

    def end(self, unread: bytes = b"") -> None:
        """Back out and close everything, because the client has gone or is being sent away."""
        if self._ended:
            return
        self._ended = True
        self._deadline.cancel()
        if self._listener and self._listener in self._services.listeners.running.values():
            self._services.listeners.stop(self._listener.definition.name)
        if calls := self._calls:
            # A program that died has still received the messages that it said it was taking.
            self._reader.feed(unread)
            with suppress(PeerError):
                while frame := self._reader.next_frame():
                    if isinstance(frame, frames.Take) and frame.call == frames.NO_REPLY:
                        calls.handle(frame)
            calls.end()

    def dismiss(self, error: MQError) -> None:
        """Tell the client why, and hang up."""
        if not self._ended:
            self._host.send(codec.encode(frames.Failed(frames.NO_REPLY, frames.Refusal.of(error))))
            self._host.hang_up()

    def _step(self) -> bool:
        if not self._greeted:
            return self._greet()
        frame = self._reader.next_frame()
        if frame is None:
            return False
        if self._calls:
            self._calls.handle(frame)
        elif self._listener:
            raise PeerError(f"{type(frame).__name__} came after Listen")
        elif isinstance(frame, frames.Listen):
            self._listen(frame)
        elif isinstance(frame, frames.Connect):
            self._connect(frame)
        elif isinstance(frame, frames.Stop):
            self._host.send(codec.encode(frames.Done(frame.call)))
            self._host.hang_up()
            self._host.stop_manager(frame.ending, frame.grace)
        else:
            raise PeerError(f"{type(frame).__name__} came before Connect")
        return True

    def _greet(self) -> bool:
        version = self._reader.next_version()
        if version is None:
            return False
        if version != codec.VERSION:
            raise PeerError(
                f"the client speaks protocol version {version}, and this queue manager version"
                f" {codec.VERSION}; upgrade the older one and restart it"
            )
        self._greeted = True
        return True

    def _connect(self, frame: frames.Connect) -> None:
        manager, host = self._manager, self._host
        if manager.core.quiescing:
            self.dismiss(manager.core.quiescing_error())
        else:
            self._deadline.cancel()
            self._reader.max_frame = limits.FRAME_BYTES
            connection = manager.connect(host.user, frame.application, host.pid)
            connection.evict = self.dismiss
            self._calls = Calls(self._services, connection, host)
            host.send(
                codec.encode(frames.Connected(frame.call, manager.name, connection.caller.id))
            )

    def _listen(self, frame: frames.Listen) -> None:
        try:
            self._listener = self._services.listeners.start_unnamed(
                frame.address, frame.port, frame.backlog
            )
        except MQError as error:
            self.dismiss(error)
        else:
            self._deadline.cancel()
            self._host.send(codec.encode(frames.Done(frame.call)))

    def _too_slow(self) -> None:
        self._breach(f"it did not connect within {limits.FIRST_FRAME_SECONDS} seconds")

    def _breach(self, cause: str) -> None:
        self._manager.core.log(
            "AMQ9207E", f"Closed the connection of process {self._host.pid}: {cause}"
        )
        self.dismiss(MQError(Reason.CONNECTION_BROKEN, cause))
