"""Training and validation."""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Union

from . import _native
from ._dataset import Data
from ._detector import Detector, Model
from ._errors import GateError
from ._events import OnEvent, deliver
from ._options import TRAIN, VALIDATE, as_list, dataset_of
from ._results import ClassFigures, Figures, TrainResult, Validation
from ._values import Path

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import TrainKeywords, ValidateKeywords

AnyModel = Union[Detector, Model, Path]


@TRAIN.document
def train(
    positives: Data, *, on_event: OnEvent | None = None, **options: Unpack[TrainKeywords]
) -> TrainResult:
    """Trains a detector on the objects in `positives`, or goes on with the one in `folder`.

    A data set is a Dataset, a path or a list of paths; with `vec`, `positives` is []. `on_event` gets a
    dict for each step, on this thread. If it raises, or on Ctrl-C, training stops, and the same call resumes
    in `folder`.
    """
    keywords = TRAIN.keywords(options)
    detector: dict[str, Any] = {}

    def listen(event: dict[str, Any]) -> None:
        if event["event"] == "detector":
            detector.update(copy.deepcopy(event))
            del detector["event"]
        if on_event is not None:
            on_event(event)

    result = _native.train(dataset_of("positives", positives), keywords, partial(deliver, listen))
    return TrainResult(
        Model(result["model"]),
        result["reason"],
        json.loads(result["assessment"]),
        result["validation"] and _validation_of(**result["validation"]),
        result["timings"],
        detector or None,
    )


@VALIDATE.document
def validate(
    models: AnyModel | Sequence[AnyModel], truth: Data, **options: Unpack[ValidateKeywords]
) -> Validation:
    """Measures one model or several on the annotated pictures of `truth`. A failed gate raises GateError.

    The first Detector among the models gives the defaults of `device`, `threads` and the like. With
    `results`, `models` may be [].
    """
    listed = as_list(models)
    context: Mapping[str, object] = next((each._context for each in listed if isinstance(each, Detector)), {})
    inherited = {name: value for name, value in context.items() if options.get(name) is None}
    keywords = VALIDATE.keywords({**options, **inherited})
    natives = [_model_of(each)._native for each in listed]
    result = _native.validate(natives, dataset_of("truth", truth), keywords, partial(deliver, None))
    validation = _validation_of(**result)
    if validation.failed_gates:
        raise GateError(validation)
    return validation


def _model_of(source: AnyModel) -> Model:
    if isinstance(source, Detector):
        return source.model
    return source if isinstance(source, Model) else Model.load(source)


def _validation_of(
    models: list[dict[str, Any]], failed_gates: list[str], text: str, report: str
) -> Validation:
    for figures in models:
        figures["classes"] = [ClassFigures(**of_class) for of_class in figures["classes"]]
    each = [Figures(**figures) for figures in models]
    return Validation(
        **models[0], models=each, failed_gates=failed_gates, text=text, figures=json.loads(report)
    )
