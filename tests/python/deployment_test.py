"""A trained folder's detect.py gives the boxes of detect-objects, with whichever cv2 this Python has."""

import csv
import importlib.util
import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

import train_cascade as tc
from support import PROGRAMS, QUICK, ROOT, clutter

COLOURS = {"red": (40, 40, 255), 'green, "pale"': (120, 255, 120)}


def scene(seed, width=160, height=120):
    """Rings of two colours, in rows of name, left, top, right and bottom."""
    random = np.random.default_rng(seed)
    image, rows = clutter(width, height, seed, (3,)) // 2, []
    for x in range(30, width - 20, 50):
        y, r = random.integers((20, 9), (height - 20, 20)).tolist()
        name = list(COLOURS)[random.integers(2)]
        cv2.circle(image, (x, y), r - 2, COLOURS[name], 4)
        rows.append([name, x - r, y - r, x + r, y + r])
    return image, rows


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    with (data / "boxes.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["filename", "class", "xmin", "ymin", "xmax", "ymax"])
        for seed in range(20):
            image, rows = scene(seed)
            cv2.imwrite(str(data / f"{seed}.png"), image)
            table.writerows([f"{seed}.png", *row] for row in rows)
    model = tmp_path_factory.mktemp("model")
    tc.train(data, folder=model, device="cpu", refiner_steps=60, **QUICK)
    # Doubtful boxes are the first to show a difference.
    settings = json.loads((model / "detector.json").read_text())
    settings["search"].update(min_score=0, windows=16)
    (model / "detector.json").write_text(json.dumps(settings))
    return model


def rows_of(*command):
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return list(csv.DictReader(output.splitlines()))


def test_the_script_prints_our_boxes(folder, tmp_path):
    pictures = [tmp_path / f"{seed}.png" for seed in range(100, 108)]
    for seed, picture in enumerate(pictures, 100):
        image = scene(seed, 321, 203)[0]
        cv2.imwrite(str(picture), image if seed % 4 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))

    def scores(rows):
        keys = ("image", "x", "y", "width", "height", "label")
        return {tuple(row[key] for key in keys): float(row["score"]) for row in rows}

    ours = scores(rows_of(PROGRAMS / "detect-objects", "--device", "cpu", "--model", folder, *pictures))
    theirs = scores(rows_of(sys.executable, folder / "detect.py", *pictures))
    assert len(ours) >= 48
    assert {key[-1] for key in ours} == set(COLOURS)
    same = [key for key in ours if abs(ours[key] - theirs.get(key, -1)) < 1e-3]
    # cv2.dnn sums in another order, and now and then that rounds an edge to the next pixel.
    assert len(same) >= 0.98 * max(len(ours), len(theirs))


def test_the_script_can_be_imported(folder):
    assert (folder / "detect.py").read_text() == (ROOT / "trainer/model/detect.py").read_text()
    spec = importlib.util.spec_from_file_location("detect", folder / "detect.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    detector = module.Detector()
    image, rows = scene(200)
    found = detector.detect(image)
    ours = tc.Detector(folder, device="cpu").detect(image)
    assert [each.box for each in found[: len(rows)]] == [each.box for each in ours[: len(rows)]] != []
    assert detector.detect(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)) == found
    assert detector.detect(np.zeros((3, 3), np.uint8)) == []
    with pytest.raises(ValueError, match="8-bit"):
        detector.detect(image.astype(np.uint16))
