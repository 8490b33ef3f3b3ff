"""endmqm: ends a queue manager."""

import os
import signal
import threading
from contextlib import suppress

from qmgr.client.link import local_link
from qmgr.home import status
from qmgr.home.location import Location
from qmgr.home.status import AlreadyRunning, State
from qmgr.mqi.errors import MQError
from qmgr.mqi.reasons import Reason
from qmgr.wire import frames
from qmgr.wire.frames import Ending
from qmgr_cli.command import (
    Exit,
    Failure,
    Parser,
    command,
    existing,
    meanings,
    named,
    seconds,
    speaker,
)

_SECONDS_BEFORE_KILL = 5
_ENDINGS = {"-i": Ending.IMMEDIATE, "-p": Ending.PREEMPTIVE}


def parser() -> Parser:
    arguments = Parser("endmqm", "End a queue manager.")
    arguments.add_argument("name", metavar="QMgrName", help="the queue manager")
    modes = arguments.add_mutually_exclusive_group()
    for flag, meaning in (
        ("-c", "end once every program has disconnected, and return at once (the default)"),
        ("-w", "the same, and wait until it has ended"),
        ("-i", "end now, backing out uncommitted work"),
        ("-p", f"the same, and kill it if it has not ended in {_SECONDS_BEFORE_KILL} seconds"),
    ):
        modes.add_argument(flag, dest="mode", action="store_const", const=flag, help=meaning)
    arguments.add_argument(
        "-t",
        "-tp",
        dest="grace",
        metavar="SECONDS",
        type=seconds,
        help="after this long, -c or -w becomes -i",
    )
    arguments.add_argument(
        "-r",
        dest="reconnect",
        action="store_true",
        help="tell programs that can reconnect to do so, here or elsewhere",
    )
    arguments.add_quiet()
    arguments.document(
        "While it quiesces, new connections and calls with FAIL_IF_QUIESCING get reason 2161."
        " No way of ending loses a committed persistent message.",
        exits=meanings(Exit.NO_SUCH_MANAGER, Exit.NOT_RUNNING, Exit.BAD_NAME),
        examples={
            "Give programs ten seconds to disconnect, and wait for the end": "endmqm -w -tp 10 QM1",
            "Restart under clients that reconnect": "endmqm -r -w QM1\nstrmqm QM1",
        },
        see_also=["strmqm", "dspmq", "dltmqm"],
    )
    return arguments


@command()
def main() -> int:
    arguments = parser().parse_args()
    location = existing(named(arguments.name).name)
    say = speaker(arguments.quiet)
    if not status.status(location).state.active:
        raise Failure(Exit.NOT_RUNNING, "AMQ8146E: MQ queue manager not available.")
    ending = _ENDINGS.get(arguments.mode, Ending.QUIESCE)
    grace = arguments.grace if ending is Ending.QUIESCE else None
    request = frames.Stop(1, ending, grace, arguments.reconnect)

    if arguments.mode in (None, "-c"):
        _ask(location, request)
        say("Quiesce request accepted. The queue manager will stop when all outstanding work")
        say("is complete.")
        return Exit.OK
    if arguments.mode == "-w":
        say(f"Waiting for queue manager '{location.name}' to end.")
        _ask(location, request)
    else:
        say(f"MQ queue manager '{location.name}' ending.")
        if arguments.mode == "-i":
            _ask(location, request)
        else:
            _preempt(location, request)
    status.wait_until_ended(location)
    say(f"MQ queue manager '{location.name}' ended.")
    return Exit.OK


def _ask(location: Location, request: frames.Stop) -> None:
    """Deliver the request. One that is still starting, or has all but ended, is not listening."""
    while True:
        try:
            local_link(location).call(request, frames.Done)
            return
        except MQError as error:
            if error.reason is Reason.NOT_AUTHORIZED:
                raise
            if status.wait_until_ended(location, 0.05):
                return
            if status.status(location).state is State.RUNNING and not location.socket.exists():
                raise MQError(error.reason, f"{location.socket} is gone; use endmqm -p") from None


def _preempt(location: Location, request: frames.Stop) -> None:
    """Ask from a thread, because a queue manager that has hung will never answer."""

    def ask() -> None:
        with suppress(MQError, OSError):
            _ask(location, request)

    threading.Thread(target=ask, daemon=True).start()
    if status.wait_until_ended(location, _SECONDS_BEFORE_KILL):
        return
    found = status.status(location)
    if found.pid:
        with suppress(ProcessLookupError):
            os.kill(found.pid, signal.SIGKILL)
        status.wait_until_ended(location)
        with suppress(AlreadyRunning), status.sole_instance(location):
            status.record(location, State.ENDED_PREEMPTIVELY)
