"""Answers the text of a command that is wrong, with the word at fault and what would be right."""

import textwrap
from collections.abc import Iterator

from msgspec.structs import replace

from mqsc.habits import stray_habit
from mqsc.layout import printable
from mqsc.syntax import MqscSyntaxError
from qmgr.mqi import limits
from qmgr.mqi.errors import MQError
from qmgr.mqi.reasons import Reason
from qmgr.mqi.responses import Response
from qmgr.objects import notices
from qmgr.objects.command import Command, Verb
from qmgr.objects.form import Form, Naming
from qmgr.objects.forms import FORMS
from qmgr.objects.from_mqsc import UsageError, culprit, read_command
from qmgr.objects.secrets import masked
from qmgr.objects.validation import check_command

_LONGEST_SEGMENT = 2048


def understand(text: str) -> Command | tuple[Response, ...]:
    """The command, if it passes every check that needs no queue manager; or else the answer."""
    if len(text) > limits.MQSC_COMMAND_LENGTH:
        cause = f"the command is longer than {limits.MQSC_COMMAND_LENGTH} characters"
        return (replace(notices.failure(MQError(Reason.COMMAND_LENGTH_ERROR, cause)), span=(0, 0)),)
    try:
        command = read_command(text)
        check_command(command)
    except MqscSyntaxError as error:
        segment = masked(text)[: error.span[1]][-_LONGEST_SEGMENT:]
        answer = Response(
            "AMQ8405I",
            "Syntax error detected at or near end of command segment below:-",
            Reason.PARM_SYNTAX_ERROR,
            details=(printable(segment),),
            cause=printable(error.explanation),
            span=error.span,
        )
        usage = _usage(error.form) if isinstance(error, UsageError) else _all_commands()
        return _with_habit(text, answer), usage
    except MQError as error:
        return (refusal(text, error),)
    return command


def refusal(text: str, error: MQError) -> Response:
    return _with_habit(text, replace(notices.failure(error), span=culprit(text, error)))


def _with_habit(text: str, answer: Response) -> Response:
    """Inside quotes, a template's variable gets as far as whatever checks the value."""
    habit = stray_habit(masked(text)[slice(*answer.span)]) if answer.span else ""
    if not habit or habit in answer.cause:
        return answer
    return replace(answer, cause=f"{printable(habit)}: {answer.cause}")


def _usage(form: Form) -> Response:
    heading = f"  {form.verb} {form.subject}{'' if form.naming is Naming.NONE else '( name )'}"
    details = ("", heading, *_wrap("     ", sorted(form.keywords())))
    return Response("AMQ8427I", "Valid syntax for the MQSC command:", details=details)


def _all_commands() -> Response:
    return Response("AMQ8426I", "Valid MQSC commands are:", details=("", *_verbs(), "    END"))


def _verbs() -> Iterator[str]:
    for verb in Verb:
        subjects = sorted(subject for each, subject in FORMS if each is verb)
        yield from _wrap(f"    {verb:<9}", subjects)


def _wrap(lead: str, words: list[str]) -> list[str]:
    return textwrap.wrap(
        " ".join(words), 79, initial_indent=lead, subsequent_indent=" " * len(lead)
    )
