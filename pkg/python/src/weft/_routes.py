"""The requests that the blocking client and the asyncio one share."""

import re
from collections.abc import Mapping
from typing import Any

from ._connection import Call
from ._wire import encode, keywords

_JSON = {"Content-Type": "application/json"}


def household_path(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name):
        raise ValueError(f"the household {name!r} is not a handle: use up to 64 lower-case letters, digits, - and _")
    return f"/v1/households/{name}/"


def get(path: str, params: Mapping[str, Any]) -> Call:
    return Call("GET", path, keywords(params))


def post_read(path: str, fields: Mapping[str, Any]) -> Call:
    """A POST that changes nothing, and so can be repeated."""
    return Call("POST", path, content=encode(keywords(fields)), headers=_JSON)


def general(method: str, path: str, params: Mapping[str, Any] | None, body: Any, timeout: float | None) -> Call:
    method = method.upper()
    raw = body is None or isinstance(body, bytes)
    content, headers = (body, {}) if raw else (encode(body), _JSON)
    return Call(method, path, keywords(params or {}), content, headers, repeatable=method == "GET", timeout=timeout)
