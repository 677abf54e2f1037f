"""Finding a server, and the requests that go to it."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

from ._errors import Unreachable, WeftError
from ._retry import Backoff

CONNECT_TIMEOUT_S = 10.0

# httpx would send even these, with the token, to the proxy that the environment names.
NO_PROXY = dict.fromkeys(["all://127.0.0.1", "all://localhost", "all://[::1]"])

Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Call:
    """One request, apart from the server that it goes to."""

    method: str
    path: str
    params: Mapping[str, Any] = field(default_factory=dict)
    content: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    repeatable: bool = True
    """Whether sending it twice does no harm."""
    retry_for: float | None = None
    """In place of the client's, as is `timeout`."""
    timeout: float | None = None

    def backoff(self, default_retry_for: float) -> Backoff:
        return Backoff(default_retry_for if self.retry_for is None else self.retry_for, repeatable=self.repeatable)


@dataclass(frozen=True)
class Connection:
    """A server's address and a token."""

    url: str
    token: str = field(repr=False)

    def __post_init__(self) -> None:
        try:
            url = httpx.URL(self.url)
        except httpx.InvalidURL as error:
            raise ValueError(f"the server's URL is not valid: {error}") from None
        if url.userinfo:
            raise ValueError("the server's URL must have no user or password, which would replace the token")
        if url.scheme not in ("http", "https") or not url.host:
            raise ValueError(f"the server's URL {self.url!r} must start with http:// or https:// and a host")
        if not re.fullmatch(r"[!-~]+", self.token):
            raise ValueError("the token must be printable ASCII, with no spaces")

    def request(self, http: httpx.Client | httpx.AsyncClient, call: Call, timeout: float) -> httpx.Request:
        if not call.path.startswith("/"):
            raise ValueError(f"the path {call.path!r} must start with /")
        timeout = call.timeout or timeout
        return http.build_request(
            call.method,
            self.url + call.path,
            params=call.params or None,
            content=call.content,
            headers={**call.headers, "Authorization": f"Bearer {self.token}"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT_S)),
        )

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Turns httpx's errors into this package's."""
        try:
            yield
        except httpx.RequestError as error:
            raise Unreachable(f"cannot reach Weft at {self.url}: {str(error) or type(error).__name__}") from error


def find(url: str | None, token: str | None, data: Folder | None) -> Connection:
    """Finds the server as the weft command does: by the arguments, the environment, and then the default folder."""
    token = token or os.environ.get("WEFT_TOKEN")
    if not url and not data:
        url = os.environ.get("WEFT_URL")
    if url and not token:
        raise ValueError("a URL needs a token, or WEFT_TOKEN")
    if not url or not token:
        shared = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
        url, owner = _read_folder(Path(data or os.environ.get("WEFT_DATA") or Path(shared, "weft")).expanduser())
        token = token or owner
    return Connection(url.rstrip("/"), token.strip())


def _read_folder(folder: Path) -> tuple[str, str]:
    path = folder / "connection.json"
    try:
        found = json.loads(path.read_bytes())
        return found["http"], found["token"]
    except FileNotFoundError:
        hint = "start one with weft up, or name another with WEFT_DATA, or WEFT_URL and WEFT_TOKEN"
        raise WeftError(f"no server is running on {folder}: {hint}") from None
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise WeftError(f"cannot read {path}: {error!r}") from error
