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
    """A cascade or a HOG detector, from `Model.load` or `train`. It never changes."""

    def __init__(self, native: _native.Model) -> None:
        if not isinstance(native, _native.Model):
            raise TypeError("a Model comes from Model.load or train")
        self._native = native

    @staticmethod
    def load(path: Path) -> Model:
        """A cascade in either format, its training folder, a HOG file, "hog:people" or "hog:daimler"."""
        return Model(_native.Model.load(encoded(path)))

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Writes the file `path` if that ends in .xml, .yml or .yaml, and otherwise a training folder.

        It replaces a model that it saved before, and other files only with `overwrite`.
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

    def __repr__(self) -> str:
        return f"<Model of {self.label!r}, window {self.window}, {self.stage_count} stages>"


class Detection(NamedTuple):
    """One object that was found."""

    box: tuple[int, int, int, int]  # x, y, width and height
    score: float  # higher is surer. A cascade's is `windows` and a fraction; HOG's is `weight`.
    windows: int  # how many were grouped into it: cv2's count of neighbours
    weight: float  # the best window's sum in the last stage, or its SVM score
    label: str = "object"


class Detector:
    """Finds the boxes that cv2's detectMultiScale finds with the same model. Threads may share it."""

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
        label = self._model.label
        return [Detection(*row, label) for row in rows]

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
