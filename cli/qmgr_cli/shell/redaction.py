"""Takes the passwords out of a command, including one that is misspelt or malformed.

A password is left out rather than starred out: run again by mistake, `PASSWORD()` is a syntax
error, where `PASSWORD(****)` would set a new password.
"""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from mqsc.outline import Phrase, Shape, outline
from mqsc.vocabulary import Term, Terms

_LIKENESS = 0.7
_SHORTEST_ABBREVIATION = 3
_WORD = re.compile(r"[A-Z]+")
_TELLTALE = re.compile("PASS|PS?WD|PW$")


class Redactor:
    def __init__(self, verbs: Terms) -> None:
        self._verbs = verbs
        terms = list(_every_term(verbs, set()))
        self._secrets = {each.word for each in terms if each.argument and each.argument.secret}
        self._innocent = {word for each in terms for word in each.spellings} - self._secrets

    def redact(self, command: str) -> str:
        """Return what is safe to keep of a joined command, which may be nothing."""
        phrases = outline(command, self._verbs).phrases
        if all(map(_is_sound, phrases)):
            return self._without_secrets(command, phrases)
        return command[: self._safe_length(phrases)]

    def _without_secrets(self, command: str, phrases: list[Phrase]) -> str:
        for phrase in reversed(phrases):
            if phrase.head.value in self._secrets:
                if not (phrase.opening and phrase.closing):
                    command = command[: phrase.head.end]
                else:
                    command = command[: phrase.opening.end] + command[phrase.closing.start :]
        return command

    def _safe_length(self, phrases: list[Phrase]) -> int:
        """In a faulty command a password could be anywhere, so stop at the first doubtful token.

        What comes before is worth keeping, because this is the command that will be recalled.
        """
        if not self._begins_like_a_command(phrases):
            return 0
        length = 0
        for phrase in phrases:
            word = phrase.head.value
            if phrase.head.shape is not Shape.WORD:
                return length
            if self._hints_at_secret(word):
                return phrase.head.end if _resembles(word, self._secrets) else length
            if word not in self._innocent and not _resembles(word, self._innocent):
                return length
            # A missing quote or parenthesis puts the keywords that follow it among the values.
            for token in filter(
                None, (phrase.head, phrase.opening, *phrase.values, phrase.closing)
            ):
                if token is not phrase.head and self._holds_secret(token.value):
                    return length
                length = token.end
        return length

    def _begins_like_a_command(self, phrases: list[Phrase]) -> bool:
        """A password that lands at the prompt by itself may happen to look like a verb."""
        first = phrases[0]
        verbs = [word for each in self._verbs for word in each.spellings]
        return bool(first.term) or (len(phrases) > 1 and _resembles(first.head.value, verbs))

    def _holds_secret(self, text: str) -> bool:
        return any(map(self._hints_at_secret, _WORD.findall(text.upper())))

    def _hints_at_secret(self, word: str) -> bool:
        return word not in self._innocent and bool(
            _TELLTALE.search(word) or _resembles(word, self._secrets)
        )


def _is_sound(phrase: Phrase) -> bool:
    """Is it a known keyword, with no more in its parentheses than it can take?"""
    if phrase.term is None or phrase.opening is None:
        return phrase.term is not None
    argument = phrase.term.argument
    return (
        argument is not None
        and phrase.closing is not None
        and all(each.shape in (Shape.WORD, Shape.STRING) for each in phrase.values)
        and (
            len(phrase.values) <= 1
            or argument.several
            or _is_condition(phrase, argument.conditions)
        )
    )


def _is_condition(phrase: Phrase, conditions: Terms) -> bool:
    return conditions.find(phrase.values[0].text) is not None


def _resembles(word: str, known: Collection[str]) -> bool:
    """Is it a misspelling or an abbreviation of one of those?"""
    abbreviates = len(word) >= _SHORTEST_ABBREVIATION and any(
        each.startswith(word) for each in known
    )
    return abbreviates or bool(get_close_matches(word, known, n=1, cutoff=_LIKENESS))


def _every_term(terms: Terms, seen: set[Terms]) -> Iterator[Term]:
    if terms not in seen:
        seen.add(terms)
        for term in terms:
            yield term
            yield from _every_term(term.successors, seen)
            yield from _every_term(term.keywords, seen)
