"""What protocol code needs from whoever owns the sockets and the clock, real or simulated."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from qmgr.mqi.endpoints import Endpoint
from qmgr.mqi.errors import MQError


class Protection(NamedTuple):
    """What TLS has agreed, and whom it has identified. `suite` is OpenSSL's name."""

    version: str
    suite: str
    subject: str
    issuer: str


class Cancellable(Protocol):
    def cancel(self) -> None: ...


class Conduit(Protocol):
    """One connection. `address` is the peer's IP address, or blank on a Unix socket."""

    address: str

    def send(self, data: bytes) -> None:
        """Send, in order, once the batch that the journal now depends on is synced."""

    def has_room(self) -> bool:
        """False while too much is unsent or unwritten. The speaker is resumed afterwards."""

    def hang_up(self) -> None:
        """End the speaker now, and close the connection once everything has been sent."""

    def call_later(self, seconds: float, callback: Callable[[], None]) -> Cancellable: ...


class Speaker(Protocol):
    """The protocol that is spoken on one connection."""

    def receive(self, data: bytes) -> None: ...

    def resume(self) -> None: ...

    def end(self, unread: bytes = b"") -> None:
        """The connection has gone. `unread` is what the peer had sent before it went."""

    def dismiss(self, error: MQError) -> None:
        """Tell the peer why, and hang up."""


Opener: TypeAlias = Callable[[Conduit], Speaker]


class Network(Protocol):
    def call_later(self, seconds: float, callback: Callable[[], None]) -> Cancellable: ...

    def dial(
        self,
        endpoints: Sequence[Endpoint],
        source: Endpoint | None,
        opener: Opener,
        failed: Callable[[str], None],
    ) -> Cancellable:
        """Try each endpoint in turn. One of the callbacks is called later, unless cancelled."""

    def listen(self, endpoint: Endpoint, backlog: int, opener: Opener) -> Cancellable:
        """Accept connections until cancelled, or raise `OSError`. A blank host means every one."""
