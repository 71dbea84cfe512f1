"""train and validate, against the programs and cv2."""

import json
import logging
import pickle
import re
import subprocess
import threading

import cv2
import numpy as np
import pytest

import train_cascade as tc
from support import PROGRAMS, ROOT, SMALL, clutter, ring_scene, rings, write_rings

TRUTH = range(100, 110)


@pytest.fixture(scope="module")
def result():
    return tc.train(rings(), validate=rings(TRUTH), **SMALL)


def run(program, folder, line):
    subprocess.run([PROGRAMS / program, *line.split()], cwd=folder, check=True, capture_output=True)


def bytes_of(model, folder):
    model.save(folder / "saved.xml")
    return (folder / "saved.xml").read_bytes()


def test_the_example_of_the_manual(capsys):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)[1]
    names = {}
    exec(example, names)
    assert float(capsys.readouterr().out.split()[-1]) >= 0.9
    image, [box] = names["scene"]()
    np.testing.assert_allclose(names["detector"].detect(image)[0].box, box, atol=6)


def test_memory_files_and_flags_give_one_model(result, tmp_path):
    info = write_rings(tmp_path)
    flags = "--recipe fast -w 12 -h 12 -numPos 300 -numNeg 300 -numStages 3 --mine 1 --seed 3 --no-refiner"
    run("train-cascade", tmp_path, f"-data flags --positives rings.dat {flags}")
    tc.train([info], folder=tmp_path / "keywords", **SMALL)
    expected = (tmp_path / "flags/cascade.xml").read_bytes()
    assert (tmp_path / "keywords/cascade.xml").read_bytes() == expected
    assert bytes_of(result.model, tmp_path) == expected


def test_classic_keywords_give_the_model_of_the_flags(tmp_path):
    write_rings(tmp_path)
    cv2.imwrite(str(tmp_path / "clutter.png"), clutter(300, 240))
    (tmp_path / "bg.txt").write_text(f"{tmp_path}/clutter.png\n")
    run("create-samples", tmp_path, "-info rings.dat -vec rings.vec -num 40 -w 10 -h 12")
    flags = "-w 10 -h 12 -numPos 35 -numNeg 200 -numStages 2 -bt RAB -minHitRate 0.96875 -baseFormatSave"
    run("train-cascade", tmp_path, f"-data flags -vec rings.vec -bg bg.txt {flags}")
    sizes = dict(width=np.uint8(10), height=12, num_pos=35, num_neg=200, num_stages=2, max_depth=None)
    paths = dict(folder=tmp_path / "keywords", vec=bytes(tmp_path / "rings.vec"), bg=str(tmp_path / "bg.txt"))
    result = tc.train(
        [], boost_type="RAB", min_hit_rate=np.float32(0.96875), base_format_save=np.True_, **sizes, **paths
    )
    assert result.assessment is None and result.validation is None
    assert (tmp_path / "keywords/cascade.xml").read_bytes() == (tmp_path / "flags/cascade.xml").read_bytes()


def test_the_result_describes_a_model_that_cv2_runs(result, tmp_path):
    model = result.model
    assert (model.window, model.stage_count, model.label, result.reason) == (
        (12, 12),
        3,
        "object",
        "all_stages",
    )
    assert result.timings["search"] > 0
    assert result.validation.recall == tc.validate(model, rings(TRUTH)).recall > 0.5
    model.save(tmp_path / "folder")
    image = ring_scene(200)[0]
    settings = result.assessment["settings"]
    scale, neighbors, least, most = settings.values()
    boxes = cv2.CascadeClassifier(str(tmp_path / "folder/cascade.xml")).detectMultiScale(
        image, scale, neighbors, 0, least, most
    )
    found = tc.Detector(tmp_path / "folder").detect(image, **settings)
    assert sorted(list(each.box) for each in found) == sorted(boxes.tolist())


def test_saving_keeps_other_files(result, tmp_path):
    (tmp_path / "notes.xml").write_text("<notes/>")
    with pytest.raises((ValueError, tc.InputError), match="overwrite"):
        result.model.save(tmp_path / "notes.xml")
    result.model.save(tmp_path / "notes.xml", overwrite=True)
    assert tc.Model.load(tmp_path / "notes.xml").stage_count == 3


