"""Reading a list a page at a time."""

from collections.abc import Mapping
from typing import Any, Generic

import httpx

from ._base import Model
from ._connection import Call
from ._wire import M, keywords, parse

PAGE_ITEMS = 1000


class _Page(Model, Generic[M]):
    items: list[M]
    next: str | None = None


class Pages(Generic[M]):
    """Where the reading of one list has come to. Its `limit` is the most items in all."""

    def __init__(self, path: str, model: type[M], params: Mapping[str, Any]) -> None:
        self._path = path
        self._page = _Page[model]  # type: ignore[valid-type]
        self._params = keywords(params)
        self._left: int | None = self._params.pop("limit", None)
        self.more = self._left != 0

    def call(self) -> Call:
        size = PAGE_ITEMS if self._left is None else min(PAGE_ITEMS, self._left)
        return Call("GET", self._path, {**self._params, "limit": size})

    def read(self, response: httpx.Response) -> list[M]:
        page = parse(self._page, response.content)
        if self._left is not None:
            self._left -= len(page.items)
        self._params["cursor"] = page.next
        self.more = bool(page.next) and self._left != 0
        return page.items
