"""Records to strict JSON and back. What JSON lacks is an object whose "$" names its kind.

Reading builds only the types that a record's own hints name, so a file can make no code run.
"""

import base64
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields
from functools import cache, cached_property
from pathlib import Path, PurePath
from types import NoneType, SimpleNamespace, UnionType
from typing import TYPE_CHECKING, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from fourfold._core.deferred import Deferred
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.metrics.names import declared_metric
from fourfold._core.summaries.cells import Doubt
from fourfold._words.message import Message, OptionName

if TYPE_CHECKING:
    from cattrs import Converter

Record = TypeVar("Record")


def _parts(deferred: type) -> dict[str, Any]:
    found = {name: each for name, each in vars(deferred).items() if isinstance(each, cached_property)}
    return {name: get_type_hints(each.func)["return"] for name, each in found.items()}


def as_json(value: Any, *, is_fact: bool = False) -> Any:
    """A message's facts have no hints, so a record among them is kept as the attributes that a text may name."""
    match value:
        case np.generic():
            return as_json(value.item())
        case float() if not math.isfinite(value):
            return {"$": "float", "text": repr(value)}
        case None | str() | int() | float():
            return value
        case np.ndarray():
            little = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
            content = base64.b64encode(little.tobytes()).decode()
            return {"$": "array", "type": little.dtype.str, "shape": list(value.shape), "base64": content}
        case Message():
            return {"$": "message", "key": value.key, "facts": as_json(value.facts, is_fact=True)}
        case OptionName():
            return {"$": "option", "name": value.name, "value": value.value}
        case Metric():
            return {"$": "metric", "id": value.id, "arguments": as_json(value.arguments)}
        case PurePath():
            return str(value)
        case Mapping() if "$" in value or not all(isinstance(key, str) for key in value):
            return {"$": "mapping", "items": as_json(list(value.items()), is_fact=is_fact)}
        case Mapping():
            return {key: as_json(each, is_fact=is_fact) for key, each in value.items()}
        case Deferred():
            return {name: as_json(getattr(value, name)) for name in _parts(type(value))}
    return _compound(value, is_fact=is_fact)


def _compound(value: Any, *, is_fact: bool) -> Any:
    if type(value) in (list, tuple) or (hasattr(value, "_fields") and not is_fact):
        return [as_json(each, is_fact=is_fact) for each in value]
    if is_fact:
        own = value._asdict() if hasattr(value, "_fields") else vars(value)
        derived = {name: getattr(value, name) for name, each in vars(type(value)).items() if isinstance(each, property)}
        return {"$": "facts", "attributes": as_json(own | derived, is_fact=True)}
    kept = ((each.name, getattr(value, each.name), each.default) for each in fields(value))
    record = {name: as_json(each) for name, each, default in kept if not (each is None and default is None)}
    return {"kind": type(value).__name__, "fields": record} if isinstance(value, Doubt) else record


def _array(tagged: Mapping[str, Any]) -> Any:
    if (kind := np.dtype(tagged["type"])).kind not in "biuf":
        raise TypeError(kind)
    return np.frombuffer(base64.b64decode(tagged["base64"]), kind).reshape(tagged["shape"]).copy()


_UNTAGGED: dict[str, Callable[[Mapping[str, Any]], Any]] = {
    "float": lambda tagged: float(tagged["text"]),
    "array": _array,
    "message": lambda tagged: Message(tagged["key"], **tagged["facts"]),
    "option": lambda tagged: OptionName(tagged["name"], tagged["value"]),
    "metric": lambda tagged: declared_metric(tagged["id"], tuple(tagged["arguments"])),
    "mapping": lambda tagged: {tuple(key) if isinstance(key, list) else key: each for key, each in tagged["items"]},
    "facts": lambda tagged: SimpleNamespace(**tagged["attributes"]),
}


def untagged(entries: dict[str, Any]) -> Any:
    """For `json.loads`."""
    return _UNTAGGED[entries["$"]](entries) if "$" in entries else entries


def as_record(value: Any, kind: type[Record]) -> Record:
    return _converter().structure(value, kind)


def _checked(value: Any, kind: Any) -> Any:
    """Unchanged: a whole number in a float's place must print as it did."""
    if not isinstance(value, (int, float) if kind is float else get_origin(kind) or kind):
        raise TypeError(kind)
    return value


def _first_that_fits(value: Any, union: Any) -> Any:
    if value is None and NoneType in get_args(union):
        return None
    for kind in get_args(union):
        with suppress(Exception):
            return as_record(value, kind)
    raise TypeError(union)


def _deferred(value: Mapping[str, Any], kind: type) -> Any:
    loaded = kind()
    vars(loaded).update({name: as_record(value[name], part) for name, part in _parts(kind).items() if name in value})
    return loaded


def _doubt(value: Mapping[str, Any], _: type) -> Doubt:
    (kind,) = (each for each in Doubt.__subclasses__() if each.__name__ == value["kind"])
    return as_record(value["fields"], kind)


@cache
def _converter() -> "Converter":
    from cattrs import Converter

    converter, leaves = (
        Converter(detailed_validation=False),
        (str, int, float, bool, NoneType, Message, Metric, np.ndarray),
    )
    hooks: list[tuple[Callable[[Any], bool], Callable[[Any, Any], Any]]] = [
        (lambda kind: (get_origin(kind) or kind) in leaves, _checked),
        (lambda kind: get_origin(kind) in (Union, UnionType), _first_that_fits),
        (lambda kind: isinstance(kind, type) and issubclass(kind, Deferred), _deferred),
        (lambda kind: kind is Doubt, _doubt),
    ]
    for applies, hook in hooks:
        converter.register_structure_hook_func(applies, hook)
    # A file from elsewhere must not point at one on this computer.
    converter.register_structure_hook(Path, lambda *_: None)
    return converter
