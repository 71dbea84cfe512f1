"""Tests scripts/sweep as a user runs it. CASCADE_PROGRAMS names the folder of the built programs."""

from __future__ import annotations

import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest

from support import write_rings

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.getenv("CASCADE_PROGRAMS", ROOT / "build/bin")).resolve()
SWEEP = ROOT / "scripts/sweep"
AWKWARD = 'it\'s "a" {1} $(set) & é'
FLAGS = ["--device", "cpu", "-w", "12", "-h", "12", "-featureType", "LBP", "-numPos", "150", "-numNeg", "300"]
ONE_JOB = ["--sets", ".", "--grid", "-numStages=2"]

# Like ssh, it gives a shell one line, passes its input on, and passes on no signal, folder or variable.
FAKE_SSH = """
echo "$2" >>logins
[ "$2" != down ] || exit 255
cd / && exec 3<&0
env -i PATH="$PATH" setsid sh -c "$3" <&3 &
wait $!
"""


def draw_clutter(width: int, height: int, random: np.random.Generator) -> Any:
    coarse = random.integers(0, 256, (height // 3, width // 3), dtype=np.uint8)
    return cv2.resize(coarse, (width, height))


def draw_face(side: int, clutter_share: float, random: np.random.Generator) -> Any:
    face = np.full((48, 48), 200, np.uint8)
    for eye in ((14, 16), (34, 16)):
        cv2.circle(face, eye, 6, (30,), -1)
    cv2.rectangle(face, (14, 33), (34, 39), (50,), -1)
    # A detector needs several hits on a face, so it has to learn some that are off centre.
    left, top, right, bottom = random.integers(0, 7, 4)
    small = cv2.resize(face[top : 48 - bottom, left : 48 - right], (side, side), interpolation=cv2.INTER_AREA)
    return cv2.addWeighted(small, 1 - clutter_share, draw_clutter(side, side, random), clutter_share, 0)


def write_training_set(folder: Path, seed: int) -> None:
    random = np.random.default_rng(seed)
    folder.mkdir(exist_ok=True)
    # Among clean faces one stage does the work of several, and training ends early.
    faces = [draw_face(12, random.uniform(0, 0.5), random) for _ in range(200)]
    samples = b"".join(b"\0" + face.astype("<i2").tobytes() for face in faces)
    (folder / "positives.vec").write_bytes(struct.pack("<iihh", len(faces), 12 * 12, 0, 0) + samples)
    for i in range(4):
        (folder / f"{i}.png").write_bytes(cv2.imencode(".png", draw_clutter(240, 180, random))[1].tobytes())
    (folder / "bg.txt").write_text("".join(f"{i}.png\n" for i in range(4)))


def write_truth(folder: Path) -> None:
    random = np.random.default_rng(5)
    for i in range(4):
        scene = np.full((120, 160), 128, np.uint8)
        for x in (20, 100):
            scene[40:64, x : x + 24] = draw_face(24, 0.2, random)
        cv2.imwrite(str(folder / f"scene{i}.png"), scene)
    (folder / "truth.dat").write_text("".join(f"scene{i}.png 2 20 40 24 24 100 40 24 24\n" for i in range(4)))


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Workspace:
    """A data set, and the folder of results, have names that a shell could misread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.out = path / f"{AWKWARD}{{= 1 =}}out"
        self.launcher = SWEEP
        self.environment = {**os.environ, "PATH": f"{path}/fakes:{PROGRAMS}:{os.environ['PATH']}"}
        write_training_set(path, 1)
        write_training_set(path / AWKWARD, 2)
        write_truth(path)

    def fake(self, program: str, script: str) -> Path:
        path = self.path / "fakes" / program
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o700)
        return path

    def command(self, *options: str) -> list[str | Path]:
        common = ["--out", str(self.out), "--truth", "truth.dat", "--validate-option", "--frame-size=64"]
        return [
            self.launcher,
            *common,
            *options,
            "--",
            "-vec",
            "{}/positives.vec",
            "-bg",
            "{}/bg.txt",
            *FLAGS,
        ]

    def run(self, command: list[str | Path], **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.path,
            env={**self.environment, **variables},
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
            check=False,
        )

    def sweep(self, *options: str, **variables: str) -> subprocess.CompletedProcess[str]:
        return self.run(self.command(*options), **variables)

    def ranking(self) -> Any:
        return json.loads((self.out / "ranking.json").read_bytes())

    def model_of(self, job: dict[str, str]) -> bytes:
        return (self.out / "jobs" / job["job"] / "model/cascade.xml").read_bytes()


@pytest.fixture
def workspace(tmp_path: Path) -> Workspace:
    return Workspace(tmp_path)


def test_ranks_jobs_outlives_a_failure_and_redoes_only_what_has_changed(workspace: Workspace) -> None:
    first = workspace.sweep("--jobs", "2", "--sets", ".", AWKWARD, "missing", "--grid", "-numStages=1,5")
    assert first.returncode == 1
    assert first.stderr.count(": done\n") == 4, first.stderr
    assert f"  {AWKWARD} -numStages 5\n" in first.stdout
    assert "missing -numStages 1: failed: train-cascade: error: " in first.stdout
    ranking = workspace.ranking()
    assert len(ranking) == 6
    recalls = [job["mean_recall"] for job in ranking[:4]]
    assert recalls == sorted(recalls, reverse=True)
    assert recalls[0] > recalls[3]
    assert (workspace.out / "best.xml").read_bytes() == workspace.model_of(ranking[0])

    write_training_set(workspace.path / "other", 9)
    shutil.copy(workspace.path / "other/positives.vec", workspace.path)
    second = workspace.sweep("--sets", ".", AWKWARD, "--grid", "-numStages=1")
    assert second.returncode == 0
    assert (second.stderr.count(": done\n"), second.stderr.count(": skipped\n")) == (1, 1)
    inputs = ["-vec", "positives.vec", "-bg", "bg.txt", "-numStages", "1"]
    assert workspace.run(["train-cascade", "-data", "direct", *inputs, *FLAGS]).returncode == 0
    direct = (workspace.path / "direct/cascade.xml").read_bytes()
    equals_direct = {job["options"]: workspace.model_of(job) == direct for job in workspace.ranking()}
    assert equals_direct == {". -numStages 1": True, f"{AWKWARD} -numStages 1": False}


def test_keeps_the_names_and_records_by_which_a_folder_is_resumed(workspace: Workspace) -> None:
    assert workspace.sweep(*ONE_JOB).returncode == 0
    folder = workspace.out / "jobs/numStages-2-d187908e"
    hashes = (folder / "hashes").read_text().splitlines()
    assert (folder / "started").read_text() == hashes[0] + "\n"
    assert (folder / "validated").read_text() == "\n".join(
        hashes
    ) + " '--truth=truth.dat' '--frame-size=64'\n"

    trained_at = (folder / "model/cascade.xml").stat().st_mtime_ns
    assert ": done\n" in workspace.sweep(*ONE_JOB, "--validate-option", "--iou=0.3").stderr
    assert (folder / "model/cascade.xml").stat().st_mtime_ns == trained_at


def test_ranks_whole_detectors_beside_cascades_and_copies_all_their_files(workspace: Workspace) -> None:
    write_rings(workspace.path)
    (workspace.path / "unseen").mkdir()
    write_rings(workspace.path / "unseen", range(100, 110))
    training = "--positives rings.dat --recipe fast -w 12 -h 12 -numPos 300 -numNeg 300 -numStages 1 --mine 1"
    (workspace.path / "whole.ini").write_text("refiner-steps = 100")
    (workspace.path / "cascade.ini").write_text("no-refiner")

    def sweep(grid: str) -> subprocess.CompletedProcess[str]:
        own = f"--out out --truth unseen/rings.dat --rank-by coco_average_precision --grid --config={grid}"
        return workspace.run([SWEEP, *own.split(), "--", *training.split(), "--device", "cpu"])

    workspace.out = workspace.path / "out"
    best = workspace.out / "best-detector"
    result = sweep("cascade.ini,whole.ini")
    assert f"The best model is {best}," in result.stdout, result.stderr
    assert [job["whole_detector"] for job in workspace.ranking()] == [True, False]
    model = workspace.out / "jobs" / workspace.ranking()[0]["job"] / "model"
    found = [workspace.run(["detect-objects", "--model", each, "unseen"]).stdout for each in (best, model)]
    assert found[0] == found[1] and ",object\n" in found[0]

    assert sweep("whole.ini").stderr.count(": skipped\n") == 1
    settings = json.loads((model / "detector.json").read_text())
    settings["search"]["min_score"] = 1
    (model / "detector.json").write_text(json.dumps(settings))
    assert sweep("whole.ini").returncode == 0 and workspace.ranking()[0]["recall"] == 0

    (best / "notes.txt").write_text("mine")
    assert "has been changed" in sweep("cascade.ini").stderr
    (best / "notes.txt").unlink()
    assert sweep("cascade.ini").returncode == 0 and not best.exists()


def test_gives_each_gpu_its_share_of_the_jobs(workspace: Workspace) -> None:
    # Each job notes its GPU, and waits until all four have one.
    spy = """
case "$*" in *--input-hashes) exit ;; esac
echo "$CUDA_VISIBLE_DEVICES" >>taken
timeout 60 sh -c 'until [ "$(wc -l <taken)" = 4 ]; do sleep 0.05; done'
exit 1
"""
    workspace.fake("train-cascade", spy)
    workspace.sweep(
        "--sets", ".", "--grid", "--seed=1,2,3,4", "--jobs-per-gpu", "2", CUDA_VISIBLE_DEVICES="5,7"
    )
    assert sorted((workspace.path / "taken").read_text().split()) == ["5", "5", "7", "7"]


def test_any_bytes_in_a_name_reach_the_programs_of_another_host(workspace: Workspace) -> None:
    name = os.fsdecode(b"two\nlines \xff `set` $HOME \\")
    write_training_set(workspace.path / name, 3)
    workspace.out /= name
    workspace.fake("ssh", FAKE_SSH)
    result = workspace.sweep("--host", "down", "--host", "up", "--sets", name, "--grid", "-numStages=2")
    assert result.returncode == 0, result.stderr
    assert "leaving out down" in result.stderr
    assert (workspace.path / "logins").read_text().split() == ["down", "up", "up"]
    assert workspace.ranking()[0]["options"] == "two\nlines \ufffd `set` $HOME \\ -numStages 2"
    assert f"The best model is {workspace.out}/best.xml" in result.stdout


@pytest.mark.parametrize(("host", "how"), [(":", "Ctrl-C"), (":", "SIGTERM"), ("up", "SIGTERM")])
def test_a_signal_stops_the_jobs_and_leaves_them_resumable(workspace: Workspace, host: str, how: str) -> None:
    endless = """
case "$*" in *--input-hashes) exit ;; esac
trap 'exit 75' INT TERM
echo $$ >>trainers
for _ in $(seq 1200); do sleep 0.05; done
"""
    trainer = workspace.fake("train-cascade", endless)
    workspace.fake("ssh", FAKE_SSH)
    trainers = workspace.path / "trainers"
    options = ["--host", host, "--jobs", "1", "--sets", ".", "--grid", "-numStages=1,2"]
    command = workspace.command(*options)
    with subprocess.Popen(
        command, cwd=workspace.path, env=workspace.environment, start_new_session=True
    ) as sweep:
        wait_until(trainers.exists)
        second = workspace.sweep(*options)
        if how == "Ctrl-C":
            os.killpg(sweep.pid, signal.SIGINT)
        else:
            sweep.terminate()
        assert sweep.wait(20) == 75
    assert "another sweep is running" in second.stderr
    (started,) = trainers.read_text().split()
    wait_until(lambda: not Path("/proc", started).exists() and not list(workspace.out.glob("jobs/*/errors")))
    assert not list(workspace.out.glob("jobs/*/status"))

    trainer.unlink()
    assert workspace.sweep(*options).stderr.count(": done\n") == 2


@pytest.mark.parametrize("packaging", ["deb", "wheel"])
def test_slurm_jobs_find_the_programs_beside_an_installed_sweep(workspace: Workspace, packaging: str) -> None:
    prefix = workspace.path / "prefix"
    shutil.copytree(ROOT / "apps/python/cascade_sweep", prefix / "share/train-cascade/cascade_sweep")
    (prefix / "bin").mkdir()
    for program in ("train-cascade", "validate-cascade"):
        (prefix / "bin" / program).symlink_to(PROGRAMS / program)
    workspace.launcher = prefix / "bin/cascade-sweep"
    shutil.copy(SWEEP, workspace.launcher)
    workspace.environment["PATH"] = f"{workspace.path}/fakes:{os.environ['PATH']}"
    if packaging == "wheel":
        workspace.environment["PYTHONPATH"] = str(prefix / "share/train-cascade")
        console_script = "from cascade_sweep.__main__ import main\nraise SystemExit(main())"
        workspace.launcher.write_text(f"#!{sys.executable}\n{console_script}\n")
    workspace.fake("sbatch", "echo \"$@\" >>submitted; echo '7;cluster'")

    assert "Submitted 1 jobs as array 7." in workspace.sweep(*ONE_JOB, "--slurm", "--jobs", "3").stdout
    array, report = (workspace.path / "submitted").read_text(encoding="utf-8").splitlines()
    assert array.endswith(f" --array=0-0%3 {workspace.out}/slurm/task")
    assert report.endswith(f" --dependency=afterany:7 {workspace.out}/slurm/report")
    assert workspace.run(["bash", workspace.out / "slurm/task"], SLURM_ARRAY_TASK_ID="0").returncode == 0
    assert "The best model is" in workspace.run(["bash", workspace.out / "slurm/report"]).stdout

    workspace.fake("squeue", "echo pending")
    assert "Slurm still has jobs" in workspace.sweep(*ONE_JOB).stderr


def test_a_slurm_task_is_requeued_only_if_it_has_finished_a_stage(workspace: Workspace) -> None:
    workspace.fake("scontrol", 'echo "$@"')
    stuck, moving = workspace.path / "jobs/stuck", workspace.path / "jobs/moving"
    (stuck / "model").mkdir(parents=True)
    moving.mkdir()
    (stuck / "model/stage0.xml").touch()
    os.utime(stuck / "model/stage0.xml", (time.time() - 3600,) * 2)
    (stuck / "run").write_text("kill -USR1 $PPID")
    (moving / "run").write_text("sleep 0.1; touch jobs/moving/stage1.xml; kill -USR1 $PPID")

    def output_of(task: str) -> str:
        variables = {"SLURM_JOB_ID": "7", "SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": task}
        return workspace.run([SWEEP, "--array-task", ".", "stuck", "moving"], **variables).stdout

    assert output_of("0") == ""
    assert output_of("1") == "requeue 7_1\n"


def test_refuses_wrong_options_before_any_work(workspace: Workspace) -> None:
    for words, cause in [
        ("--grid -bt", "--grid takes FLAG=A,B"),
        ("--jobs 0", "a whole number from 1"),
        ("--grid --restart=on", "--restart cannot be given"),
        ("--jobs 1 --jobs 2", "--jobs takes one value"),
        ("-numPos 5", "follow --"),
    ]:
        result = workspace.sweep(*words.split())
        assert result.returncode == 2
        assert cause in result.stderr
    assert not workspace.out.exists()
    workspace.out.mkdir()
    (workspace.out / "best.xml").write_text("mine")
    assert "best.xml is not a sweep's" in workspace.sweep().stderr
    assert (workspace.out / "best.xml").read_text() == "mine"
