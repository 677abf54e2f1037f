"""The asyncio client. Each method does what the blocking client's of the same name does."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from contextlib import aclosing
from typing import Any

import httpx
from httpx_sse import EventSource
from typing_extensions import Self, Unpack

from . import _routes, models, params
from ._connection import NO_PROXY, Call, Folder, find
from ._errors import WeftError, read_problem
from ._event import Evidence
from ._pages import Pages
from ._publish import RETRY_FOR_S, Publication, Publishable, PublishResult
from ._watch import IDLE_TIMEOUT_S, Change, Subscription, Topic
from ._wire import M, decode, parse


class AsyncClient:
    """`Client` for asyncio."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        data: Folder | None = None,
        timeout: float = 60,
        retry_for: float = 5,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        self._connection = find(url, token, data)
        self._timeout = timeout
        self._retry_for = retry_for
        self._owns_http = http is None
        self._http = http or httpx.AsyncClient(mounts=NO_PROXY)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    def household(self, name: str) -> AsyncHousehold:
        return AsyncHousehold(self, name)

    async def households(self) -> list[str]:
        return [item["household"] for item in (await self.request("GET", "/v1/households"))["items"]]

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Any:
        return decode(await self._send(_routes.general(method, path, params, body, timeout)))

    async def _open(self, call: Call, *, stream: bool = False) -> httpx.Response:
        with self._connection.reaching():
            response = await self._http.send(self._connection.request(self._http, call, self._timeout), stream=stream)
            if not response.is_success:
                await response.aread()
                raise read_problem(response)
            return response

    async def _send(self, call: Call) -> httpx.Response:
        backoff = call.backoff(self._retry_for)
        while True:
            try:
                return await self._open(call)
            except WeftError as error:
                await asyncio.sleep(backoff.delay_after(error))


class AsyncHousehold:
    """`Household` for asyncio. Lists and `watch` are read with `async for`."""

    def __init__(self, client: AsyncClient, name: str) -> None:
        self.client = client
        self.name = name
        self._path = _routes.household_path(name)

    async def publish(
        self, events: Publishable | Iterable[Publishable], *, retry_for: float = RETRY_FOR_S
    ) -> PublishResult:
        publication = Publication(self._path + "events", events, retry_for)
        for call in publication.calls():
            try:
                publication.answered(await self.client._send(call))
            except WeftError as error:
                publication.failed(error)
        return publication.finish()

    async def watch(
        self,
        *topics: Topic,
        after: str | None = None,
        person: str | None = None,
        viewer: str | None = None,
        idle_timeout: float = IDLE_TIMEOUT_S,
    ) -> AsyncGenerator[Change, None]:
        subscription = Subscription(self._path + "stream", topics, after, person, viewer, idle_timeout)
        while True:
            try:
                response = await self.client._open(subscription.call(), stream=True)
                with self.client._connection.reaching():
                    async with aclosing(response), aclosing(EventSource(response).aiter_sse()) as messages:
                        async for message in messages:
                            change = subscription.read(message)
                            if change:
                                yield change
                delay = subscription.delay_after(None)
            except WeftError as error:
                delay = subscription.delay_after(error)
            await asyncio.sleep(delay)

    async def recall(self, query: str, **options: Unpack[params.RecallParams]) -> models.IndexReply:
        call = _routes.post_read(self._path + "recall", {**options, "query": query})
        return await self._read(models.IndexReply, call)

    async def query(self, **query: Unpack[params.QueryParams]) -> models.QueryResult:
        return await self._read(models.QueryResult, _routes.post_read(self._path + "query", query))

    async def now(self, **filters: Unpack[params.NowParams]) -> models.Now:
        return await self._read(models.Now, _routes.get(self._path + "now", filters))

    async def alerts(self, **filters: Unpack[params.AlertsParams]) -> list[models.Alert]:
        return (await self._read(models.Alerts, _routes.get(self._path + "alerts", filters))).items

    def states(self, **filters: Unpack[params.StatesParams]) -> AsyncIterator[models.State]:
        return self._list("states", models.State, filters)

    def evidence(self, **filters: Unpack[params.EvidenceParams]) -> AsyncIterator[Evidence]:
        return self._list("evidence", Evidence, filters)

    def scenes(self, **filters: Unpack[params.ScenesParams]) -> AsyncIterator[models.Scene]:
        return self._list("scenes", models.Scene, filters)

    def episodes(self, **filters: Unpack[params.EpisodesParams]) -> AsyncIterator[models.Episode]:
        return self._list("episodes", models.Episode, filters)

    def days(self, **filters: Unpack[params.DaysParams]) -> AsyncIterator[models.Day]:
        return self._list("days", models.Day, filters)

    def facts(self, **filters: Unpack[params.FactsParams]) -> AsyncIterator[models.Fact]:
        return self._list("facts", models.Fact, filters)

    def entities(self, **filters: Unpack[params.EntitiesParams]) -> AsyncIterator[models.Entity]:
        return self._list("entities", models.Entity, filters)

    def places(self, **filters: Unpack[params.PlacesParams]) -> AsyncIterator[models.KnownPlace]:
        return self._list("places", models.KnownPlace, filters)

    async def sync(self) -> None:
        await self.client._send(_routes.post_read(self._path + "sync", {}))

    async def request(
        self,
        method: str,
        route: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> Any:
        return await self.client.request(method, self._path + route, body, params=params, timeout=timeout)

    async def _read(self, model: type[M], call: Call) -> M:
        return parse(model, (await self.client._send(call)).content)

    async def _list(self, route: str, model: type[M], filters: Mapping[str, Any]) -> AsyncIterator[M]:
        pages = Pages(self._path + route, model, filters)
        while pages.more:
            for item in pages.read(await self.client._send(pages.call())):
                yield item
