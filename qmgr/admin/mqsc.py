"""Runs the text of one MQSC command."""

from collections.abc import Callable

from qmgr.admin.steps import Steps
from qmgr.mqi.errors import MQError
from qmgr.objects.command import Command


def run_mqsc(text: str, run: Callable[[Command], Steps]) -> Steps:
    """`run` is given the command if it is understood, and may carry it out or only plan it."""
    # Loading lark takes longer than the rest of start-up, so it waits for the first command.
    from qmgr.objects import verdicts

    reading = verdicts.understand(text)
    if isinstance(reading, tuple):
        yield from reading
        return
    try:
        yield from run(reading.command)
    except MQError as error:
        yield verdicts.refusal(reading, error)
