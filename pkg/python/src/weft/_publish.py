"""Cutting events into batches, and accounting for each."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import httpx
from typing_extensions import Self

from ._base import Payload
from ._connection import Call
from ._errors import Problem, Rejected, WeftError
from ._event import Event
from ._retry import log
from ._wire import encode, parse
from .models import IngestResult

# The size of one request: well within the server's limits, and quick on a slow uplink.
BATCH_EVENTS = 1000
BATCH_BYTES = 1 << 20

RETRY_FOR_S = 120.0

Publishable = Event | Mapping[str, Any]


@dataclass(frozen=True)
class Rejection:
    """Why one event was refused. `index` counts from the start of what was given to `publish`."""

    index: int
    field: str
    reason: str
    event: Publishable

    def __str__(self) -> str:
        return ": ".join(filter(None, [f"event {self.index}", self.field, self.reason]))


@dataclass
class PublishResult:
    """What became of some events."""

    accepted: int = 0
    """How many are on the server's disk, counting repeats."""
    repeats: int = 0
    """How many of those it already had."""
    conflicts: list[int] = field(default_factory=list)
    """The indexes of repeats whose content differs from the first copy, which stands."""
    rejected: list[Rejection] = field(default_factory=list)
    position: str | None = None
    """A place in the log at or after every accepted event."""

    def raise_if_rejected(self) -> Self:
        """Raises `Rejected` if any event was refused."""
        if self.rejected:
            raise Rejected(self.rejected)
        return self


class _Entry(NamedTuple):
    number: int
    event: Publishable
    json: bytes


class Publication:
    """One call of `publish`. The caller sends each of `calls`, and reports its outcome before taking the next."""

    def __init__(self, path: str, events: Publishable | Iterable[Publishable], retry_for: float) -> None:
        if isinstance(events, str | bytes | Payload):
            raise TypeError(f"publish takes a weft.Event, a dictionary or many of them, not a {type(events).__name__}")
        self._path = path
        self._retry_for = retry_for
        self._input = enumerate([events] if isinstance(events, Event | Mapping) else events)
        self._batches: list[list[_Entry]] = []  # Not yet answered. The first is the one being sent.
        self._result = PublishResult()

    def calls(self) -> Iterator[Call]:
        headers = {"Content-Type": "application/cloudevents-batch+json"}
        while self._batches or self._take_batch():
            content = b"[" + b",".join(entry.json for entry in self._batches[0]) + b"]"
            yield Call("POST", self._path, content=content, headers=headers, retry_for=self._retry_for)

    def _take_batch(self) -> bool:
        batch: list[_Entry] = []
        size = 0
        for number, event in self._input:
            try:
                batch.append(_Entry(number, event, encode(event)))
            except (TypeError, ValueError, RecursionError) as error:
                self._result.rejected.append(Rejection(number, "", str(error), event))
                continue
            size += len(batch[-1].json)
            if len(batch) == BATCH_EVENTS or size >= BATCH_BYTES:
                break
        self._batches = [batch] if batch else []
        return bool(batch)

    def answered(self, response: httpx.Response) -> None:
        self._account(parse(IngestResult, response.content))

    def failed(self, error: WeftError) -> None:
        """Raises the error, unless it concerns only the batch's size or its events."""
        batch = self._batches[0]
        status, document = (error.status, error.document) if isinstance(error, Problem) else (0, {})
        if status == 422 and "rejected" in document:
            self._account(IngestResult(accepted=0, repeats=0, rejected=document["rejected"]))
        elif status == 413 and len(batch) > 1:
            # A proxy may allow less than Weft does.
            half = len(batch) // 2
            self._batches[:1] = [batch[:half], batch[half:]]
        elif status == 413:
            self._result.rejected.append(Rejection(batch[0].number, "", str(error), batch[0].event))
            del self._batches[0]
        else:
            error.unsent = [entry.event for batch in self._batches for entry in batch]
            self.finish()
            raise error

    def _account(self, reply: IngestResult) -> None:
        batch = self._batches[0]
        answered = reply.accepted + len(reply.rejected)
        if answered != len(batch):
            raise WeftError(f"the reply accounts for {answered} of {len(batch)} events")
        result = self._result
        result.accepted += reply.accepted
        result.repeats += reply.repeats
        result.conflicts += [batch[index].number for index in reply.conflicts]
        result.position = max(result.position or "", reply.position or "") or None
        for refusal in reply.rejected:
            entry = batch[refusal.index]
            result.rejected.append(Rejection(entry.number, refusal.field, refusal.reason, entry.event))
        del self._batches[0]

    def finish(self) -> PublishResult:
        rejected = self._result.rejected
        rejected.sort(key=lambda rejection: rejection.index)
        if rejected:
            log.warning("%s", Rejected(rejected))
        return self._result
