"""Checks paths, sizes and boxes on their way to the compiled part."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable
from typing import Any, SupportsIndex, Union

from numpy.typing import NDArray

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
PATH_TYPES = (str, bytes, os.PathLike)
Image = NDArray[Any]
Pair = Iterable[SupportsIndex]  # width and height, or x and y
Box = Iterable[SupportsIndex]  # x, y, width and height


def encoded(path: Path) -> bytes:
    """The name as the file system has it, which need not be UTF-8."""
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError(f"{path!r} has a null character")
    return name


def whole_numbers(name: str, values: Iterable[SupportsIndex], count: int = 2) -> list[int]:
    try:
        numbers = [operator.index(value) for value in values]
    except TypeError:
        numbers = []
    if len(numbers) != count:
        raise TypeError(f"{name} takes {count} whole numbers, not {values!r}")
    if any(abs(number) >= 2**31 for number in numbers):
        raise ValueError(f"{name} {values!r} is too large")
    return numbers
