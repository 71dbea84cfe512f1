"""How the module lives in a process: the GIL, Ctrl-C, its exit, and another cv2."""

import signal
import sys
import threading

import pytest

import train_cascade as tc
from support import FACES, SMALL, clutter, output_of, rings, start_python

IMAGE = clutter(240, 240)


def calls():
    """Each is made ready here, since cv2 and the reading of files release the GIL too."""
    data, detector = rings(), tc.Detector(FACES)
    yield "train", lambda: tc.train(data, **SMALL)
    yield "validate", lambda: tc.validate(detector, data)
    yield "detect", lambda: detector.detect(IMAGE)
    hog, blur = tc.Hog(), tc.Filter([[0.1] * 9] * 5)
    yield "Hog", lambda: hog.compute(IMAGE)
    yield "Filter", lambda: blur.apply(IMAGE)
    if tc.Surf.is_built_in():
        surf = tc.Surf()
        yield "Surf", lambda: surf.detect(IMAGE)


def lets_another_thread_run(call):
    """Python must not switch threads by itself."""
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: (go.wait(), ran.set()))
    other.start()
    go.set()
    for _ in range(200):
        if not ran.is_set():
            call()
    result = ran.is_set()
    other.join()
    return result


def test_long_calls_release_the_gil():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        assert not lets_another_thread_run(lambda: sum(range(1000)))
        assert [name for name, call in calls() if not lets_another_thread_run(call)] == []
    finally:
        sys.setswitchinterval(interval)


INTERRUPTED = """
import logging, signal, threading
import train_cascade as tc
from support import *

class Announce(logging.Handler):
    def emit(self, record):
        # Later, so that the signal comes while the library works and not in this handler.
        if record.getMessage().startswith("device"):
            threading.Timer(0.2, print, ["working"], {"flush": True}).start()

signal.signal(signal.SIGINT, signal.default_int_handler)
logging.basicConfig(level="INFO", handlers=[Announce()])
large, image = tc.Dataset(), clutter(600, 600)
for _ in range(300):
    large.add(image, [(0, 0, 50, 50)])
try:
    %s
except KeyboardInterrupt:
    print("interrupted", len(tc.Detector(FACES).detect(face_scene())) > 0)
"""


# Either would take far longer than `output_of` waits.
@pytest.mark.parametrize(
    "call",
    [
        "tc.train(rings(), first_stage=100000, max_weak_count=100000, max_features_per_window=1e6)",
        "tc.validate(FACES, large, scale_factor=1.005, threads=1, device='cpu')",
    ],
    ids=["train", "validate"],
)
def test_ctrl_c_raises_keyboard_interrupt(call):
    child = start_python(INTERRUPTED % call)
    first = child.stdout.readline()
    child.send_signal(signal.SIGINT)
    assert first + output_of(child) == "working\ninterrupted True\n"


def test_python_exits_while_a_daemon_thread_detects():
    code = """
import threading
from support import *
detector, image, running = tc.Detector(FACES), clutter(60, 60), threading.Event()
def watch():
    while True:
        detector.detect(image)
        running.set()
threading.Thread(target=watch, daemon=True).start()
print(running.wait())
"""
    assert output_of(start_python(code)) == "True\n"


@pytest.mark.parametrize("modules", ["cv2, train_cascade", "train_cascade, cv2"])
def test_cv2_may_be_imported_before_or_after(modules, tmp_path):
    code = f"""
import sys, {modules}
from support import *
scene, file = face_scene(), sys.argv[1] + "/scene.tif"
ours, theirs = (sorted(m.CascadeClassifier(str(FACES)).detectMultiScale(scene).tolist()) for m in (tc, cv2))
cv2.imwrite(file, scene)
Path(sys.argv[1], "truth.dat").write_text("scene.tif 1 %d %d %d %d" % tuple(theirs[0]))
print(ours == theirs, tc.validate(FACES, sys.argv[1] + "/truth.dat").recall)
"""
    assert output_of(start_python(code, tmp_path)) == "True 1.0\n"
