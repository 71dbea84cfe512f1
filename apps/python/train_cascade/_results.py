"""What `train` and `validate` give back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ._detector import Model


@dataclass(frozen=True)
class ClassFigures:
    """Those of `Figures`, for the boxes with one label."""

    label: str
    objects: int  # without any, the class has no part in the means
    recall: float
    precision: float
    false_positives_per_image: float
    average_precision: float
    coco_average_precision: float


@dataclass(frozen=True)
class Figures:
    """One detector's main figures. The first three are at its `min_score`, or else at `min_neighbors`."""

    recall: float
    precision: float
    false_positives_per_image: float
    average_precision: float  # with several classes, the mean of theirs
    mean_recall: float
    best_min_neighbors: int  # of a whole detector, for its cascade.xml
    coco_average_precision: float  # over overlaps of 0.5 to 0.95
    min_score: float | None  # these two only of a whole detector, and of results
    best_min_score: float | None
    classes: list[ClassFigures] = field(hash=False)  # empty unless there are several
    # A row for each true class and a column for each given one; then the background, and the misses.
    confusions: list[list[int]] = field(repr=False, hash=False)


@dataclass(frozen=True)
class Validation(Figures):
    """It has the first model's figures as its own. `text` and `figures` are validate-cascade's reports."""

    models: list[Figures] = field(repr=False)
    failed_gates: list[str]
    text: str = field(repr=False)
    figures: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class TrainResult:
    """A trained model, and how it came about."""

    model: Model
    reason: str  # why training ended, such as "all_stages"
    assessment: dict[str, Any] | None  # a recipe's, of the cascade, unless it only exported a finished folder
    validation: Validation | None  # on the data set `validate`
    timings: dict[str, float]  # seconds by kind of work
    detector: dict[str, Any] | None  # a whole detector's `labels`, `min_score` and `held_out` figures
