"""CascadeClassifier and Detector, against cv2."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import train_cascade as tc
from support import FACES, SHIPPED, clutter, face_scene

SCENE = face_scene()
GREY = cv2.cvtColor(SCENE, cv2.COLOR_BGR2GRAY)
OLD_FORMAT = SHIPPED / "haarcascades/haarcascade_licence_plate_rus_16stages.xml"


@pytest.fixture(scope="module")
def both():
    return tc.CascadeClassifier(FACES), cv2.CascadeClassifier(str(FACES))


def assert_same(ours, theirs):
    """Takes tuples of results that have a row for each box."""
    forms = [[(type(a), np.shape(a), getattr(a, "dtype", None)) for a in each] for each in (ours, theirs)]
    assert forms[0] == forms[1]
    rows = [sorted(np.column_stack(each).tolist()) for each in (ours, theirs)]
    np.testing.assert_allclose(*rows, rtol=0, atol=1e-4)


def assert_same_calls(both, image, *arguments, **keywords):
    """Gives the number of boxes."""
    boxes = [each.detectMultiScale(image, *arguments, **keywords) for each in both]
    assert_same(*[(each,) for each in boxes])
    assert_same(*[each.detectMultiScale2(image, *arguments, **keywords) for each in both])
    assert_same(
        *[each.detectMultiScale3(image, *arguments, **keywords, outputRejectLevels=True) for each in both]
    )
    return len(boxes[0])


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        ((), {}),
        ((None, None), {}),
        ((1.2, 1, cv2.CASCADE_SCALE_IMAGE, (40, 40), [90, 90]), {}),
        ((np.float32(1.3), np.int64(0)), {}),
        ((), {"scaleFactor": 1.05, "minNeighbors": 8, "minSize": np.array([60, 60])}),
        ((), {"minNeighbors": -1, "minSize": (-5, -5), "maxSize": (100000, 100000)}),
        ((), {"minNeighbors": 0, "minSize": (56, 56), "maxSize": (30, 30)}),
        ((), {"maxSize": (0, 30)}),
    ],
)
def test_the_three_calls_give_the_results_of_cv2(both, arguments, keywords):
    assert assert_same_calls(both, GREY, *arguments, **keywords) > 0


def read_only(image):
    return np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape)


@pytest.mark.parametrize(
    "image",
    [
        SCENE,
        cv2.cvtColor(SCENE, cv2.COLOR_BGR2BGRA),
        GREY[..., None],
        SCENE[:, ::-1, ::-1],
        SCENE[5:170, 9:250, 1],
        np.asfortranarray(GREY),
        read_only(GREY),
        np.broadcast_to(GREY[..., None], SCENE.shape),
    ],
    ids=["colour", "alpha", "one-channel", "reversed", "cut", "by-columns", "read-only", "broadcast"],
)
def test_colour_and_views_are_read_as_cv2_reads_them(both, image):
    assert assert_same_calls(both, image) > 0


@pytest.mark.parametrize(
    "image", [GREY * 0, GREY[:5, :5], GREY[:0], None], ids=["flat", "tiny", "empty", "none"]
)
def test_nothing_found_gives_empty_tuples(both, image):
    assert assert_same_calls(both, image) == 0
    assert both[0].detectMultiScale3(image) == both[1].detectMultiScale3(image)


def test_without_reject_levels_there_are_only_boxes(both):
    boxes, levels, weights = both[0].detectMultiScale3(GREY)
    assert_same((boxes,), (both[1].detectMultiScale(GREY),))
    assert levels == weights == ()


@pytest.mark.parametrize(
    "file", [OLD_FORMAT, SHIPPED / "lbpcascades/lbpcascade_frontalface.xml"], ids=["old", "LBP"]
)
def test_other_kinds_of_file(file):
    both = tc.CascadeClassifier(), cv2.CascadeClassifier()
    assert [each.load(str(file)) for each in both] == [True, True]
    assert both[0].getOriginalWindowSize() == both[1].getOriginalWindowSize()
    image = clutter(300, 240)
    cv2.rectangle(image, (60, 100), (215, 136), 255, -1)
    cv2.putText(image, "A123BC77", (64, 128), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 0, 2)
    assert sum(assert_same_calls(both, each, 1.1, 0) for each in (image, GREY)) > 0


def test_a_missing_file_leaves_it_empty_and_a_damaged_one_raises(tmp_path, caplog):
    missing = str(tmp_path / "missing.xml")
    for kind in (tc.CascadeClassifier, cv2.CascadeClassifier):
        classifier = kind(str(FACES))
        assert [kind().empty(), kind(missing).empty(), classifier.empty()] == [True, True, False]
        assert [classifier.load(missing), classifier.empty()] == [False, True]
    assert "missing.xml" in caplog.text
    with pytest.raises(ValueError, match="empty"):
        tc.CascadeClassifier().detectMultiScale(GREY)
    (tmp_path / "cut.xml").write_bytes(FACES.read_bytes()[:5000])
    with pytest.raises(tc.InputError, match=r"cut\.xml"):
        tc.CascadeClassifier(tmp_path / "cut.xml")


def test_threads_share_a_detector(both):
    detector = tc.Detector(FACES, device="cpu", threads=1)
    images = [np.roll(GREY, shift, 1) for shift in range(8)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda image: detector.detect(image, min_size=(30, 30)), images))
    for image, found in zip(images, results):
        boxes = both[1].detectMultiScale(image, minSize=(30, 30))
        assert sorted(list(each.box) for each in found) == sorted(boxes.tolist())
        assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
        assert {each.label for each in found} == {"object"}


def test_paths_need_not_be_utf8(tmp_path):
    file = tmp_path / "caf\udce9.xml"
    with pytest.raises(tc.InputError, match=r"caf\\xe9"):
        tc.Model.load(file)
    shutil.copy(FACES, file)
    assert tc.Model.load(file).window == tc.Model.load(bytes(file)).window == (24, 24)
    with pytest.raises(ValueError, match="null"):
        tc.Model.load(f"{FACES}\0.txt")


@pytest.mark.parametrize(
    ("image", "error"),
    [
        (GREY.astype(np.int8), TypeError),
        (GREY > 0, TypeError),
        (GREY.astype(">u2"), TypeError),
        (GREY.tolist(), TypeError),
        (None, TypeError),
        (GREY.astype(np.float32), ValueError),
        (GREY[0], ValueError),
        (GREY[:0], ValueError),
        (SCENE[..., :2], ValueError),
        (SCENE[None], ValueError),
        (SCENE.transpose(2, 0, 1), ValueError),
    ],
)
def test_other_types_and_shapes_raise(image, error):
    detector = tc.Detector(OLD_FORMAT)
    for call in (detector.detect, tc.Dataset().add):
        with pytest.raises(error):
            call(image)
