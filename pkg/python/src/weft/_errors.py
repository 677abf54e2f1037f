"""What can go wrong."""

from __future__ import annotations

import http.client
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import httpx

if TYPE_CHECKING:
    from ._publish import Publishable, Rejection

_EXCERPT_CHARACTERS = 200


class WeftError(Exception):
    """The base of this package's errors."""

    unsent: Sequence[Publishable] = ()
    """After publishing: the events that were taken, and that the server has not answered for."""

    @property
    def temporary(self) -> bool:
        """Whether the same request may succeed later."""
        return False


class Unreachable(WeftError):
    """The connection failed, or the reply did not come in time."""

    @property
    def temporary(self) -> bool:
        return True


class Problem(WeftError):
    """The server refused a request, or failed it. `document` is its whole RFC 9457 problem document."""

    def __init__(self, status: int, document: dict[str, Any], retry_after: float | None = None) -> None:
        super().__init__(status, document, retry_after)
        self.status = status
        self.document = document
        self.retry_after = retry_after
        """The seconds that the server asked the caller to wait, if it did."""
        self.detail: str = document.get("detail", "")
        self.reference: str | None = document.get("reference")
        """What to look for in the server's log, after an internal error."""

    def __str__(self) -> str:
        status = f"{self.status} {http.client.responses.get(self.status, '')}".strip()
        return f"{self.detail} ({status})" if self.detail else status

    @property
    def temporary(self) -> bool:
        return self.status in (408, 429) or (self.status >= 500 and self.status != 501)


class Rejected(WeftError):
    """Some events were refused. The others are stored."""

    def __init__(self, rejected: Sequence[Rejection]) -> None:
        super().__init__(rejected)
        self.rejected = rejected

    def __str__(self) -> str:
        more = len(self.rejected) - 1
        return f"Weft refused {self.rejected[0]}" + (f", and {more} more" if more else "")


class FullError(WeftError):
    """A publisher holds its `max_bytes` of unsent events, and did not take another."""


def read_problem(response: httpx.Response) -> Problem:
    try:
        document = response.json()
    except ValueError:
        document = None
    if not isinstance(document, dict):
        # A proxy answered. The start of its page usually says why.
        document = {"detail": " ".join(response.text[:_EXCERPT_CHARACTERS].split())}
    wait = response.headers.get("Retry-After", "")
    return Problem(response.status_code, document, float(wait) if wait.isdecimal() else None)