def test_validation_has_the_figures_of_the_program(result, tmp_path):
    info = write_rings(tmp_path, TRUTH)
    result.model.save(tmp_path / "model.xml")
    run("validate-cascade", tmp_path, "--model model.xml --truth rings.dat --min-neighbors 5 --json all.json")
    sources = [tmp_path / "model.xml", result.model, tc.Detector(result.model, threads=1)]
    validation = tc.validate(sources, info, min_neighbors=5)
    assert validation.models == [validation.models[0]] * 3
    assert "recall" in validation.text
    ours, theirs = (
        validation.figures["models"][0],
        json.loads((tmp_path / "all.json").read_text())["models"][0],
    )
    for name in ("recall", "precision", "false_positives_per_image", "average_precision"):
        assert getattr(validation, name) == pytest.approx(ours[name]) == theirs[name]


def test_classes_and_splits_choose_the_boxes(result, tmp_path):
    rows = ["filename,class,xmin,ymin,xmax,ymax,split"]
    for seed in TRUTH:
        [(x, y, side, _)] = ring_scene(seed)[1]
        split = "test" if seed < 104 else "train"
        rows += [
            f"{seed}.png,ring,{x},{y},{x + side},{y + side},{split}",
            f"{seed}.png,corner,0,0,13,13,{split}",
        ]
    write_rings(tmp_path, TRUTH)
    (tmp_path / "boxes.csv").write_text("\n".join(rows))
    corners = tc.Dataset.open(tmp_path / "boxes.csv", classes=["corner"])
    assert tc.validate(result.model, corners).recall < 0.5
    for split, seeds in (("test", TRUTH[:4]), ("train", TRUTH[4:])):
        chosen = tc.validate(result.model, corners.split(split), classes="ring")
        assert chosen.models == tc.validate(result.model, rings(seeds)).models


def test_a_failed_gate_carries_the_validation(result):
    wrong = tc.Dataset().add(clutter(96, 72), np.array([[5, 5, 30, 30]]))
    with pytest.raises(tc.GateError, match="recall") as raised:
        tc.validate(result.model, wrong, min_recall=0.9)
    assert pickle.loads(pickle.dumps(raised.value)).validation.recall == 0


def test_an_exception_in_a_callback_stops_a_run_that_then_resumes(result, tmp_path, caplog):
    folder = tmp_path / "caf\udce9"
    events = []

    def fail_at_second_stage(event):
        assert threading.current_thread() is threading.main_thread()
        if event == {"event": "stage_start", "stage": 1}:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        tc.train(rings(), folder=folder, on_event=fail_at_second_stage, **SMALL)
    assert not (folder / "cascade.xml").exists()
    with caplog.at_level(logging.INFO, "train_cascade"):
        resumed = tc.train(rings(), folder=folder, on_event=events.append, **SMALL)
    assert bytes_of(resumed.model, tmp_path) == bytes_of(result.model, tmp_path)
    assert [each["loaded_stages"] for each in events if each["event"] == "start"] == [1]
    assert {"event": "stop", "reason": "all_stages", "stages": 3} in events
    assert "device: " in caplog.text


def test_objects_like_their_backgrounds_are_a_poor_result():
    data = tc.Dataset()
    for seed in range(60):
        data.add(clutter(96, 72, seed), [(20 + seed % 7, 20 + seed % 5, 30, 30)])
    with pytest.raises(tc.PoorResultError, match="no usable model"):
        tc.train(data, **{**SMALL, "num_stages": None})


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"numPos": None}, TypeError, "'numPos'; did you mean 'num_pos'"),
        ({"folder": True}, TypeError, "folder"),
        ({"seed": [1, 2]}, TypeError, "seed"),
        ({"negatives": [clutter(60, 60)]}, TypeError, "Dataset.add"),
        ({"num_pos": 2.5}, ValueError, "num_pos"),
        ({"num_pos": 2**40}, ValueError, "too large"),
        ({"shift": float("nan")}, ValueError, "shift"),
        ({"recipe": "quick"}, ValueError, "balanced"),
        ({"device": "abacus"}, ValueError, "device"),
        ({"negatives": "missing-\udce9"}, tc.InputError, "missing-"),
    ],
)
def test_wrong_options_raise(options, error, text):
    with pytest.raises(error, match=text):
        tc.train(rings(), **{**SMALL, **options})


@pytest.mark.parametrize("boxes", [(1, 2, 30, 40), [(1, 2, 30)], np.float32([[0.1, 0.2, 0.3, 0.4]])])
def test_a_box_is_four_whole_numbers(boxes):
    with pytest.raises(TypeError, match="4 whole numbers"):
        tc.Dataset().add(clutter(60, 60), boxes)
