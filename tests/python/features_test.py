"""Hog and Filter against cv2, and Surf against what it must find."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import train_cascade as tc
from support import PROGRAMS, clutter

GREY = clutter(120, 168)
COLOUR = clutter(96, 144, channels=(3,))
KERNEL = np.array([[1, 2, 0], [-3, 1, 1]], np.float32)
needs_surf = pytest.mark.skipif(not tc.Surf.is_built_in(), reason="SURF is not built in")


def assert_same_rows(ours, theirs):
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, theirs.reshape(-1, ours.shape[1]), rtol=0, atol=1e-5)


def test_hog_descriptors_of_a_list():
    images = [GREY, COLOUR, COLOUR[::-1, 7:, ::-1]]
    for image, rows in zip(images, tc.Hog().compute(images)):
        assert rows.shape[1] == 3780
        assert_same_rows(rows, cv2.HOGDescriptor().compute(image))
    assert tc.Hog().compute([]) == []


def test_hog_geometry_and_files(tmp_path):
    ours = tc.Hog(
        window=(24, 32),
        block=(12, 16),
        block_stride=(6, 4),
        cell=(6, 8),
        bins=7,
        sigma=3,
        gamma=False,
        signed=True,
    )
    theirs = cv2.HOGDescriptor((24, 32), (12, 16), (6, 4), (6, 8), 7, 1, 3, 0, 0.2, False, 64, True)
    assert ours.descriptor_size == theirs.getDescriptorSize()
    assert_same_rows(
        ours.compute(GREY, stride=(12, 8), padding=(6, 4)), theirs.compute(GREY, (12, 8), (6, 4))
    )
    corners = [(3, 5), (40, 61)]
    assert_same_rows(ours.compute(GREY, locations=corners), theirs.compute(GREY, locations=corners))
    theirs.save(str(tmp_path / "theirs.xml"))
    ours.save(tmp_path / "ours.xml")
    ours.save(tmp_path / "ours.xml")
    with pytest.raises(ValueError, match="overwrite"):
        ours.save(tmp_path / "theirs.xml")
    reloaded = cv2.HOGDescriptor(str(tmp_path / "ours.xml"))
    assert_same_rows(tc.Hog.load(tmp_path / "theirs.xml").compute(GREY), reloaded.compute(GREY))


def test_hog_detections():
    theirs = cv2.HOGDescriptor()
    weights = cv2.HOGDescriptor_getDefaultPeopleDetector()
    theirs.setSVMDetector(weights)
    boxes, scores = theirs.detectMultiScale(GREY, -3, (8, 8), (0, 0), 1.1, 0)
    expected = sorted(np.column_stack([boxes, scores]).tolist())
    assert len(expected) > 5
    for finder in (tc.Hog(weights=weights), tc.Detector("hog:people")):
        found = finder.detect(GREY, hit_threshold=-3, stride=8, scale_factor=1.1, min_neighbors=0)
        np.testing.assert_allclose(sorted([*each.box, each.score] for each in found), expected, atol=1e-4)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float32])
def test_filters_keep_type_and_shape(dtype):
    images = [GREY.astype(dtype), COLOUR.astype(dtype)[100:3:-2, 5:50]]
    for image, result in zip(images, tc.Filter(KERNEL).apply(images)):
        assert result.dtype == dtype and result.flags.writeable
        np.testing.assert_array_equal(result, cv2.filter2D(image, -1, KERNEL))


def test_filter_options():
    ours = tc.Filter(KERNEL, dtype=np.int16, anchor=(2, 0), delta=7, border="replicate").apply(GREY)
    theirs = cv2.filter2D(GREY, cv2.CV_16S, KERNEL, None, (2, 0), 7, cv2.BORDER_REPLICATE)
    np.testing.assert_array_equal(ours, theirs)
    ours = tc.Filter([1, 2, -1], KERNEL[1:].T, dtype="float32", border=cv2.BORDER_REFLECT).apply(COLOUR)
    theirs = cv2.sepFilter2D(
        COLOUR, cv2.CV_32F, np.float32([1, 2, -1]), KERNEL[1], borderType=cv2.BORDER_REFLECT
    )
    np.testing.assert_array_equal(ours, theirs)
    ours = tc.Filter(KERNEL[1:], convolve=True).apply(GREY)
    np.testing.assert_array_equal(ours, cv2.filter2D(GREY, -1, KERNEL[1:, ::-1]))


def test_a_list_of_several_batches_keeps_its_order():
    images = [np.broadcast_to(np.uint8(value), (3000, 3000)) for value in range(5)]
    assert [each[-1, -1] for each in tc.Filter([[2]]).apply(images)] == [0, 2, 4, 6, 8]


def test_threads_share_a_hog():
    hog = tc.Hog()
    images = [clutter(96 + 8 * i, 160, i) for i in range(12)]
    with ThreadPoolExecutor(4) as pool:
        for image, rows in zip(images, pool.map(hog.compute, images)):
            assert_same_rows(rows, cv2.HOGDescriptor().compute(image))


@needs_surf
def test_surf_finds_a_spot_unless_it_is_masked():
    flat = np.full((120, 160), 200, np.uint8)
    spot = cv2.GaussianBlur(cv2.circle(flat.copy(), (100, 50), 8, 0, -1), (0, 0), 2)
    found, masked, none = tc.Surf(strongest=1).detect([spot, spot, flat], [None, flat * 0, None])
    np.testing.assert_allclose(found.keypoints[:, :2], [[100, 50]], atol=1)
    assert [each.descriptors.shape for each in (found, masked, none)] == [(1, 64), (0, 64), (0, 64)]
    assert none.keypoints.shape == (0, 7)


@needs_surf
def test_surf_gives_the_rows_of_the_program(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), GREY)
    flags = ["--threshold", "400", "--octaves", "3", "--layers", "2", "--extended", "--output", "a.npy"]
    subprocess.run([PROGRAMS / "image-features", "surf", "a.png", *flags], cwd=tmp_path, check=True)
    surf = tc.Surf(threshold=400, octaves=3, layers=2, extended=True, device="cpu")
    found = surf.detect(GREY)
    assert len(found.keypoints) > 20
    np.testing.assert_array_equal(np.hstack(found), np.load(tmp_path / "a.npy"))
    np.testing.assert_array_equal(np.hstack(surf.describe(GREY, found.keypoints[:9])), np.hstack(found)[:9])
    with pytest.raises(ValueError, match="rows of 7"):
        surf.describe(GREY, found.descriptors)
    with pytest.raises(ValueError, match="as many"):
        surf.detect([GREY, GREY], [GREY])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: tc.Hog(window=(65, 128)), ValueError),
        (lambda: tc.Hog(window=(64.5, 128)), TypeError),
        (lambda: tc.Hog(device="abacus"), ValueError),
        (lambda: tc.Hog().detect(GREY), ValueError),
        (lambda: tc.Hog().compute(GREY.astype(np.float32)), ValueError),
        (lambda: tc.Hog().compute([GREY, None]), TypeError),
        (lambda: tc.Hog.load("missing.xml"), tc.InputError),
        (lambda: tc.Filter([1, 2, 1]), ValueError),
        (lambda: tc.Filter(KERNEL, KERNEL), ValueError),
        (lambda: tc.Filter(KERNEL, border="wrap"), ValueError),
        (lambda: tc.Filter(KERNEL, dtype=np.int32), TypeError),
        (lambda: tc.Filter(KERNEL).apply(GREY.astype(np.float64)), ValueError),
    ],
)
def test_wrong_arguments_raise(call, error):
    with pytest.raises(error):
        call()
