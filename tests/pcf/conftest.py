import pytest

from tests.pcf.console import Console


@pytest.fixture
def console(simulation):
    yield Console(simulation)
    assert not [line for line in simulation.log if "Traceback" in line]
