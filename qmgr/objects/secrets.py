"""Hides the passwords in the text of a command, even one that does not parse."""

import re

from qmgr.objects.types import OBJECT_TYPES

_KEYWORDS = sorted({keyword for each in OBJECT_TYPES.values() for keyword in each.secrets})
_SECRET = re.compile(
    rf"((?:{'|'.join(_KEYWORDS)})[ \t,]*\()((?:'[^']*+'?|[^')])*+)", re.IGNORECASE | re.ASCII
)


def masked(text: str) -> str:
    """Every character stays where it was, so that an offset still finds its word."""
    return _SECRET.sub(lambda found: found[1] + _stars(found[2]), text)


def _stars(value: str) -> str:
    return "*" * len(value) if value.strip("' ") else value
