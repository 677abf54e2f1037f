"""The blocking client."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any

import httpx
from httpx_sse import EventSource
from typing_extensions import Self, Unpack

from . import _routes, models, params
from ._connection import NO_PROXY, Call, Folder, find
from ._errors import WeftError, read_problem
from ._event import Evidence
from ._pages import Pages
from ._publish import RETRY_FOR_S, Publication, Publishable, PublishResult, Rejection
from ._publisher import MAX_BYTES, Publisher
from ._watch import IDLE_TIMEOUT_S, Change, Subscription, Topic
from ._wire import M, decode, parse


class Client:
    """A Weft server. It is safe to share between threads, and does not connect until it is used.

    It is found by `url` and `token`, or by the `data` folder of a running `weft up`, which has the owner's token.
    What is not given comes from WEFT_URL, WEFT_TOKEN and WEFT_DATA, and then the default folder.

    A request fails after `timeout` seconds of silence. A read that fails for a passing reason is tried again for
    `retry_for` seconds. Give `http` for a proxy or private certificates; closing it is then up to you.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        data: Folder | None = None,
        timeout: float = 60,
        retry_for: float = 5,
        http: httpx.Client | None = None,
    ) -> None:
        self._connection = find(url, token, data)
        self._timeout = timeout
        self._retry_for = retry_for
        self._owns_http = http is None
        self._http = http or httpx.Client(mounts=NO_PROXY)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connections."""
        if self._owns_http:
            self._http.close()

    def household(self, name: str) -> Household:
        """Addresses a household, which need not exist yet: the owner's first event creates it."""
        return Household(self, name)

    def households(self) -> list[str]:
        """Lists the households that the token can see."""
        return [item["household"] for item in self.request("GET", "/v1/households")["items"]]

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Any:
        """Calls any path, such as /v1/tokens, and returns the reply's JSON, or its bytes if it is not JSON.

        The body is sent as JSON, unless it is bytes. Any method but GET is tried again only after a 429.
        """
        return decode(self._send(_routes.general(method, path, params, body, timeout)))

    def _open(self, call: Call, *, stream: bool = False) -> httpx.Response:
        with self._connection.reaching():
            response = self._http.send(self._connection.request(self._http, call, self._timeout), stream=stream)
            if not response.is_success:
                response.read()
                raise read_problem(response)
            return response

    def _send(self, call: Call) -> httpx.Response:
        backoff = call.backoff(self._retry_for)
        while True:
            try:
                return self._open(call)
            except WeftError as error:
                time.sleep(backoff.delay_after(error))


