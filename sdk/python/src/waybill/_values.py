"""Python's values as JSON, and JSON as the types that a function has annotated."""

from __future__ import annotations

import contextlib
import dataclasses
import datetime
import enum
import json
import sys
import types
import typing
import uuid
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal

from waybill._errors import Duration

MAX_BYTES = 16 * 1024 * 1024

_PLAIN = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_LISTS = (list, set, frozenset, tuple, Sequence)
_AS_TEXT: dict[type, Callable[[str], Any]] = {
    # Before Python 3.11 it does not read the Z that other languages write.
    datetime.datetime: lambda text: datetime.datetime.fromisoformat(text.replace("Z", "+00:00")),
    datetime.date: datetime.date.fromisoformat,
    uuid.UUID: uuid.UUID,
    Decimal: Decimal,
}


def _as_json(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, (uuid.UUID, Decimal)):
        return str(value)
    if isinstance(value, (set, frozenset)):
        # A set's own order changes from one process to the next.
        return sorted(value, key=write)
    raise TypeError(f"a {type(value).__name__} is no JSON, dataclass or Pydantic model")


def _as_readable(value: Any) -> Any:
    if not hasattr(value, "model_dump"):
        return _as_json(value)
    for by_alias in (True, False):
        dumped = value.model_dump(mode="json", by_alias=by_alias)
        with contextlib.suppress(ValueError):
            if value.model_validate_json(write(dumped)).model_dump() == value.model_dump():
                return dumped
    raise ValueError(
        f"a {type(value).__name__} would not come back from JSON as it is now, as happens with a"
        " secret; return the plain values"
    )


_ENCODERS = {
    typed: json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=how)
    for typed, how in ((False, _as_json), (True, _as_readable))
}


def write(value: Any, typed: bool = False) -> bytes:
    """One line of JSON. Raises ValueError for what cannot be that.

    With `typed`, it will be read back into its own type.
    """
    try:
        # Half of a surrogate pair becomes JSON's own escape for it.
        written = _ENCODERS[typed].encode(value).encode("utf-8", "backslashreplace")
    except (TypeError, RecursionError) as problem:
        raise ValueError(str(problem)) from None
    if len(written) > MAX_BYTES:
        raise ValueError("it is larger than the limit of 16 MiB")
    return written


class _Number(float):
    """Keeps the digits that a float loses, for a Decimal."""

    def __init__(self, digits: str) -> None:
        self.digits = digits


def parse(text: bytes, into: Any = Any) -> Any:
    """For `read` to give it that type. Raises ValueError for what is not JSON."""
    number = _Number if _has_decimal(into, ()) else None
    try:
        return json.loads(text, parse_float=number)
    except ValueError:
        # A worker takes 10,000 digits, and Python's int() only 4,300.
        return json.loads(text, parse_float=number, parse_int=lambda digits: int(Decimal(digits)))


def _has_decimal(into: Any, outer: tuple[Any, ...]) -> bool:
    origin, inner = _parts(into)
    if dataclasses.is_dataclass(origin) and origin not in outer:
        # For a type that is unknown, `read` says so.
        with contextlib.suppress(ValueError):
            inner = tuple(_fields(origin).values())
    return origin is Decimal or any(_has_decimal(each, (*outer, origin)) for each in inner)


def duration(value: Duration) -> str:
    if isinstance(value, str):
        return value
    seconds = value.total_seconds() if isinstance(value, datetime.timedelta) else value
    return f"{max(0, round(seconds * 1000))}ms"


def options(given: Mapping[str, Any], durations: Sequence[str]) -> dict[str, Any]:
    """Keyword arguments, under the names that the worker has for them."""
    named = {}
    for name, value in given.items():
        first, *rest = name.split("_")
        if value is not None:
            named[first + "".join(map(str.title, rest))] = (
                duration(value) if name in durations else value
            )
    return named


def annotation(function: Any, name: str) -> Any:
    """The type of a parameter or of "return". Only that one need be known when the code runs."""
    written = getattr(function, "__annotations__", {}).get(name, Any)
    if not isinstance(written, str):
        return written
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    try:
        return eval(written, getattr(function, "__globals__", {}))
    except NameError as unknown:
        raise ValueError(
            f"{unknown}; import the type {written} at the top of its module, or use a lambda"
        ) from None


def read(value: Any, into: Any, path: str = "it") -> Any:
    """Gives parsed JSON that type. Raises ValueError, which says where, if it does not fit."""
    origin, arguments = _parts(into)
    if origin is Any or origin is object:
        return value
    if hasattr(origin, "model_validate_json"):
        return _validated(value, origin, path)
    if origin in (typing.Union, types.UnionType):
        return _best_fit(value, arguments, path)
    if origin is Literal and value in arguments:
        return value
    if origin in _PLAIN and type(value) is origin:
        return value
    if origin in (int, float) and type(value) in (int, float, _Number):
        with contextlib.suppress(OverflowError):
            if origin(value) == value:
                return origin(value)
    if origin in _LISTS and isinstance(value, list):
        each = _item_types(origin, arguments, len(value))
        if len(each) == len(value):
            items = [read(item, each[n], f"{path}[{n}]") for n, item in enumerate(value)]
            # A set takes only what can be hashed.
            with contextlib.suppress(TypeError):
                return items if origin is Sequence else origin(items)
    if origin in (dict, Mapping) and isinstance(value, dict):
        keys, values = arguments or (Any, Any)
        return {
            int(key) if keys is int else read(key, keys, path): read(item, values, f"{path}.{key}")
            for key, item in value.items()
        }
    if dataclasses.is_dataclass(origin) and isinstance(value, dict):
        return _instance(value, origin, path)
    if origin in _AS_TEXT or (isinstance(origin, type) and issubclass(origin, enum.Enum)):
        try:
            text = value.digits if isinstance(value, _Number) else str(value)
            return _AS_TEXT[origin](text) if origin in _AS_TEXT else origin(value)
        except (ValueError, ArithmeticError):
            pass
    elif not _is_known(origin):
        return value
    raise ValueError(f"{path} is no {getattr(into, '__name__', into)}")


