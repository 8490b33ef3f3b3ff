"""Skips a test whose prerequisite is absent, except in CI, where that is a failure."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "mqsc-corpus"


def need(present, what):
    if not present:
        if os.environ.get("CI") == "true":
            pytest.fail(f"CI must provide {what}")
        pytest.skip(f"needs {what}")
