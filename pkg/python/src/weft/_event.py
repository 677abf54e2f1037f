"""The envelope of an event."""

import base64
import uuid
from datetime import datetime
from typing import Any

from pydantic import Field, model_validator
from typing_extensions import Self

from . import events
from ._base import Data, Payload, Time

_PAYLOADS = {cls.event_type: cls for cls in Payload.__subclasses__() if cls.__module__ == events.__name__}


class Event(Data):
    """One observation.

    Its source and id identify it for ever, so sending the same object twice stores it once.
    """

    source: str
    """FAMILY/DEVICE, such as car/family-ev."""
    data: Any = None
    """One of `weft.events` or, with `type`, any JSON."""
    type: str = ""
    """By default, that of the data."""
    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    """Random by default. Derive it from the record if another run may publish that record too."""
    time: Time = Field(default_factory=lambda: datetime.now().astimezone())
    """When it was observed; by default now. Give the local offset."""
    person: str | None = None
    visibility: str | None = None
    """household, the default, or private, which feeds only the view of `person`."""
    item: str | None = None
    """Names a thing that is edited at its source. Its highest `revision` wins."""
    revision: int | None = None
    deleted: bool | None = None
    specversion: str = "1.0"

    @model_validator(mode="after")
    def _infer_type(self) -> Self:
        if not self.type and not isinstance(self.data, Payload):
            raise ValueError("give a type, or data from weft.events")
        self.type = self.type or self.data.event_type
        return self


class Evidence(Event):
    """An event that the server has stored. Its `data` is the JSON that was published."""

    position: str | None = None
    data_base64: str | None = None
    """The JSON, in place of `data`, if it was published so."""

    @property
    def payload(self) -> Payload | None:
        """The data as one of `weft.events`, or None for a deletion or if this package does not know its type."""
        cls = _PAYLOADS.get(self.type)
        if cls is None or self.deleted:
            return None
        if self.data_base64:
            return cls.model_validate_json(base64.b64decode(self.data_base64))
        return cls.model_validate(self.data)
