"""Prints what pycocotools makes of each NAME-truth.json and NAME-results.json, as one JSON object."""

import contextlib
import json
import sys

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def figures_of(name: str) -> dict[str, object]:
    truth = COCO(f"{name}-truth.json")
    evaluation = COCOeval(truth, truth.loadRes(f"{name}-results.json"), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    # The axes are overlap, recall, category, range of areas, and most detections.
    precisions = evaluation.eval["precision"][:, :, :, 0, -1]
    labels = [truth.cats[category]["name"] for category in evaluation.params.catIds]
    return {
        "coco_average_precision": evaluation.stats[0],
        "coco_average_precision_50": evaluation.stats[1],
        "coco_average_precision_75": evaluation.stats[2],
        "classes": {label: precisions[:, :, i].mean() for i, label in enumerate(labels)},
    }


with contextlib.redirect_stdout(sys.stderr):
    figures = {name: figures_of(name) for name in sys.argv[1:]}
print(json.dumps(figures))
