"""Publish events to Weft, and read and watch its memory.

`Client` blocks, and `AsyncClient` is for asyncio. `weft.events` has the data of each type of event, and `weft.models`
what the server replies with.
"""

from . import events, models, params
from ._async_client import AsyncClient, AsyncHousehold
from ._base import Payload
from ._client import Client, Household
from ._errors import FullError, Problem, Rejected, Unreachable, WeftError
from ._event import Event, Evidence
from ._publish import PublishResult, Rejection
from ._publisher import Publisher
from ._watch import Change, Topic

__all__ = [
    "AsyncClient",
    "AsyncHousehold",
    "Change",
    "Client",
    "Event",
    "Evidence",
    "FullError",
    "Household",
    "Payload",
    "Problem",
    "PublishResult",
    "Publisher",
    "Rejected",
    "Rejection",
    "Topic",
    "Unreachable",
    "WeftError",
    "events",
    "models",
    "params",
]
