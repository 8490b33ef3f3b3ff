"""The words that commands are made of, with what each means and what may follow it.

The grammar knows only the shape of a command. Whoever knows the commands describes them with
these classes, for completion, highlighting and help.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass


class Terms:
    """The terms that may stand in one place, in the order in which to offer them."""

    def __init__(self, terms: Iterable["Term"] = ()) -> None:
        self._terms = tuple(terms)
        self._by_spelling = {
            spelling: term for term in reversed(self._terms) for spelling in term.spellings
        }

    def __iter__(self) -> Iterator["Term"]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def find(self, word: str) -> "Term | None":
        """Look a term up by any of its spellings, in any case."""
        return self._by_spelling.get(word.upper())


NO_TERMS = Terms()


@dataclass(frozen=True, slots=True)
class Argument:
    """What goes in the parentheses after a keyword.

    `takes` says that in a phrase. It may be one of `words`, or a name that `DISPLAY <names>(*)`
    lists. WHERE has `conditions` instead: attributes, whose successors are their operators.
    """

    takes: str
    default: str = ""
    words: Terms = NO_TERMS
    names: str = ""
    conditions: Terms = NO_TERMS
    several: bool = False
    secret: bool = False
    optional: bool = False


@dataclass(frozen=True, slots=True)
class Term:
    """A verb, an object type, a keyword, an enumerated value or an operator.

    One of its `successors` comes next, as an object type does after a verb. Where it has none,
    any of its `keywords` may follow, in any order.

    A keyword that `picks_variant`, such as CHLTYPE, rules out those that are `absent_from` the
    variant named by its value. A verb that only `mentions` the words after it, as HELP does, needs
    none of their arguments.
    """

    word: str
    summary: str
    synonyms: tuple[str, ...] = ()
    opposite: str = ""
    argument: Argument | None = None
    successors: Terms = NO_TERMS
    keywords: Terms = NO_TERMS
    picks_variant: bool = False
    absent_from: frozenset[str] = frozenset()
    mentions: bool = False

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.word, *self.synonyms, *filter(None, [self.opposite]))
