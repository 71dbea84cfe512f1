"""A whole detector of two classes, against the programs and cv2."""

import json
import subprocess

import cv2
import numpy as np
import pytest

import train_cascade as tc
from support import PROGRAMS, QUICK, clutter

COLOURS = {"blue": (255, 40, 40), "red": (40, 40, 255)}


def scene(seed):
    """A ring of each colour, and their boxes by label."""
    random = np.random.default_rng(seed)
    image = cv2.cvtColor(clutter(128, 72, seed) // 2 + 127, cv2.COLOR_GRAY2BGR)
    boxes = {}
    for left, label in zip((0, 64), random.permutation(list(COLOURS)).tolist()):
        x, y, r = random.integers((left + 24, 25, 11), (left + 40, 45, 18)).tolist()
        cv2.circle(image, (x, y), r - 2, COLOURS[label], 4)
        boxes[label] = (x - r, y - r, 2 * r, 2 * r)
    return image, boxes


def write_scenes(table, seeds):
    rows = ["filename,class,xmin,ymin,xmax,ymax"]
    for seed in seeds:
        image, boxes = scene(seed)
        cv2.imwrite(str(table.parent / f"{seed}.png"), image)
        rows += [f"{seed}.png,{label},{x},{y},{x + w},{y + h}" for label, (x, y, w, h) in boxes.items()]
    table.write_text("\n".join(rows))
    return table


def output_of(program, folder, line):
    command = [PROGRAMS / program, *line.split()]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    write_scenes(folder / "seen.csv", range(60))
    write_scenes(folder / "unseen.csv", range(100, 110))
    return folder


@pytest.fixture(scope="module")
def events():
    return []


@pytest.fixture(scope="module")
def result(folder, events):
    places = dict(folder=folder / "model", validate=folder / "unseen.csv")
    return tc.train(folder / "seen.csv", refiner_steps=150, on_event=events.append, **places, **QUICK)


def test_training_describes_the_whole_detector(result, folder, events):
    assert result.model.is_whole and result.model.labels == ["blue", "red"]
    assert result.timings["refining"] > 0
    assert result.detector["labels"] == ["blue", "red"]
    assert {"event": "detector", **result.detector} in events
    assert tc.Model.load(folder / "model").is_whole
    assert not tc.Model.load(folder / "model/cascade.xml").is_whole


def test_each_box_has_its_label_and_a_probability(result):
    image, boxes = scene(200)
    found = tc.Detector(result.model).detect(image)[:2]
    assert {each.label for each in found} == set(boxes)
    for each in found:
        np.testing.assert_allclose(each.box, boxes[each.label], atol=5)
        assert result.detector["min_score"] <= each.score <= 1


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        (dict(min_score=0.01, windows=8, overlap=0.6), "--min-score 0.01 --windows 8 --overlap 0.6"),
        (dict(no_refiner=True, min_score=0), "--no-refiner --min-score 0"),
    ],
)
def test_a_saved_model_gives_the_boxes_of_the_program(result, folder, tmp_path, options, flags):
    result.model.save(tmp_path)
    [listed] = json.loads(output_of("detect-objects", folder, f"--model model 100.png --format json {flags}"))
    found = tc.Detector(tmp_path).detect(scene(100)[0], **options)
    assert found and [(*each.box, each.score, each.label) for each in found] == [
        tuple(each.values()) for each in listed["detections"]
    ]


def test_the_classifier_gives_the_boxes_of_cv2_even_for_a_folder(result, folder):
    image = scene(200)[0]
    expected = cv2.CascadeClassifier(str(folder / "model/cascade.xml")).detectMultiScale(image).tolist()
    classifier = tc.CascadeClassifier(folder / "model")
    for neighbors in (3, None):
        assert sorted(classifier.detectMultiScale(image, minNeighbors=neighbors).tolist()) == sorted(expected)


def test_validation_has_each_class_and_scores_results_like_their_model(result, folder):
    output_of("detect-objects", folder, "--model model unseen.csv --min-score 0 --output found.csv")
    validation = tc.validate(result.model, folder / "unseen.csv", results=folder / "found.csv")
    assert [(each.label, each.objects) for each in validation.classes] == [("blue", 10), ("red", 10)]
    mean = np.mean([each.average_precision for each in validation.classes])
    assert result.validation.average_precision == validation.average_precision == pytest.approx(mean)
    assert validation.average_precision > max(0.8, validation.coco_average_precision)
    assert [sum(row) for row in validation.confusions[:2]] == [10, 10]
    assert validation.min_score == result.detector["min_score"]
    assert validation.models[1].average_precision == pytest.approx(mean)
    alone = tc.validate([], folder / "unseen.csv", results=[folder / "found.csv"])
    assert alone.models == validation.models[1:]


def test_options_of_the_other_kind_of_model_raise(result, folder):
    image = scene(200)[0]
    with pytest.raises(ValueError, match="min_neighbors"):
        tc.Detector(result.model).detect(image, min_neighbors=3, min_score=0.5)
    with pytest.raises(ValueError, match="whole detector"):
        tc.Detector(folder / "model/cascade.xml").detect(image, windows=8)


def test_boxes_in_memory_take_labels(result):
    data = tc.Dataset()
    for image, boxes in map(scene, range(100, 110)):
        data.add(image, boxes.values(), boxes.keys())
    assert tc.validate(result.model, data).classes == result.validation.classes
    with pytest.raises(ValueError, match="1 labels for 2 boxes"):
        data.add(image, boxes.values(), ["red"])
    with pytest.raises(TypeError, match="a name for each box"):
        data.add(image, boxes.values(), "ab")