class Household:
    """One household's events and memory.

    A time may be a datetime, a date or the server's text. A naive datetime is in this machine's zone. Lists are
    iterators, which fetch pages as they are needed.
    """

    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.name = name
        self._path = _routes.household_path(name)

    def publish(self, events: Publishable | Iterable[Publishable], *, retry_for: float = RETRY_FOR_S) -> PublishResult:
        """Sends one event or any number, in batches and in order, and returns once they are on the server's disk.

        Each batch is tried again for `retry_for` seconds while the server is away or overloaded. A refused event is
        not an error: it is logged and is in the result, and the others are kept. After an error, it is safe to send
        the same events again.
        """
        publication = Publication(self._path + "events", events, retry_for)
        for call in publication.calls():
            try:
                publication.answered(self.client._send(call))
            except WeftError as error:
                publication.failed(error)
        return publication.finish()

    def publisher(
        self, *, max_bytes: int = MAX_BYTES, on_reject: Callable[[Rejection], object] | None = None
    ) -> Publisher:
        """Starts a publisher, which takes events one at a time and works while the server is away.

        It holds up to `max_bytes` of unsent events. One that the server refuses is logged, given to `on_reject` on the
        publisher's thread, and dropped.
        """
        return Publisher(lambda events: self.publish(events, retry_for=0), max_bytes, on_reject)

    def watch(
        self,
        *topics: Topic,
        after: str | None = None,
        person: str | None = None,
        viewer: str | None = None,
        idle_timeout: float = IDLE_TIMEOUT_S,
    ) -> Generator[Change, None, None]:
        """Yields each change on the topics, by default all of them, for as long as the caller reads.

        `after` is a change's `cursor`, or "start" for all of memory first. Without it there is only what happens after
        the first stream.current. When the connection fails, or is silent for `idle_timeout` seconds, it connects again
        and catches up. That may repeat changes and skip intermediate forms, but never the last form of anything.
        It raises a `Problem` that would only be repeated, such as a revoked token.
        """
        subscription = Subscription(self._path + "stream", topics, after, person, viewer, idle_timeout)
        while True:
            try:
                response = self.client._open(subscription.call(), stream=True)
                with self.client._connection.reaching(), closing(response):
                    yield from filter(None, map(subscription.read, EventSource(response).iter_sse()))
                delay = subscription.delay_after(None)
            except WeftError as error:
                delay = subscription.delay_after(error)
            time.sleep(delay)

    def recall(self, query: str, **options: Unpack[params.RecallParams]) -> models.IndexReply:
        """Finds the evidence that bears on a question, a context for a prompt, and any answer that Weft computes."""
        return self._read(models.IndexReply, _routes.post_read(self._path + "recall", {**options, "query": query}))

    def query(self, **query: Unpack[params.QueryParams]) -> models.QueryResult:
        """Computes a count, total, extreme or list from all of memory."""
        return self._read(models.QueryResult, _routes.post_read(self._path + "query", query))

    def now(self, **filters: Unpack[params.NowParams]) -> models.Now:
        """Says where each person and car is, what they are doing, and what is next."""
        return self._read(models.Now, _routes.get(self._path + "now", filters))

    def alerts(self, **filters: Unpack[params.AlertsParams]) -> list[models.Alert]:
        """Lists the alerts in force, the most urgent first."""
        return self._read(models.Alerts, _routes.get(self._path + "alerts", filters)).items

    def states(self, **filters: Unpack[params.StatesParams]) -> Iterator[models.State]:
        """Lists the latest state of each sensor, car signal and metric, or their history."""
        return self._list("states", models.State, filters)

    def evidence(self, **filters: Unpack[params.EvidenceParams]) -> Iterator[Evidence]:
        """Lists events as they were published, in time order."""
        return self._list("evidence", Evidence, filters)

    def scenes(self, **filters: Unpack[params.ScenesParams]) -> Iterator[models.Scene]:
        """Lists scenes in time order."""
        return self._list("scenes", models.Scene, filters)

    def episodes(self, **filters: Unpack[params.EpisodesParams]) -> Iterator[models.Episode]:
        """Lists episodes in time order."""
        return self._list("episodes", models.Episode, filters)

    def days(self, **filters: Unpack[params.DaysParams]) -> Iterator[models.Day]:
        """Lists the summaries of days, in time order."""
        return self._list("days", models.Day, filters)

    def facts(self, **filters: Unpack[params.FactsParams]) -> Iterator[models.Fact]:
        """Lists facts in time order."""
        return self._list("facts", models.Fact, filters)

    def entities(self, **filters: Unpack[params.EntitiesParams]) -> Iterator[models.Entity]:
        """Lists what facts are about."""
        return self._list("entities", models.Entity, filters)

    def places(self, **filters: Unpack[params.PlacesParams]) -> Iterator[models.KnownPlace]:
        """Lists places, the most visited first."""
        return self._list("places", models.KnownPlace, filters)

    def sync(self) -> None:
        """Returns once every service, the vector index too, has applied all that was accepted."""
        self.client._send(_routes.post_read(self._path + "sync", {}))

    def request(
        self,
        method: str,
        route: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Any:
        """Is `Client.request` for a route under the household, such as "feedback"."""
        return self.client.request(method, self._path + route, body, params=params, timeout=timeout)

    def _read(self, model: type[M], call: Call) -> M:
        return parse(model, self.client._send(call).content)

    def _list(self, route: str, model: type[M], filters: Mapping[str, Any]) -> Iterator[M]:
        pages = Pages(self._path + route, model, filters)
        while pages.more:
            yield from pages.read(self.client._send(pages.call()))
