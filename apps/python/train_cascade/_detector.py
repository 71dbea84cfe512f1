"""Models, and detection with them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from . import _native
from ._events import deliver
from ._options import CONTEXT, DETECT
from ._values import Image, Path, encoded

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import ContextKeywords, DetectKeywords


class Model:
    """A whole detector, a cascade or a HOG detector, from `Model.load` or `train`. It never changes."""

    def __init__(self, native: _native.Model) -> None:
        if not isinstance(native, _native.Model):
            raise TypeError("a Model comes from Model.load or train")
        self._native = native

    @staticmethod
    def load(path: Path) -> Model:
        """A model's folder, a cascade in either format, a HOG file, "hog:people" or "hog:daimler".

        A folder gives its whole detector if it has one, and its cascade.xml gives the cascade alone.
        """
        return Model(_native.Model.load(encoded(path)))

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes the file `path` if that ends in .xml, .yml or .yaml, and otherwise a model's folder.

        A file takes only the cascade of a whole detector. It replaces a model that it saved before, and other
        files only with `overwrite`.
        """
        self._native.save(encoded(path), overwrite)

    @property
    def window(self) -> tuple[int, int]:
        """Width and height."""
        return self._native.window()

    @property
    def stage_count(self) -> int:
        """0 for HOG."""
        return self._native.stage_count()

    @property
    def label(self) -> str:
        """The one class that training was asked for, "person" for the built-in models, or "object"."""
        return self._native.label()

    @property
    def labels(self) -> list[str]:
        """The classes that a whole detector tells apart, and otherwise `label` alone."""
        return self._native.labels()

    @property
    def is_whole(self) -> bool:
        """Whether it is a whole detector, and so has a refiner."""
        return self._native.is_whole()

    def __repr__(self) -> str:
        if self.is_whole:
            return f"<Model of {', '.join(map(repr, self.labels))}, a whole detector>"
        return f"<Model of {self.label!r}, window {self.window}, {self.stage_count} stages>"


class Detection(NamedTuple):
    """One object that was found."""

    box: tuple[int, int, int, int]  # x, y, width and height
    score: float  # a whole detector's probability, a cascade's `windows` and a fraction, or HOG's `weight`
    windows: int  # how many were grouped into it: cv2's count of neighbours
    weight: float  # the best window's sum in the last stage, or its SVM score
    label: str = "object"


class Detector:
    """Runs a model, from any number of threads.

    Unless that is a whole detector, or with `min_neighbors`, it finds the boxes of cv2's detectMultiScale.
    """

    @CONTEXT.document
    def __init__(self, model: Model | Path, **options: Unpack[ContextKeywords]) -> None:
        """`model` is a Model, or what `Model.load` takes."""
        keywords = CONTEXT.keywords(options)
        self._model = model if isinstance(model, Model) else Model.load(model)
        self._context = options
        self._native = _native.Detector(self._model._native, keywords)
        self._log_messages()

    @DETECT.document
    def detect(self, image: Image, **options: Unpack[DetectKeywords]) -> list[Detection]:
        """`image` is 8-bit grey, BGR or BGRA. The best score comes first."""
        rows = self._native.detect(image, DETECT.keywords(options))
        self._log_messages()
        return [Detection(*row) for row in rows]

    @property
    def model(self) -> Model:
        return self._model

    @property
    def device(self) -> str:
        """A description of where it starts to work."""
        return self._native.device()

    def _log_messages(self) -> None:
        for event in self._native.take_events():
            deliver(None, event)
