import pytest

from tests.clients.scene import Server


@pytest.fixture
def server(fleet):
    return Server(fleet, "QM1")
