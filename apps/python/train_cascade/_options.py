"""Turns keywords into the texts that the library's tables of options parse."""

from __future__ import annotations

import difflib
import inspect
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar, Union

import numpy as np

from . import _native
from ._values import PATH_TYPES, encoded, whole_numbers

Function = TypeVar("Function", bound=Callable[..., Any])
Keywords = list[tuple[str, Union[bytes, _native.Dataset]]]


class Field(NamedTuple):
    name: str
    value_name: str  # such as N=2000 or WxH; empty for a switch
    help: str
    repeats: bool
    is_dataset: bool

    def text_of(self, value: Any) -> bytes:
        if isinstance(value, PATH_TYPES):
            return encoded(value)
        if isinstance(value, (bool, np.bool_)):
            if not self.value_name:
                return b"true" if value else b"false"
        elif isinstance(value, numbers.Integral):
            return b"%d" % int(value)
        elif isinstance(value, numbers.Real):
            return repr(float(value)).encode()
        elif self.value_name == "WxH":
            return b"%dx%d" % tuple(whole_numbers(f"`{self.name}`", value))
        raise TypeError(f"`{self.name}` cannot be {value!r}")


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, PATH_TYPES) else [value]


def dataset_of(name: str, value: Any) -> _native.Dataset:
    """Of a Dataset, a path, or any number of paths."""
    native = getattr(value, "_native", None)
    if isinstance(native, _native.Dataset):
        return native
    paths = as_list(value)
    if not all(isinstance(path, PATH_TYPES) for path in paths):
        raise TypeError(f"`{name}` takes a Dataset, a path or a list of paths; put arrays in by Dataset.add")
    return _native.Dataset([encoded(path) for path in paths])


class Options:
    """The keywords of one call: those of the named tables."""

    def __init__(self, *tables: str) -> None:
        rows = _native.fields()
        self.fields = {row[0]: Field(*row) for table in tables for row in rows[table]}

    def keywords(self, given: Mapping[str, object]) -> Keywords:
        keywords: Keywords = []
        for name, value in given.items():
            field = self._field(name)
            if value is None:
                continue
            if field.is_dataset:
                keywords.append((name, dataset_of(name, value)))
            else:
                keywords += [
                    (name, field.text_of(each)) for each in (as_list(value) if field.repeats else [value])
                ]
        return keywords

    def document(self, function: Function) -> Function:
        """Adds the keywords to what help() shows."""
        rows = (f"  {f'{f.name} {f.value_name}':<36}{f.help}" for f in self.fields.values())
        heading = "Keywords, where None means not given:"
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", heading, *rows])
        return function

    def _field(self, name: str) -> Field:
        if name in self.fields:
            return self.fields[name]
        hint = "".join(
            f"; did you mean {near!r}?" for near in difflib.get_close_matches(name, self.fields, 1)
        )
        raise TypeError(f"unexpected keyword argument {name!r}{hint}")


READ = Options("read")
DETECT = Options("detect")
CONTEXT = Options("context")
TRAIN = Options("train", "read", "context")
VALIDATE = Options("validate", "read", "context")
