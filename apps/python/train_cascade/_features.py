"""HOG, SURF and linear filters, with the defaults and the results of cv2's.

Each call takes one image and gives one result, or takes a list and gives a list.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Union, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._detector import Detection
from ._options import DETECT
from ._values import Image, Pair, Path, encoded, whole_numbers

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import DetectKeywords

Result = TypeVar("Result")
Images = Union[list[Image], tuple[Image, ...]]
Floats = NDArray[np.float32]

BATCH_VALUES = 2**24  # enough to fill a GPU, and few enough that Ctrl-C is soon heard
BORDERS = {"constant": 0, "replicate": 1, "reflect": 2, "reflect101": 4}  # cv2's numbers


def _batches(images: Sequence[Image]) -> Iterator[slice]:
    start = values = 0
    for end, image in enumerate(images, 1):
        values += image.size if isinstance(image, np.ndarray) else 0
        if values >= BATCH_VALUES or end == len(images):
            yield slice(start, end)
            start, values = end, 0


class _Worker:
    """The library's objects serve one thread at a time, so calls on one of these take turns."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    def _run(
        self, work: Callable[..., list[Result]], images: Image | Images, *others: Any
    ) -> Result | list[Result]:
        """`work` gets a batch of the images, and what each of `others` has for those."""
        if not isinstance(images, (list, tuple)):
            with self._lock:
                return work([images], *([other] for other in others))[0]
        if any(len(other) != len(images) for other in others):
            raise ValueError("a list of images needs as many masks, or arrays of keypoints")
        with self._lock:
            parts = (work(images[part], *(other[part] for other in others)) for part in _batches(images))
            return [result for part in parts for result in part]


class Hog(_Worker):
    """In place of cv2.HOGDescriptor(). Images are 8-bit grey or BGR.

    `sigma` is that of a block's Gaussian, and `clip` the L2-Hys threshold. `weights` are a linear SVM's, for
    `detect`. cv2's constructor that takes sizes has `gamma` off.
    """

    def __init__(
        self,
        *,
        window: Pair = (64, 128),
        block: Pair = (16, 16),
        block_stride: Pair = (8, 8),
        cell: Pair = (8, 8),
        bins: int = 9,
        sigma: float = -1,
        clip: float = 0.2,
        gamma: bool = True,
        signed: bool = False,
        levels: int = 64,
        weights: ArrayLike = (),
        device: str = "auto",
    ) -> None:
        sizes = _pairs(window=window, block=block, block_stride=block_stride, cell=cell)
        svm = np.asarray(weights, np.float32).ravel().tolist()
        self._open(_native.HogModel(sizes, bins, sigma, clip, gamma, signed, levels, svm), device)

    @staticmethod
    def load(path: Path, *, device: str = "auto") -> Hog:
        """From the XML or YAML of cv2.HOGDescriptor."""
        hog = Hog.__new__(Hog)
        hog._open(_native.HogModel.load(encoded(path)), device)
        return hog

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Replaces a model that it saved before, and other files only with `overwrite`."""
        self._model.save(encoded(path), overwrite)

    @property
    def descriptor_size(self) -> int:
        return self._model.descriptor_size()

    @overload
    def compute(
        self, images: Image, *, stride: Pair = ..., padding: Pair = ..., locations: Iterable[Pair] = ...
    ) -> Floats: ...
    @overload
    def compute(
        self, images: Images, *, stride: Pair = ..., padding: Pair = ..., locations: Iterable[Pair] = ...
    ) -> list[Floats]: ...
    def compute(
        self,
        images: Image | Images,
        *,
        stride: Pair = (0, 0),
        padding: Pair = (0, 0),
        locations: Iterable[Pair] = (),
    ) -> Floats | list[Floats]:
        """A row for each window: a cell apart unless `stride` is given, or only those at `locations`."""
        grid = _pairs(stride=stride, padding=padding)
        corners = [whole_numbers("a location", location) for location in locations]
        return self._run(lambda batch: self._native.compute(batch, grid[0], grid[1], corners), images)

    @overload
    def detect(self, images: Image, **options: Unpack[DetectKeywords]) -> list[Detection]: ...
    @overload
    def detect(self, images: Images, **options: Unpack[DetectKeywords]) -> list[list[Detection]]: ...
    @DETECT.document
    def detect(
        self, images: Image | Images, **options: Unpack[DetectKeywords]
    ) -> list[Detection] | list[list[Detection]]:
        """The boxes and scores of cv2's detectMultiScale, in the order that it has on one thread."""
        keywords = DETECT.keywords(options)

        def work(batch: Images) -> list[list[Detection]]:
            return [[Detection(*row) for row in rows] for rows in self._native.detect(batch, keywords)]

        return self._run(work, images)

    def _open(self, model: _native.HogModel, device: str) -> None:
        super().__init__()
        self._model = model
        self._native = _native.Hog(device, model)


