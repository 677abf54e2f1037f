"""Python's values as a request carries them, and replies as Python's values."""

import json
from collections.abc import Mapping, Set
from datetime import date, datetime
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from ._base import with_offset
from ._errors import WeftError

M = TypeVar("M", bound=BaseModel)


def _plain(value: object) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True)
    if isinstance(value, datetime):
        return with_offset(value).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


def encode(value: object) -> bytes:
    """Writes strict JSON, or raises ValueError or TypeError."""
    return json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode()


def keywords(given: Mapping[str, Any]) -> dict[str, Any]:
    """Gives keyword arguments the server's names, such as from for from_, and leaves out those that are None."""
    named = {}
    for key, value in given.items():
        plain = _plain(value) if isinstance(value, BaseModel | date | Set) else value
        if plain is not None:
            named[key.removesuffix("_")] = keywords(plain) if isinstance(plain, Mapping) else plain
    return named


def parse(model: type[M], text: str | bytes) -> M:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the reply"
        raise WeftError(f"the server did not answer as Weft does: {where}: {first['msg']}") from error


def decode(response: httpx.Response) -> Any:
    """Returns a reply's JSON, or its bytes if it is something else."""
    is_json = response.headers.get("Content-Type", "").partition(";")[0] == "application/json"
    return response.json() if is_json else response.content
