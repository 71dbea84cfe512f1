"""The calls of cv2.CascadeClassifier, for scripts that were written for it."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Union

import numpy as np
from numpy.typing import NDArray

from ._detector import Detection, Detector, Model
from ._events import LOGGER
from ._options import CONTEXT
from ._values import Image, Pair, Path, whole_numbers

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import ContextKeywords

# Where nothing is found, cv2 gives an empty tuple.
Integers = Union[NDArray[np.int32], tuple[()]]
Weights = Union[NDArray[np.float64], tuple[()]]

LONGEST_SIDE = 65535  # of an image, and so of the sizes that Detector takes


class CascadeClassifier:
    """Takes the arguments of cv2.CascadeClassifier, and gives its results with the best box first."""

    @CONTEXT.document
    def __init__(self, filename: Path | None = None, **options: Unpack[ContextKeywords]) -> None:
        """It is empty without a file, or if that is missing."""
        CONTEXT.keywords(options)
        self._context = options
        self._detector: Detector | None = None
        if filename is not None:
            self.load(filename)

    def load(self, filename: Path) -> bool:
        """Gives False if the file is missing or a HOG model, and raises InputError if it is damaged."""
        self._detector = None
        model = Model.load(filename) if os.path.exists(filename) else None
        if model is None or model.stage_count == 0:
            LOGGER.warning("there is no cascade at %r", os.fsdecode(filename))
            return False
        self._detector = Detector(model, **self._context)
        return True

    def empty(self) -> bool:
        return self._detector is None

    def getOriginalWindowSize(self) -> tuple[int, int]:
        return self._loaded().model.window

    def detectMultiScale(
        self,
        image: Image | None,
        scaleFactor: float | None = 1.1,
        minNeighbors: int | None = 3,
        flags: int | None = 0,
        minSize: Pair | None = None,
        maxSize: Pair | None = None,
    ) -> Integers:
        """A row of x, y, width and height for each box. As in cv2, `flags` does nothing."""
        return self.detectMultiScale2(image, scaleFactor, minNeighbors, flags, minSize, maxSize)[0]

    def detectMultiScale2(
        self,
        image: Image | None,
        scaleFactor: float | None = 1.1,
        minNeighbors: int | None = 3,
        flags: int | None = 0,
        minSize: Pair | None = None,
        maxSize: Pair | None = None,
    ) -> tuple[Integers, Integers]:
        """The boxes, and the number of windows in each."""
        found = self._detect(image, scaleFactor, minNeighbors, minSize, maxSize)
        return _integers([each.box for each in found]), _integers([each.windows for each in found])

    def detectMultiScale3(
        self,
        image: Image | None,
        scaleFactor: float | None = 1.1,
        minNeighbors: int | None = 3,
        flags: int | None = 0,
        minSize: Pair | None = None,
        maxSize: Pair | None = None,
        outputRejectLevels: bool = False,
    ) -> tuple[Integers, Integers, Weights]:
        """The boxes, and with `outputRejectLevels` the stages that each passed and its sum in the last."""
        found = self._detect(image, scaleFactor, minNeighbors, minSize, maxSize)
        boxes = _integers([each.box for each in found])
        if not found or not outputRejectLevels:
            return boxes, (), ()
        levels = _integers([self._loaded().model.stage_count] * len(found))
        return boxes, levels, np.array([each.weight for each in found], np.float64)

    def _loaded(self) -> Detector:
        if self._detector is None:
            raise ValueError("this CascadeClassifier is empty: no cascade was loaded")
        return self._detector

    def _detect(
        self,
        image: Image | None,
        scale: float | None,
        neighbors: int | None,
        least: Pair | None,
        most: Pair | None,
    ) -> list[Detection]:
        detector = self._loaded()
        if image is None or (isinstance(image, np.ndarray) and image.size == 0):
            return []
        min_size, max_size = _size_limits(least, most)
        return detector.detect(
            image,
            scale_factor=scale,
            # Without it, a folder's whole detector would run in place of its cascade.
            min_neighbors=3 if neighbors is None else max(operator.index(neighbors), 0),
            min_size=min_size,
            max_size=max_size,
        )


def _integers(rows: Sequence[Any]) -> Integers:
    return np.array(rows, np.int32) if rows else ()


def _size_limits(least: Pair | None, most: Pair | None) -> tuple[Pair, Pair | None]:
    """cv2 takes any numbers. If no box can fit them, it searches the one size that is nearest to minSize."""
    given = (0, 0) if least is None else whole_numbers("minSize", least)
    lower = [min(max(side, 0), LONGEST_SIDE) for side in given]
    upper = (0, 0) if most is None else whole_numbers("maxSize", most)
    if 0 in upper:
        return lower, None
    if upper[0] < lower[0] or upper[1] < lower[1]:
        return lower, [max(side, 1) for side in lower]
    return lower, [min(side, LONGEST_SIDE) for side in upper]
