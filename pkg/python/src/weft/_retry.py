"""When to try again."""

import logging
import random
import time

from ._errors import Problem, WeftError

log = logging.getLogger("weft")

FIRST_DELAY_S = 0.1
MAX_DELAY_S = 30.0


class Backoff:
    """The growing, jittered delays between attempts at one request, for `retry_for` seconds after it first fails."""

    def __init__(self, retry_for: float, *, repeatable: bool = True) -> None:
        self._retry_for = retry_for
        self._repeatable = repeatable
        self._deadline: float | None = None
        self._delay = FIRST_DELAY_S

    def next_delay(self, error: WeftError) -> float:
        delay = self._delay * random.uniform(0.5, 1)
        self._delay = min(2 * self._delay, MAX_DELAY_S)
        return max(delay, error.retry_after or 0) if isinstance(error, Problem) else delay

    def delay_after(self, error: WeftError) -> float:
        """Returns the seconds to wait, or raises the error if there is to be no other attempt."""
        # After any failure but the rate limit, the server may already have acted on the request.
        safe = self._repeatable or (isinstance(error, Problem) and error.status == 429)
        delay = self.next_delay(error)
        if self._deadline is None:
            self._deadline = time.monotonic() + self._retry_for
        if not (error.temporary and safe) or time.monotonic() + delay > self._deadline:
            raise error
        log.warning("%s; trying again in %.1f s", error, delay)
        return delay
