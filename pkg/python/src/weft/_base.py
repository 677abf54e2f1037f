"""What the generated types are built on."""

from datetime import date, datetime
from typing import Annotated, Any, ClassVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    SerializerFunctionWrapHandler,
    model_serializer,
)


def with_offset(moment: datetime) -> datetime:
    """Reads a naive time as this machine's, as the standard library does."""
    return moment.astimezone() if moment.utcoffset() is None else moment


def _time_or_date(value: object) -> object:
    # Left to pydantic, a date's text would become a midnight.
    if isinstance(value, str) and len(value) == len("2026-07-10"):
        return date.fromisoformat(value)
    return value


Time = Annotated[datetime, AfterValidator(with_offset)]
TimeOrDate = Annotated[Time | date, BeforeValidator(_time_or_date)]
When = datetime | date | str


class Model(BaseModel):
    """A JSON object. Fields that are newer than this package are kept, as attributes and in `model_extra`."""

    model_config = ConfigDict(
        extra="allow",
        validate_by_name=True,
        serialize_by_alias=True,
        ser_json_inf_nan="constants",  # The default is null, which Weft would store as "unavailable".
        protected_namespaces=(),
        defer_build=True,  # A program uses few of the types, so this shortens its start.
    )


class Data(Model):
    """An event or a part of one. Weft refuses null for an optional field, so None leaves the field out."""

    @model_serializer(mode="wrap")
    def _without_none(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        optional = {field.serialization_alias or name for name, field in fields.items() if not field.is_required()}
        return {key: value for key, value in serialize(self).items() if value is not None or key not in optional}


class Payload(Data):
    """The data of one type of event. Subclass it for a type of your own, and set `event_type`."""

    event_type: ClassVar[str]
