"""One JMS program, against qmgr with IBM's client and against Artemis with its own."""

import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools import maven
from tools.demo import free_ports

_LIBRARIES = (
    "com.ibm.mq:com.ibm.mq.jakarta.client:10.0.1.0",
    "org.apache.artemis:artemis-jakarta-client:2.57.0",
    "org.apache.artemis:artemis-jakarta-server:2.57.0",
    "org.apache.artemis:artemis-stomp-protocol:2.57.0",
)
_WARM_UP_ROUNDS = 3
_PATIENCE_SECONDS = 300


def java() -> list[str]:
    """The command that runs a class of `java/`."""
    sources = {path.name: path.read_text() for path in Path(__file__).parent.glob("java/*.java")}
    return ["java", "-cp", maven.compiled(sources, maven.libraries(*_LIBRARIES))]


def rates(folder: Path, rounds: int) -> dict[str, dict[str, list[float]]]:
    """Messages a second in each round, by workload and then by server."""
    runmqserver = str(Path(sys.executable).with_name("runmqserver"))
    servers = {
        "qmgr": (
            [runmqserver, "--dev", "--web-port", str(*free_ports(["web"]).values()), "--port"],
            "DEV.ADMIN.SVRCONN",
        ),
        "Artemis": ([*java(), "Artemis"], "ready"),
    }
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name, port in free_ports(servers).items():
        command, ready = servers[name]
        client = [*java(), "Rates", name, str(port), str(_WARM_UP_ROUNDS + rounds)]
        with _serving([*command, str(port)], ready, folder):
            result = subprocess.run(
                client,
                cwd=folder,
                capture_output=True,
                text=True,
                timeout=_PATIENCE_SECONDS,
                check=False,
            )
        if result.returncode:
            raise RuntimeError(f"the client of {name} failed:\n{result.stderr}")
        for line in result.stdout.splitlines():
            title, rate = line.split("\t")
            found[title][name].append(float(rate))
    return {
        title: {name: each[_WARM_UP_ROUNDS:] for name, each in by_server.items()}
        for title, by_server in found.items()
    }


@contextmanager
def _serving(command: list[str], ready: str, folder: Path) -> Iterator[None]:
    """Run a server, which is up once it has printed a line that holds `ready`."""
    log = folder / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "MQ_APP_PASSWORD": ""},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as server,
    ):
        try:
            if not any(ready in line for line in server.stdout or ()):
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            yield
        finally:
            server.kill()