class SurfFeatures(NamedTuple):
    """Both have a row for each keypoint, the strongest first."""

    keypoints: Floats  # x, y, size, angle, response, octave and the sign of the Laplacian
    descriptors: Floats


class Surf(_Worker):
    """In place of cv2.xfeatures2d.SURF. Images are 8-bit grey, BGR or BGRA.

    `extended` gives 128 values, not 64. A `strongest` above 0 keeps only so many keypoints of an image.
    """

    def __init__(
        self,
        *,
        threshold: float = 100,
        octaves: int = 4,
        layers: int = 3,
        extended: bool = False,
        upright: bool = False,
        strongest: int = 0,
        device: str = "auto",
    ) -> None:
        super().__init__()
        self._native = _native.Surf(device, threshold, octaves, layers, extended, upright, strongest)

    @staticmethod
    def is_built_in() -> bool:
        """SURF may be under patent, so a build can leave it out. Surf() then raises RuntimeError."""
        return _native.Surf.is_built_in()

    @overload
    def detect(self, images: Image, masks: Image | None = ...) -> SurfFeatures: ...
    @overload
    def detect(self, images: Images, masks: Sequence[Image | None] | None = ...) -> list[SurfFeatures]: ...
    def detect(self, images: Image | Images, masks: Any = None) -> SurfFeatures | list[SurfFeatures]:
        """Finds keypoints where the mask is not 0, and describes them."""
        if masks is None and isinstance(images, (list, tuple)):
            masks = [None] * len(images)
        return self._run(
            lambda *batch: [SurfFeatures(*pair) for pair in self._native.detect(*batch)], images, masks
        )

    @overload
    def describe(self, images: Image, keypoints: ArrayLike) -> SurfFeatures: ...
    @overload
    def describe(self, images: Images, keypoints: Sequence[ArrayLike]) -> list[SurfFeatures]: ...
    def describe(self, images: Image | Images, keypoints: Any) -> SurfFeatures | list[SurfFeatures]:
        """Takes rows as `detect` gives them. Angles are worked out anew, and keypoints that do not fit go."""

        def work(batch: Images, tables: Sequence[ArrayLike]) -> list[SurfFeatures]:
            rows = [np.asarray(table, np.float32) for table in tables]
            if any(each.size > 0 and each.shape[1:] != (7,) for each in rows):
                raise ValueError("keypoints are rows of 7 numbers")
            return [
                SurfFeatures(*pair) for pair in self._native.describe(batch, [each.tolist() for each in rows])
            ]

        return self._run(work, images, keypoints)


class Filter(_Worker):
    """In place of cv2.filter2D. Images are uint8, uint16, int16 or float32, with 1 to 4 channels.

    With `kernel_y` it is cv2.sepFilter2D, and `kernel` goes along the rows. `dtype` is that of the results,
    and by default each image's. `border` is constant, replicate, reflect or reflect101, or cv2's number for
    it. `convolve` turns the kernel by 180°; cv2 correlates.
    """

    def __init__(
        self,
        kernel: ArrayLike,
        kernel_y: ArrayLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        anchor: Pair = (-1, -1),
        delta: float = 0,
        border: str | int = "reflect101",
        convolve: bool = False,
        device: str = "auto",
    ) -> None:
        super().__init__()
        kernels = [
            np.asarray(each, np.float64) for each in ([kernel] if kernel_y is None else [kernel, kernel_y])
        ]
        if kernel_y is not None:
            kernels = [np.atleast_2d(each) for each in kernels]
        if any(each.ndim != 2 for each in kernels):
            raise ValueError("a kernel has rows and columns, or for a separable filter there are two lines")
        if isinstance(border, str) and border not in BORDERS:
            raise ValueError(f"`border` cannot be {border!r}; it takes {', '.join(BORDERS)}")
        number = BORDERS[border] if isinstance(border, str) else border
        code = None if dtype is None else np.dtype(dtype).char
        self._native = _native.Filter(
            device, kernels, code, whole_numbers("`anchor`", anchor), delta, number, convolve
        )

    @overload
    def apply(self, images: Image) -> Image: ...
    @overload
    def apply(self, images: Images) -> list[Image]: ...
    def apply(self, images: Image | Images) -> Image | list[Image]:
        """Each result has its image's size and channels."""
        return self._run(self._native.apply, images)


def _pairs(**named: Pair) -> list[list[int]]:
    return [whole_numbers(f"`{name}`", pair) for name, pair in named.items()]
