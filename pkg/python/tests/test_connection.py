import socket

import pytest

import weft


def role(*args, **options):
    with weft.Client(*args, **options) as client:
        return client.request("GET", "/v1/token")["role"]


def test_the_environment_names_a_folder_or_a_url(server, monkeypatch):
    monkeypatch.setenv("WEFT_DATA", str(server.folder))
    assert role() == "owner"

    monkeypatch.setenv("WEFT_URL", server.url + "/")
    with pytest.raises(ValueError, match="needs a token"):
        role()  # The folder's token must not go to another address.
    assert role(data=server.folder) == "owner"

    monkeypatch.setenv("WEFT_TOKEN", server.token + "\n")
    assert role() == "owner"
    with pytest.raises(weft.Problem, match="401 Unauthorized"):
        role(token="wrong")


def test_what_is_wrong_is_named(server, tmp_path):
    with pytest.raises(weft.WeftError, match=f"no server is running on {tmp_path}/weft"):
        role()
    with pytest.raises(ValueError, match="must start with http"):
        role("127.0.0.1:8470", "token")
    with pytest.raises(ValueError, match="Invalid port"):
        role("http://127.0.0.1:x", "token")
    with pytest.raises(ValueError, match="no user or password"):
        role(server.url.replace("//", "//ana:secret@"), server.token)
    with pytest.raises(ValueError, match="printable ASCII"):
        role(server.url, "two\nlines")
    with weft.Client(server.url, server.token) as client:
        with pytest.raises(ValueError, match="is not a handle"):
            client.household("home/../other")
        with pytest.raises(ValueError, match="must start with /"):
            client.request("GET", "v1/token")


@pytest.fixture
def silent_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_a_server_that_does_not_answer(silent_url):
    with pytest.raises(weft.Unreachable, match=f"cannot reach Weft at {silent_url}: timed out"):
        role(silent_url, "token", timeout=0.05, retry_for=0)


def test_loopback_goes_past_a_proxy(server, silent_url, monkeypatch):
    monkeypatch.setenv("http_proxy", silent_url)
    monkeypatch.setenv("no_proxy", "")
    assert role(server.url, server.token, timeout=10) == "owner"