def schema(into: Any) -> tuple[dict[str, Any], bool]:
    """A JSON Schema for a model's answer, and whether that is wrapped in the field "value"."""
    definitions: dict[str, Any] = {}
    made = _schema(into, definitions, ())
    wrapped = made.get("type") != "object" and "$ref" not in made
    if wrapped:
        made = _object({"value": made}, ["value"])
    return ({**made, "$defs": definitions} if definitions else made), wrapped


def _schema(into: Any, definitions: dict[str, Any], outer: tuple[Any, ...]) -> dict[str, Any]:
    origin, arguments = _parts(into)

    def of(inner: Any) -> dict[str, Any]:
        return _schema(inner, definitions, (*outer, origin))

    if hasattr(origin, "model_json_schema"):
        own: dict[str, Any] = origin.model_json_schema()
        definitions.update(own.pop("$defs", {}))
        return own
    if origin in _PLAIN:
        return {"type": _PLAIN[origin]}
    if origin in _AS_TEXT:
        formats = {datetime.datetime: "date-time", datetime.date: "date", uuid.UUID: "uuid"}
        return {"type": "string", "format": formats[origin]} if origin in formats else of(float)
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [of(choice) for choice in arguments]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if isinstance(origin, type) and issubclass(origin, enum.Enum):
        return {"enum": [member.value for member in origin]}
    if origin in _LISTS:
        same = arguments and (origin is not tuple or arguments[-1] is ...)
        return {"type": "array", "items": of(arguments[0]) if same else {}}
    if origin in (dict, Mapping):
        return {"type": "object", "additionalProperties": of(arguments[1]) if arguments else {}}
    if dataclasses.is_dataclass(origin) and origin not in outer:
        fields = _fields(origin)
        return _object({name: of(each) for name, each in fields.items()}, list(fields))
    if origin is Any:
        return {}
    raise ValueError(f"no schema can be made for {into}; give one as schema=")


def _object(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def _parts(into: Any) -> tuple[Any, tuple[Any, ...]]:
    origin = typing.get_origin(into)
    if origin is typing.Annotated:
        return _parts(typing.get_args(into)[0])
    return origin or (type(None) if into is None else into), typing.get_args(into)


def _is_known(origin: Any) -> bool:
    """Any other annotation, such as a TypedDict, leaves the value as JSON has it."""
    return (
        origin in _PLAIN
        or origin in (*_LISTS, dict, Mapping, Literal)
        or dataclasses.is_dataclass(origin)
    )


def _item_types(origin: Any, arguments: tuple[Any, ...], count: int) -> Sequence[Any]:
    if origin is tuple and arguments and arguments[-1] is not ...:
        return arguments
    return [arguments[0] if arguments else Any] * count


def _best_fit(value: Any, choices: tuple[Any, ...], path: str) -> Any:
    fits, problems = [], []
    for choice in choices:
        try:
            fits.append(read(value, choice, path))
        except ValueError as problem:
            problems.append(str(problem))
    if not fits:
        raise ValueError(", and ".join(problems))
    if len(fits) == 1 or not isinstance(value, dict):
        return fits[0]

    def distance(fit: Any) -> tuple[int, int]:
        keys = json.loads(write(fit)).keys()
        return len(value.keys() - keys), len(keys - value.keys())

    best, second, *_ = sorted(fits, key=distance)
    if distance(best) == distance(second) and best != second:
        raise ValueError(
            f"{path} could be a {type(best).__name__} or a {type(second).__name__};"
            " give each a field of a Literal type"
        )
    return best


_FIELDS: dict[Any, dict[str, Any]] = {}


def _fields(kind: Any) -> dict[str, Any]:
    if kind not in _FIELDS:
        try:
            hints = typing.get_type_hints(kind)
        except NameError as unknown:
            raise ValueError(f"{unknown}, which {kind.__name__} needs") from None
        _FIELDS[kind] = {
            each.name: hints[each.name] for each in dataclasses.fields(kind) if each.init
        }
    return _FIELDS[kind]


def _instance(value: dict[str, Any], kind: Any, path: str) -> Any:
    given = {
        name: read(value[name], each, f"{path}.{name}")
        for name, each in _fields(kind).items()
        if name in value
    }
    try:
        return kind(**given)
    except TypeError as problem:
        raise ValueError(f"{path} is no {kind.__name__}: {problem}") from None


def _validated(value: Any, kind: Any, path: str) -> Any:
    try:
        return kind.model_validate_json(write(value))
    except sys.modules["pydantic"].ValidationError as problem:
        first = problem.errors()[0]
        # Pydantic's own text quotes the value, which may be private.
        raise ValueError(f"{'.'.join(map(str, (path, *first['loc'])))}: {first['msg']}") from None
