"""What the tests of the module share. CASCADE_PROGRAMS names the folder of the built programs."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

import train_cascade as tc

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.getenv("CASCADE_PROGRAMS", ROOT / "build/bin")).resolve()
SHIPPED = Path("/usr/share/opencv4")
FACES = SHIPPED / "haarcascades/haarcascade_frontalface_default.xml"
# A recipe that ends within a second.
QUICK = dict(recipe="fast", width=12, height=12, num_pos=300, num_neg=300, num_stages=3, mine=1, seed=3)
SMALL = dict(QUICK, no_refiner=True)


def clutter(width, height, seed=0, channels=()):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // 6, width // 6, *channels), np.uint8)
    return cv2.resize(coarse, (width, height))


def ring_scene(seed):
    x, y, r = np.random.default_rng(seed).integers((25, 25, 10), (70, 45, 18)).tolist()
    return cv2.circle(clutter(96, 72, seed), (x, y), r - 2, 255, 4), [(x - r, y - r, 2 * r, 2 * r)]


def rings(seeds=range(40)):
    data = tc.Dataset()
    for seed in seeds:
        data.add(*ring_scene(seed))
    return data


def write_rings(folder, seeds=range(40)):
    """Gives the info list."""
    lines = []
    for seed in seeds:
        image, [box] = ring_scene(seed)
        (folder / f"{seed}.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())
        lines.append(f"{seed}.png 1 {' '.join(map(str, box))}\n")
    (folder / "rings.dat").write_text("".join(lines))
    return folder / "rings.dat"


def face_scene():
    """In colour, with drawn faces that the shipped cascades find."""
    face = np.full((48, 48, 3), (170, 190, 220), np.uint8)
    for eye in ((14, 16), (34, 16)):
        cv2.circle(face, eye, 6, (30, 30, 30), -1)
    cv2.rectangle(face, (14, 33), (34, 39), (40, 40, 70), -1)
    scene = clutter(260, 180, channels=(3,)) // 4 + 96
    for x, y, side in ((25, 20, 40), (150, 70, 64), (40, 110, 32)):
        scene[y : y + side, x : x + side] = cv2.resize(cv2.GaussianBlur(face, (0, 0), 2), (side, side))
    return scene


def start_python(code, *arguments):
    """The child can import this file."""
    path = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.getenv("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def output_of(child):
    """It must end well and silently."""
    try:
        output, errors = child.communicate(timeout=120)
    finally:
        child.kill()
    assert (child.returncode, errors) == (0, ""), errors
    return output
