"""Pictures with their boxes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Union

from . import _native
from ._options import READ
from ._values import Box, Image, Path, encoded, whole_numbers

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import ReadKeywords


class Dataset:
    """Pictures in memory, files in any form that the programs take, or both. A new one is empty."""

    def __init__(self) -> None:
        self._native = _native.Dataset([])

    @staticmethod
    @READ.document
    def open(path: Path, **options: Unpack[ReadKeywords]) -> Dataset:
        """The files are read only when `train` or `validate` needs them."""
        return _wrapped(_native.Dataset.open(encoded(path), READ.keywords(options)))

    def add(self, image: Image, boxes: Iterable[Box] | None = None, labels: Iterable[str] = ()) -> Dataset:
        """Copies an 8-bit grey, BGR or BGRA image, and returns this data set.

        `boxes` are all the objects that it shows, as (x, y, width, height). With None, the whole image is one
        object among positives, and a background among negatives. `labels` name the class of each box.
        """
        if isinstance(labels, str):
            raise TypeError("labels must be a list, with a name for each box")
        checked = None if boxes is None else [whole_numbers("a box", box, 4) for box in boxes]
        self._native.add(image, checked, [str(label) for label in labels])
        return self

    def split(self, name: str) -> Dataset:
        """The files' "train" split, or for "test" their valid and test splits."""
        return _wrapped(self._native.split(name))


def _wrapped(native: _native.Dataset) -> Dataset:
    data = Dataset()
    data._native = native
    return data


Data = Union[Dataset, Path, Sequence[Path]]
