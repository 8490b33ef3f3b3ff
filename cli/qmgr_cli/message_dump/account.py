"""What dmpmqmsg says of its work: the listing, the summary, and how to go on after a stop."""

from collections.abc import Iterator

from qmgr_cli.message_dump.layout import dotted
from qmgr_cli.message_dump.selection import Range, age
from qmgr_cli.message_dump.sinks import QueueSink
from qmgr_cli.message_dump.sources import Item
from qmgr_cli.message_dump.transfer import Tally, Transfer

_PREVIEW_BYTES = 40


def listing(item: Item, letters: str) -> str:
    """One line for -ds. `letters` are those of -d, of which M, C and T add a column each."""
    descriptor, body = item.message.descriptor, item.message.body
    columns = [f"{item.position:6}", f"{dotted(descriptor.format):8}", f"{len(body):9}"]
    if "M" in letters:
        columns.append(descriptor.msg_id.hex().upper())
    if "C" in letters:
        columns.append(descriptor.correl_id.hex().upper())
    if "T" in letters:
        waited = age(descriptor)
        columns.append(f"{'-' if waited is None else f'{waited.total_seconds():.0f}s':>9}")
    return " ".join([*columns, dotted(body[:_PREVIEW_BYTES].decode(errors="replace"))])


def summary(transfer: Transfer) -> Iterator[str]:
    yield _totals("Read   ", transfer.source.files, transfer.read)
    yield _totals("Written", transfer.sink.files, transfer.written)


def _totals(label: str, files: int, tally: Tally) -> str:
    return f"{label} - Files:{files:4}  Messages:{tally.messages:6}  Bytes:{tally.bytes:10}"


def alterations(transfer: Transfer) -> Iterator[str]:
    if transfer.altered:
        yield (
            f"Warning: the descriptor or properties of {_messages(transfer.altered)} had changed"
            " since they were saved. If they were edited on purpose, --edited stops this warning."
        )


def after_stop(transfer: Transfer, *, resumable: bool, appendable: bool) -> Iterator[str]:
    removes, to_queue = transfer.source.removes, isinstance(transfer.sink, QueueSink)
    done = f"{'Moved' if removes else 'Copied'} {_messages(transfer.written.messages)}"
    if not transfer.in_doubt:
        yield f"{done} before stopping. The rest are still where they were."
    elif not to_queue:
        yield (
            f"{done} before stopping. The next {transfer.in_doubt} are saved too, and may also"
            " still be on the queue: compare their MsgIds."
        )
    else:
        yield (
            f"{done} before stopping. The commit of the next {transfer.in_doubt} got no answer:"
            " either all of them arrived or none did. Look at the queue, for if they did,"
            " the advice below has to allow for them."
        )
    rest = transfer.remaining
    if resumable and rest.first in rest:
        changes = [] if rest == Range() else [f"-r {rest}"]
        changes += ["-aa"] if appendable else []
        how = f" with {' '.join(changes)}" if changes else ""
        elsewhere = "" if appendable or to_queue else ", into another file"
        yield f"To go on, run the command again{how}{elsewhere}"


def _messages(count: int) -> str:
    return f"{count} message{'' if count == 1 else 's'}"
