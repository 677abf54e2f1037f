import itertools

import pytest

import weft
from peers import Relay, Server

_households = itertools.count()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("weft") / "data")
    server.start()
    yield server
    server.kill()


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    """Keeps the tests from a Weft that the developer runs."""
    for name in ["WEFT_URL", "WEFT_TOKEN", "WEFT_DATA"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


@pytest.fixture
def home(server):
    """A new household, with the owner's token."""
    with weft.Client(data=server.folder) as client:
        yield client.household(f"home-{next(_households)}")


@pytest.fixture
def relay(server):
    relay = Relay(server)
    yield relay
    relay.close()


@pytest.fixture
def relayed(server, relay, home):
    """The same household as `home`, reached through the relay."""
    with weft.Client(relay.url, server.token) as client:
        yield client.household(home.name)
