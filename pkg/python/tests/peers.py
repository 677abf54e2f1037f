"""The real server, and a network before it that a test can break."""

import contextlib
import json
import os
import socket
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx

import weft

ROOT = Path(__file__).resolve().parents[3]


class Server:
    """A weft up. Its ports change at each start."""

    def __init__(self, folder):
        self.folder = folder

    def start(self):
        binary = os.environ.get("WEFT_TEST_BINARY", ROOT / "bin" / "weft")
        ready = self.folder / "connection.json"
        ready.unlink(missing_ok=True)
        command = [binary, "up", "--data", self.folder, "--random-ports", "--embedding-model=none"]
        self._process = subprocess.Popen(command)
        while not ready.exists():
            assert self._process.poll() is None, "weft up ended before it was ready"
            time.sleep(0.02)
        found = json.loads(ready.read_text())
        self.url, self.nats, self.token = found["http"], found["nats"], found["token"]

    def kill(self):
        self._process.kill()
        self._process.wait()


def new_token(home, role, **fields):
    """Returns the name and the secret of a token for the household."""
    name = f"{home.name}-{role}"
    made = home.client.request("POST", "/v1/tokens", {"name": name, "role": role, "household": home.name, **fields})
    return name, made["token"]


@contextlib.contextmanager
def intercepted(server, name, handle, **options):
    """Gives a household whose requests go to handle(request, forward), which may call forward to reach the server."""
    with httpx.HTTPTransport() as real:

        def forward(request):
            response = real.handle_request(request)
            response.read()
            return response

        with httpx.Client(transport=httpx.MockTransport(lambda request: handle(request, forward))) as http:
            yield weft.Client(server.url, server.token, http=http, **options).household(name)


class Relay:
    """Passes connections on to the server, at an address that outlasts its restarts."""

    def __init__(self, server):
        self._server = server
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._silenced = set()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def silence(self):
        """Makes the open connections lose everything, without closing them."""
        self._silenced.update(self._sockets)

    def cut(self):
        for each in self._sockets:
            _shut(each)

    def close(self):
        for each in [self._listener, *self._sockets]:
            _shut(each)
            each.close()

    def _accept(self):
        while True:
            try:
                near, _ = self._listener.accept()
            except OSError:
                return
            try:
                far = socket.create_connection(("127.0.0.1", urlsplit(self._server.url).port))
            except OSError:
                near.close()
                continue
            self._sockets += [near, far]
            for ends in [(near, far), (far, near)]:
                threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, target):
        with contextlib.suppress(OSError):
            for chunk in iter(lambda: source.recv(1 << 16), b""):
                if source not in self._silenced:
                    target.sendall(chunk)
        if source not in self._silenced:
            _shut(target)


def _shut(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
