"""The compiled part. Paths and options' values go in as bytes, and events come out as JSON."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeAlias

_Image: TypeAlias = NDArray[Any]
_Floats: TypeAlias = NDArray[np.float32]
_Numbers: TypeAlias = Sequence[int]
_Keywords: TypeAlias = Sequence[tuple[str, bytes | Dataset]]
_Found: TypeAlias = list[tuple[tuple[int, int, int, int], float, int, float]]
_Labelled: TypeAlias = list[tuple[tuple[int, int, int, int], float, int, float, str]]

version: str

def fields() -> dict[str, list[tuple[str, str, str, bool, bool]]]: ...
def train(positives: Dataset, keywords: _Keywords, listener: Callable[[str], None], /) -> dict[str, Any]: ...
def validate(
    models: Sequence[Model], truth: Dataset, keywords: _Keywords, listener: Callable[[str], None], /
) -> dict[str, Any]: ...

class Dataset:
    def __init__(self, paths: Sequence[bytes], /) -> None: ...
    @staticmethod
    def open(path: bytes, keywords: _Keywords, /) -> Dataset: ...
    def add(self, image: _Image, boxes: Sequence[_Numbers] | None, labels: Sequence[str], /) -> None: ...
    def split(self, name: str, /) -> Dataset: ...

class Model:
    @staticmethod
    def load(path: bytes, /) -> Model: ...
    def save(self, path: bytes, overwrite: bool, /) -> None: ...
    def window(self) -> tuple[int, int]: ...
    def stage_count(self) -> int: ...
    def label(self) -> str: ...
    def labels(self) -> list[str]: ...
    def is_whole(self) -> bool: ...

class Detector:
    def __init__(self, model: Model, keywords: _Keywords, /) -> None: ...
    def detect(self, image: _Image, keywords: _Keywords, /) -> _Labelled: ...
    def take_events(self) -> list[str]: ...
    def device(self) -> str: ...

class HogModel:
    def __init__(
        self,
        sizes: Sequence[_Numbers],
        bins: int,
        sigma: float,
        clip: float,
        gamma: bool,
        signed: bool,
        levels: int,
        weights: Sequence[float],
        /,
    ) -> None: ...
    @staticmethod
    def load(path: bytes, /) -> HogModel: ...
    def save(self, path: bytes, overwrite: bool, /) -> None: ...
    def descriptor_size(self) -> int: ...

class Hog:
    def __init__(self, device: str, model: HogModel, /) -> None: ...
    def compute(
        self, images: Sequence[_Image], stride: _Numbers, padding: _Numbers, locations: Sequence[_Numbers], /
    ) -> list[_Floats]: ...
    def detect(self, images: Sequence[_Image], keywords: _Keywords, /) -> list[_Found]: ...

class Surf:
    def __init__(
        self,
        device: str,
        threshold: float,
        octaves: int,
        layers: int,
        extended: bool,
        upright: bool,
        strongest: int,
        /,
    ) -> None: ...
    @staticmethod
    def is_built_in() -> bool: ...
    def detect(
        self, images: Sequence[_Image], masks: Sequence[_Image | None], /
    ) -> list[tuple[_Floats, _Floats]]: ...
    def describe(
        self, images: Sequence[_Image], keypoints: Sequence[Sequence[Sequence[float]]], /
    ) -> list[tuple[_Floats, _Floats]]: ...

class Filter:
    def __init__(
        self,
        device: str,
        kernels: Sequence[_Image],
        dtype: str | None,
        anchor: _Numbers,
        delta: float,
        border: int,
        convolve: bool,
        /,
    ) -> None: ...
    def apply(self, images: Sequence[_Image], /) -> list[_Image]: ...
