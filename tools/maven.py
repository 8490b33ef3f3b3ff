"""Fetches Java libraries with Maven, and compiles against them. What it makes is kept in build/."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

_CACHE = Path(__file__).parents[1] / "build" / "java"
_DEPENDENCY = (
    "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
)
_PROJECT = (
    "<project><modelVersion>4.0.0</modelVersion><groupId>qmgr</groupId><artifactId>libraries"
    "</artifactId><version>1</version><dependencies>{}</dependencies></project>"
)


def is_installed() -> bool:
    return all(map(shutil.which, ("java", "javac", "mvn")))


def libraries(*artifacts: str) -> str:
    """The class path of some `group:artifact:version`s, with all that they need."""
    dependencies = "".join(_DEPENDENCY.format(*each.split(":")) for each in artifacts)
    return libraries_of(_PROJECT.format(dependencies))


def libraries_of(pom: str) -> str:
    """The class path of a project, given the text of its pom.xml."""

    def fetch(folder: Path) -> None:
        (folder / "pom.xml").write_text(pom, encoding="utf-8")
        _run(folder, "mvn", "-q", "-B", "dependency:build-classpath", "-Dmdep.outputFile=path")

    return (_made(pom, fetch) / "path").read_text()


def compiled(sources: Mapping[str, str], class_path: str) -> str:
    """Compile the text of some files, and return the class path on which to run them."""

    def build(folder: Path) -> None:
        for name, text in sources.items():
            (folder / name).write_text(text, encoding="utf-8")
        _run(folder, "javac", "-encoding", "UTF-8", "-cp", class_path, "-d", ".", *sources)

    return os.pathsep.join((str(_made(repr((sources, class_path)), build)), class_path))


def _made(recipe: str, make: Callable[[Path], None]) -> Path:
    """Several test processes may want the same thing at once."""
    folder = _CACHE / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            make(folder)
            (folder / "done").touch()
    return folder


def _run(folder: Path, *command: str) -> None:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
