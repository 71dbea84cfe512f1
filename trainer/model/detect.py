"""Runs the detector in this folder with nothing but OpenCV and NumPy.

    python detect.py picture.jpg ...

or, in a program:

    from detect import Detector
    for box, score, label in Detector().detect(cv2.imread("picture.jpg")):
        ...

It gives the boxes of train-cascade's detect-objects. detector.json has the settings. OpenCV 5 keeps
cascades among its contributed modules, which the package opencv-contrib-python has.
"""

from __future__ import annotations

import csv
import json
import math
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

# Boxes are rows of x, y, width and height.
Array = NDArray[Any]

LEAST_SCORE = 0.001  # a less likely box is forgotten
CROWDED_SHARE = 1 / 32  # while a batch of windows has this share of new objects, another is taken
MOST_BATCHES = 64
SAME_BOX = 0.6  # corrected boxes that overlap more are taken for the same
VARIANCE_FLOOR = 100  # keeps the noise of a flat crop from being amplified
LEAST_EDGES, MOST_EDGES = (-0.2, -0.2, 0.55, 0.55), (0.45, 0.45, 1.2, 1.2)  # in shares of the crop


class Detection(NamedTuple):
    box: tuple[int, int, int, int]  # x, y, width and height
    score: float  # a probability
    label: str


def scaled(boxes: Array, factor: float) -> Array:
    """Scales boxes about their centres."""
    return np.hstack([boxes[:, :2] + boxes[:, 2:] * (1 - factor) / 2, boxes[:, 2:] * factor])


def unsuppressed(boxes: Array, most_overlap: float) -> Iterator[int]:
    """The numbers of the boxes that overlap no earlier such box by more. It works only as far as asked."""
    left, top, width, height = boxes.T.copy()
    right, bottom, area = left + width, top + height, width * height
    hidden = np.zeros(len(boxes), bool)
    for i in range(len(boxes)):
        if not hidden[i]:
            yield i
            across = np.minimum(right[i:], right[i]) - np.maximum(left[i:], left[i])
            down = np.minimum(bottom[i:], bottom[i]) - np.maximum(top[i:], top[i])
            shared = np.maximum(across, 0) * np.maximum(down, 0)
            hidden[i:] |= shared / (area[i] + area[i:] - shared) > most_overlap


def best(verdicts: Array, least_score: float, most_overlap: float) -> Array:
    """The likely verdicts that no likelier one hides, the best first."""
    verdicts = verdicts[verdicts[:, 4] >= least_score]
    verdicts = verdicts[np.argsort(-verdicts[:, 4], kind="stable")]
    return verdicts[list(unsuppressed(verdicts[:, :4], most_overlap))]


def with_channels(image: Array, channels: int) -> Array:
    if (1 if image.ndim == 2 else image.shape[2]) == channels:
        return image
    to_colour = cv2.COLOR_GRAY2BGR if image.ndim == 2 or image.shape[2] == 1 else cv2.COLOR_BGRA2BGR
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY if channels == 1 else to_colour))


