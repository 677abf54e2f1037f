"""Publishing in the background."""

import itertools
import json
import math
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from typing_extensions import Self

from ._errors import FullError, WeftError
from ._publish import BATCH_EVENTS, RETRY_FOR_S, Publishable, PublishResult, Rejection
from ._retry import Backoff, log
from ._wire import encode

MAX_BYTES = 64 << 20


class _Queued(NamedTuple):
    event: dict[str, Any]
    size: int


class Publisher:
    """Sends events from a thread of its own, in order, and retries for as long as it is open.

    A lone event goes at once, and those that arrive meanwhile form the next batch. It is safe to share between threads.
    Unsent events are only in memory, so close it before the program ends.
    """

    def __init__(
        self,
        send: Callable[[list[dict[str, Any]]], PublishResult],
        max_bytes: int,
        on_reject: Callable[[Rejection], object] | None,
    ) -> None:
        self._send = send
        self._max_bytes = max_bytes
        self._on_reject = on_reject
        self._changed = threading.Condition()  # It guards the rest.
        self._queue: deque[_Queued] = deque()
        self._pending_bytes = 0
        self._answered = 0
        self._failure: WeftError | None = None  # Why the last attempt failed.
        self._closed = False
        threading.Thread(target=self._run, name="weft-publisher", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pending_bytes(self) -> int:
        """How many bytes of events the server has not yet answered for."""
        return self._pending_bytes

    def publish(self, event: Publishable) -> None:
        """Queues a copy of the event, without waiting. It raises `FullError` rather than drop an older one."""
        text = encode(event)
        with self._changed:
            if self._closed:
                raise WeftError("the publisher is closed")
            if self._pending_bytes + len(text) > self._max_bytes:
                raise FullError(f"the event does not fit in the publisher's {self._max_bytes} bytes") from self._failure
            self._queue.append(_Queued(json.loads(text), len(text)))
            self._pending_bytes += len(text)
            self._changed.notify_all()

    def flush(self, timeout: float | None = RETRY_FOR_S) -> None:
        """Waits until the server has answered for every event queued so far.

        It raises after `timeout` seconds, or as soon as the server refuses the requests themselves, as for a wrong
        token. The events then stay queued, and are in the error's `unsent`.
        """
        with self._changed:
            wanted = self._answered + len(self._queue)
            self._changed.wait_for(lambda: self._answered >= wanted or self._refused(), timeout)
            if self._answered < wanted:
                error = WeftError(f"{len(self._queue)} events are not sent: {self._failure or 'timed out'}")
                error.unsent = [queued.event for queued in self._queue]
                raise error from self._failure

    def close(self, timeout: float | None = RETRY_FOR_S) -> None:
        """Takes no more events, flushes, and stops."""
        with self._changed:
            self._closed = True
            try:
                self.flush(timeout)
            finally:
                self._queue.clear()
                self._changed.notify_all()

    def _refused(self) -> bool:
        return self._failure is not None and not self._failure.temporary

    def _run(self) -> None:
        backoff = Backoff(math.inf)
        for batch in iter(self._next_batch, []):
            try:
                result = self._send([queued.event for queued in batch])
            except Exception as error:
                self._pause(error if isinstance(error, WeftError) else WeftError(repr(error)), backoff)
                continue
            backoff = Backoff(math.inf)
            self._report(result.rejected)
            self._drop(batch)

    def _next_batch(self) -> list[_Queued]:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed)
            return list(itertools.islice(self._queue, BATCH_EVENTS))

    def _pause(self, failure: WeftError, backoff: Backoff) -> None:
        # Even a refused token is tried again: dropping the events would lose them.
        delay = backoff.next_delay(failure)
        log.warning("%s; trying again in %.1f s", failure, delay)
        with self._changed:
            self._failure = failure
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._queue, delay)

    def _report(self, rejected: list[Rejection]) -> None:
        for rejection in rejected:
            try:
                if self._on_reject:
                    self._on_reject(rejection)
            except Exception:
                log.exception("on_reject failed")

    def _drop(self, batch: list[_Queued]) -> None:
        with self._changed:
            # A close that gave up has emptied the queue.
            for _ in range(min(len(batch), len(self._queue))):
                self._queue.popleft()
            self._pending_bytes -= sum(queued.size for queued in batch)
            self._answered += len(batch)
            self._failure = None
            self._changed.notify_all()
