"""The commands of the README and the tutorial work as they are written, and no link of the manual is broken.

The commands run in a stand-in for a built checkout. Three things there are not as a reader has them:

- scripts/demo builds nothing, and only runs its steps. scripts/test does nothing, since this is a part of it.
- A recipe gets the options of LESS_EFFORT besides, since its defaults take minutes on two cores.
- The pages share one practice set, so the tutorial resumes the model that the README has trained.
"""

import csv
import os
import re
import shlex
import subprocess
import sys

import cv2
import pytest

import train_cascade as tc
from support import PROGRAMS, ROOT

LESS_EFFORT = "-numPos 1000 -numNeg 1000 -numStages 4 --mine 10 --refiner-steps 80"
LABELS = {"ahead", "no-entry", "warning"}
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def write_script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/usr/bin/env bash\nset -e\n{text}\n")
    file.chmod(0o755)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    programs = folder / "build/bin"
    trainer = shlex.quote(str(PROGRAMS / "train-cascade"))
    write_script(
        programs / "train-cascade",
        f'[[ " $* " != *" --positives "* ]] || set -- "$@" {LESS_EFFORT}\nexec {trainer} "$@"',
    )
    write_script(programs / "python3", f'exec {shlex.quote(sys.executable)} "$@"')
    for program in (*PROGRAMS.iterdir(), PROGRAMS.parent / "demo/demo-helper"):
        if not (programs / program.name).exists():
            (programs / program.name).symlink_to(program)
    steps = shlex.quote(str(ROOT / "scripts/demo-steps"))
    write_script(
        folder / "scripts/demo",
        f"[[ -e build/demo/detections.png ]] || PATH=$PWD/build/bin:$PATH {steps} build/demo",
    )
    write_script(folder / "scripts/test", "")
    return folder


def follow(page, checkout):
    """Runs a page's commands in one shell, the set-up first, and gives the standard output of each."""
    blocks = [text for kind, text in FENCED.findall((ROOT / page).read_text("utf-8")) if kind == "sh"]
    blocks.sort(key=lambda text: "build/" not in text)
    commands = [line for text in blocks for line in text.replace("\\\n", " ").splitlines()]
    script = "".join(f"{command}\nprintf '\\0'\n" for command in commands)
    shell = subprocess.run(["bash", "-exc", script], cwd=checkout, capture_output=True, text=True)
    assert shell.returncode == 0, shell.stderr
    return dict(zip(commands, shell.stdout.split("\0")))


def printed_by(outputs, pattern):
    [output] = [output for command, output in outputs.items() if re.match(pattern, command)]
    return output


def figure(pattern, output):
    return float(re.search(pattern, output, re.DOTALL)[1])


def boxes_in(table):
    return [row for row in csv.DictReader(table.splitlines()) if float(row["score"]) >= 0.5]


def test_the_readme(checkout):
    outputs = follow("README.md", checkout)
    samples = checkout / "build/demo/samples"

    marked = cv2.imread(str(checkout / "build/demo/detections.png"))
    assert marked.shape == cv2.imread(str(ROOT / "docs/detections.jpg")).shape
    assert (marked != cv2.imread(str(samples / "photo.png"))).any()

    assert "labels:      ahead, no-entry, warning" in printed_by(outputs, "train-cascade --positives")
    assert figure(r"\n  model +([\d.]+)", printed_by(outputs, "validate-cascade")) >= 0.9
    assert "<html" in (samples / "report.html").read_text("utf-8")
    assert {box["label"] for box in boxes_in((samples / "boxes.csv").read_text())} == LABELS
    assert 7 <= len(boxes_in(printed_by(outputs, "python3"))) <= 9

    assert "===== TRAINING 3-stage =====" in printed_by(outputs, "train-cascade .*-vec")
    assert not cv2.CascadeClassifier(str(samples / "faces/cascade.xml")).empty()


@pytest.mark.skipif(not tc.Surf.is_built_in(), reason="--leakage needs SURF")
def test_the_tutorial(checkout):
    outputs = follow("docs/tutorial.md", checkout)
    samples = checkout / "build/demo/samples"

    assert printed_by(outputs, "train-cascade .*--check").count("no flaws") == 2
    assert (samples / "contact-sheet.png").exists()

    training = printed_by(outputs, "train-cascade .*-data")
    assert figure(r"WHOLE DETECTOR.*average precision ([\d.]+)", training) >= 0.9
    assert (samples / "model/strongest-negatives.png").exists()

    validation = printed_by(outputs, "validate-cascade")
    assert figure(r"\n  model +([\d.]+)", validation) >= 0.9
    assert re.search(r"test/planted-copy.jpg +labelled/0.jpg", validation)

    found = boxes_in(printed_by(outputs, "detect-objects"))
    assert {box["label"] for box in found} == LABELS
    assert sorted(os.listdir(samples / "marked")) == sorted(os.listdir(samples / "photos"))
    by_script = boxes_in(printed_by(outputs, "python3"))
    ours = [box for box in found if box["image"] == by_script[0]["image"]]
    assert sorted(box["label"] for box in by_script) == sorted(box["label"] for box in ours)


def prose_of(page):
    return FENCED.sub("", page.read_text("utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Gives the file and the anchor of each link that stays in the project."""
    for link in re.findall(r"\]\(([^)\s:]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield ((page.parent / path).resolve() if path else page), anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {file for file, _ in links_of(ROOT / "README.md")}