class Detector:
    """A cascade proposes windows, and a small network judges them and corrects their boxes."""

    def __init__(self, folder: str | Path = Path(__file__).parent) -> None:
        folder = Path(folder)
        self.settings = json.loads((folder / "detector.json").read_text(encoding="utf-8-sig"))
        if self.settings["format_version"] != 1:
            raise ValueError(f"{folder} is of a later format: use the detect.py that came with it")
        self.search = self.settings["search"]
        self.proposals = cv2.CascadeClassifier(str(folder / "proposals.xml"))
        if self.proposals.empty():
            raise OSError(f"cannot read {folder / 'proposals.xml'}")
        self.refiner = cv2.dnn.readNetFromONNX(str(folder / "refiner.onnx"))

    def detect(self, image: Array) -> list[Detection]:
        """The objects in a grey, BGR or BGRA image, the likeliest first."""
        if image is None or image.dtype != np.uint8:
            raise ValueError("the image must be an 8-bit array")
        windows = self.ranked_windows(with_channels(image, 1))
        levels = [with_channels(image, self.settings["crop"]["channels"])]
        candidates = best(self.first_look(levels, windows), LEAST_SCORE, SAME_BOX)
        verdicts = self.look(levels, candidates, self.settings["mirrors"])
        found = best(verdicts, max(LEAST_SCORE, self.search["min_score"]), self.search["overlap"])
        size = np.array(image.shape[1::-1])
        corners = np.clip(np.floor(found[:, :2] + 0.5), 0, size - 1)
        ends = np.clip(np.floor(found[:, :2] + found[:, 2:4] + 0.5), corners + 1, size)
        boxes = np.hstack([corners, ends - corners]).astype(int).tolist()
        return [
            Detection(tuple(box), score, self.settings["labels"][int(label)])
            for box, (score, label) in zip(boxes, found[:, 4:6].tolist())
        ]

    def ranked_windows(self, grey: Array) -> Array:
        """The windows that pass the cascade, without their margin, by the last stage's sum."""
        found, _, sums = self.proposals.detectMultiScale3(
            grey,
            scaleFactor=self.search["scale_factor"],
            minNeighbors=0,
            minSize=self.search["min_window"],
            maxSize=self.search["max_window"],
            outputRejectLevels=True,
        )
        windows = np.array(found, float).reshape(-1, 4)
        x, y, width, height = windows.T
        order = np.lexsort((x, y, height, width, -np.ravel(sums)))
        return scaled(windows[order], 1 / self.settings["margin"])

    def first_look(self, levels: list[Array], windows: Array) -> Array:
        """The verdicts on the best windows, in as many batches as keep bringing new objects."""
        chosen = unsuppressed(windows, self.search["window_overlap"])
        count = int(self.search["windows"])
        verdicts, objects = self.look(levels, windows[:0], False), 0
        for _ in range(MOST_BATCHES):
            verdicts = np.vstack([verdicts, self.look(levels, windows[list(islice(chosen, count))], False)])
            likely = verdicts[verdicts[:, 4] >= 0.5, :4]
            before, objects = objects, len(list(unsuppressed(likely, self.search["overlap"])))
            if objects - before < max(2, CROWDED_SHARE * count):
                break
        return verdicts

    def look(self, levels: list[Array], boxes: Array, both_ways: bool) -> Array:
        """A verdict on each box: its corrected x, y, width and height, a score, a label's number, the logits.

        If the boxes are verdicts themselves, their logits count for half.
        """
        if len(boxes) == 0:
            return np.empty((0, 6 + len(self.settings["labels"])))
        cut = [
            self.crop(levels, *region) for region in scaled(boxes[:, :4], self.settings["context"]).tolist()
        ]
        crops, bounds = (np.array(part) for part in zip(*cut))
        crops = crops.reshape(*crops.shape[:3], -1).transpose(0, 3, 1, 2)
        crops -= crops.mean((1, 2, 3), keepdims=True)
        crops /= np.sqrt(np.square(crops).mean((1, 2, 3), keepdims=True) + VARIANCE_FLOOR)
        logits, edges = self.outputs(crops)
        if both_ways:
            other_logits, other_edges = self.outputs(crops[..., ::-1])
            turned_back = other_edges[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
            logits, edges = (logits + other_logits) / 2, (edges + turned_back) / 2
        if boxes.shape[1] > 4:
            logits = (logits + boxes[:, 6:]) / 2
        edges = np.tile(bounds[:, :2], 2) + np.clip(edges, LEAST_EDGES, MOST_EDGES) * np.tile(
            bounds[:, 2:], 2
        )
        # The background's logit is 0.
        scores = np.exp(logits.max(1) - np.logaddexp.reduce(logits, 1, initial=0))
        return np.column_stack([edges[:, :2], edges[:, 2:] - edges[:, :2], scores, logits.argmax(1), logits])

    def outputs(self, crops: Array) -> tuple[Array, Array]:
        """For each crop, a logit for each label, and the box's left, top, right and bottom."""
        self.refiner.setInput(np.ascontiguousarray(crops))
        rows = self.refiner.forward().astype(float)
        return rows[:, :-4], rows[:, -4:]

    def crop(
        self, levels: list[Array], x: float, y: float, width: float, height: float
    ) -> tuple[Array, Array]:
        """A region's pixels for the refiner, and its exact bounds. `levels` gains halved pictures."""
        side = self.settings["crop"]["side"]
        halvings = 0
        while width * height / 4**halvings > 2.25 * side * side and min(levels[halvings].shape[:2]) >= 2:
            halvings += 1
            if halvings == len(levels):
                rows, columns = (length // 2 for length in levels[-1].shape[:2])
                even = levels[-1][: 2 * rows, : 2 * columns]
                levels.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        level, scale = levels[halvings], 2**halvings
        left, top, right, bottom = (math.floor(at / scale + 0.5) for at in (x, y, x + width, y + height))
        right, bottom = max(right, left + 1), max(bottom, top + 1)
        pixels = level[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
        if pixels.shape[:2] != (bottom - top, right - left):  # the picture's edges repeat outward
            down = np.arange(top, bottom).clip(0, level.shape[0] - 1)
            pixels = level[down].take(np.arange(left, right), 1, mode="clip")
        bounds = np.array([left, top, right - left, bottom - top]) * scale
        return cv2.resize(pixels.astype(np.float32), (side, side)), bounds


def main(files: list[str]) -> None:
    if not files or files[0] in ("-h", "--help"):
        sys.exit(__doc__)
    detector = Detector()
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["image", "x", "y", "width", "height", "score", "label"])
    for file in files:
        image = cv2.imread(file)
        if image is None:
            sys.exit(f"cannot read {file} as a picture")
        table.writerows([file, *box, f"{score:.4f}", label] for box, score, label in detector.detect(image))


if __name__ == "__main__":
    main(sys.argv[1:])
