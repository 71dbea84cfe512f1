"""What `train` and `validate` give back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ._detector import Model


@dataclass(frozen=True)
class Figures:
    """One model's main figures. The first three are at the validation's `min_neighbors`."""

    recall: float
    precision: float
    false_positives_per_image: float
    average_precision: float
    mean_recall: float
    best_min_neighbors: int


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
    assessment: dict[str, Any] | None  # a recipe's, unless it only exported a finished folder
    validation: Validation | None  # on the data set `validate`
    timings: dict[str, float]  # seconds by kind of work
