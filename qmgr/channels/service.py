"""All the channels: it answers their partners, and starts those that are triggered."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from qmgr.channels.binding import Answer, Call, check_pair
from qmgr.channels.channel import Channel
from qmgr.channels.conversation import Conversation, Parting
from qmgr.channels.frames import Hello, Trouble
from qmgr.channels.ledger import ChannelRecord, Ledger
from qmgr.engine.channel_rules import Approach, Ruling
from qmgr.engine.connection import Connection
from qmgr.engine.definition import Definition
from qmgr.engine.intake import Intake, Verdict, is_ordinary
from qmgr.engine.manager import QueueManager
from qmgr.engine.triggers import TRIGGER_MESSAGE
from qmgr.mqi.errors import MQError, NotFound
from qmgr.mqi.message import ReceivedMessage
from qmgr.mqi.names import case_hint, quote
from qmgr.mqi.reasons import Reason
from qmgr.objects.addresses import parse_address
from qmgr.objects.channels import CHANNEL
from qmgr.objects.security import PRIVILEGED
from qmgr.objects.system import CHANNEL_INITIATION_QUEUE
from qmgr.wire.transport import Conduit, Network


class Channels:
    """Making this takes hold of every batch in doubt, so it must come before any program."""

    def __init__(self, manager: QueueManager, network: Network, owner: str) -> None:
        self._manager = manager
        self._network = network
        self._owner = owner
        self._catalogue = manager.catalogues[CHANNEL]
        self._shelf = manager.core.shelf("channel", ChannelRecord)
        self._channels: dict[str, Channel] = {}
        self.initiators: dict[str, Intake] = {}
        self._shut = False
        for name in self._shelf:
            # A damaged definition is left out at recovery, and must not stop the rest.
            if name in self._catalogue.definitions:
                self.find(name)

    def find(self, name: str) -> Channel:
        if name not in self._channels:
            try:
                definition = self._catalogue.find(name)
            except NotFound as error:
                raise NotFound(
                    Reason.CHANNEL_NOT_FOUND, name, error.explanation, error.known
                ) from None
            ledger = Ledger(self._manager, self._shelf, name)
            self._channels[name] = Channel(
                self._manager, self._network, definition, ledger, self._owner
            )
        return self._channels[name]

    def serving(self, queue_name: str) -> Iterator[Channel]:
        """The channels that send from a transmission queue, those that run first."""
        names = (
            each.name
            for each in self._catalogue.definitions.values()
            if queue_name and each.text("XMITQ") == queue_name
        )
        channels = [channel for name in names if (channel := self.find(name)).sends]
        return iter(sorted(channels, key=lambda each: not each.agents))

    def resume(self) -> None:
        """Start the initiator, and the channels that were running when the queue manager ended."""
        for channel in list(self._channels.values()):
            if channel.ledger.record.started and channel.status == "INACTIVE":
                channel.start()
        if self._manager.core.definition.text("SCHINIT") == "QMGR":
            self._initiate(CHANNEL_INITIATION_QUEUE)

    def start_initiator(self, queue_name: str) -> None:
        if not is_ordinary(queue := self._manager.queues.find(queue_name)):
            raise MQError(Reason.OBJECT_WRONG_TYPE, f"{queue} is not an ordinary local queue")
        self._initiate(queue_name)

    def _initiate(self, queue_name: str) -> None:
        if queue_name not in self.initiators:
            self.initiators[queue_name] = Intake(
                self._manager,
                "the channel initiator",
                queue_name,
                self._triggered,
                self._network.call_later,
            )

    def shut_down(self) -> None:
        self._shut = True
        while self.initiators:
            self.initiators.popitem()[1].close()
        for channel in self._channels.values():
            channel.shut_down()

    def check_deletable(self, name: str) -> None:
        channel = self.find(name)
        channel.check_not_running()
        if doubt := channel.ledger.record.doubt:
            raise MQError(
                Reason.CHANNEL_INDOUBT,
                f"{channel.definition} has a batch in doubt with {doubt.partner};"
                f" start it, or decide with RESOLVE {channel.definition}",
            )

    def forget(self, name: str) -> None:
        channel = self._channels.pop(name)
        channel.shut_down()
        channel.ledger.erase()

    def ping(self, name: str, finish: Callable[[MQError | None], None]) -> None:
        channel = self.find(name)
        if not (channel.sends and channel.calls):
            raise MQError(
                Reason.WRONG_CHANNEL_TYPE,
                "only a sender, or a server with a CONNAME, can be pinged",
            )
        channel.check_not_running()

        def answered(conversation: Conversation, ours: Hello, theirs: Hello) -> None:
            conversation.close()
            finish(None)

        def failed(trouble: Trouble | None) -> None:
            finish(
                MQError(
                    Reason.PING_ERROR,
                    f"{trouble.id}: {trouble.text}" if trouble else "the partner hung up",
                )
            )

        try:
            Call(
                self._manager.core,
                self._network,
                channel.definition,
                channel.hello(ping=True),
                answered,
                failed,
            )
        except Parting as parting:
            failed(parting.trouble)

    # Answering

    def answer(self, conduit: Conduit) -> Conversation:
        return Answer(self._manager.core, conduit, self._called).conversation

    def _called(self, conversation: Conversation, theirs: Hello) -> None:
        channel = self._admit(conversation.conduit.address, theirs)
        ours = channel.hello()
        check_pair(theirs, ours)
        if ours.kind == "SDR":
            # A sender only ever talks to its own CONNAME, so it calls a requester back.
            conversation.close()
            with suppress(MQError):
                channel.start()
            return
        if channel.sends and channel.agents and theirs.manager not in channel.agents:
            raise Parting("AMQ9514E", f"{channel.definition} is serving another queue manager")
        conversation.send(ours)
        if theirs.ping:
            conversation.close()
            return
        channel.establish(conversation, ours, theirs)
        for other in self._channels.values():
            if theirs.manager in (other.ledger.record.partner, other.definition.text("XMITQ")):
                other.hurry()

    def judge(self, approach: Approach, definition: Definition | None) -> Ruling:
        user = (definition and definition.text("MCAUSER")) or approach.user or self._owner
        if self._manager.core.definition.text("CHLAUTH") == "DISABLED":
            return Ruling(user)
        return self._manager.channel_rules.judge(approach, user, self._is_privileged)

    def _is_privileged(self, user: str) -> bool:
        return user in (PRIVILEGED, self._owner)

    def check_admitted(self, approach: Approach, ruling: Ruling) -> None:
        call = f"channel {quote(approach.channel)} calls from {approach.address}"
        enabled = self._manager.core.definition.text("CHLAUTH") == "ENABLED"
        remote = approach.manager is not None and not parse_address(approach.address).is_loopback
        if ruling.refusal:
            cause = f"{call}, and is refused by {ruling.refusal}"
        elif enabled and remote and not ruling.mapping:
            cause = (
                f"{call}, which is another machine, and no rule admits it; at the listening end run"
                f" SET CHLAUTH({quote(approach.channel)}) TYPE(QMGRMAP)"
                f" QMNAME({quote(approach.manager or '')}) ADDRESS('{approach.address}')"
                " USERSRC(CHANNEL)"
            )
        elif ruling.mapping and not self._is_privileged(ruling.user):
            cause = f"{call}, and {ruling.mapping} gives it a user, which cannot be enforced"
        else:
            return
        raise MQError(Reason.NOT_AUTHORIZED, cause)

    def _admit(self, address: str, theirs: Hello) -> Channel:
        own, name = self._manager.core.definition, quote(theirs.channel)
        approach = Approach(theirs.channel, address, manager=theirs.manager)
        ruling = self.judge(approach, self._catalogue.definitions.get(theirs.channel))
        for rule in ruling.warnings:
            self._manager.core.log("AMQ9787W", f"{rule} would refuse {name} from {address}.")
        try:
            self.check_admitted(approach, ruling)
        except MQError as error:
            raise Parting("AMQ9777E", error.explanation) from None
        if self._shut or self._manager.core.quiescing:
            raise Parting("AMQ9525E", f"{own.name} is ending")
        if theirs.channel not in self._catalogue.definitions or theirs.channel.startswith(
            "SYSTEM.DEF."
        ):
            hint = case_hint(theirs.channel, self._catalogue.definitions)
            raise Parting("AMQ9520E", f"{own.name} has no channel {name} that can be called{hint}")
        channel = self.find(theirs.channel)
        if channel.ledger.record.stopped:
            raise Parting(
                "AMQ9558E", f"{channel.definition} is stopped on {own.name}; start it there"
            )
        return channel

    # Triggering

    def _triggered(self, connection: Connection, message: ReceivedMessage, retries: int) -> Verdict:
        try:
            _, _, queue_name, _, data, *_, user_data = TRIGGER_MESSAGE.unpack(
                message.body, message.descriptor
            )
            named = data or user_data
            channel = self.find(named) if named else next(self.serving(queue_name), None)
            if channel is None:
                raise ValueError(f"no channel has XMITQ({quote(queue_name)})")
        except (ValueError, MQError) as error:
            self._manager.core.log("AMQ9519E", f"A trigger message starts no channel: {error}")
        else:
            if channel.status == "INACTIVE":
                channel.start()
        return Verdict.DONE
