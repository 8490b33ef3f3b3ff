"""How runmqsc's time grows with the number of objects, and what one call of it costs."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from bench.rig import NAME, daemon

SIZES = (1_000, 10_000)

_RUNMQSC = [str(Path(sys.executable).with_name("runmqsc")), NAME]
_CALLS = 30


def _seconds(arguments: list[str], script: str = "") -> float:
    began = time.perf_counter()
    subprocess.run(arguments, input=script.encode(), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def define_and_display(size: int) -> tuple[float, float]:
    """Seconds for a script of so many definitions, and then for a display of them all."""
    script = "".join(f"DEFINE QLOCAL(Q.{number}) DESCR('a queue')\n" for number in range(size))
    with daemon():
        _seconds(_RUNMQSC, "PING QMGR")
        return _seconds(_RUNMQSC, script), _seconds(_RUNMQSC, "DISPLAY QLOCAL(*) ALL")


def ping_and_import() -> tuple[float, float]:
    """Median seconds for a whole runmqsc, and for only importing its shell's library, in turns."""
    importing = [sys.executable, "-c", "import prompt_toolkit"]
    with daemon():
        pairs = [(_seconds(_RUNMQSC, "PING QMGR"), _seconds(importing)) for _ in range(_CALLS)]
    return median(each[0] for each in pairs), median(each[1] for each in pairs)
