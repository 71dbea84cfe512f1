"""Writes ranking.json, ranking.txt, best.xml and best-detector/."""

import hashlib
import json
import math
import os
import re
import shutil
from pathlib import Path
from typing import Any

from .system import SweepError, read_record, refuse, write_record

Row = dict[str, Any]
FIGURES = ("mean_recall", "average_precision", "recall", "false_positives", "features_per_window")
BEST_DETECTOR = "best-detector"
DETECTOR_FILES = ("cascade.xml", "proposals.xml", "refiner.onnx", "detector.json", "detect.py")
HEADING = "rank  mean recall  av. precision  recall  false positives  stages  job"


def describe_job(folder: Path) -> Row:
    def text_of(name: str) -> str:
        """JSON holds only Unicode, so other bytes become U+FFFD."""
        return (folder / name).read_bytes().decode(errors="replace") if (folder / name).exists() else ""

    status = text_of("status").rstrip("\n") or "unfinished"
    row: Row = {"job": folder.name, "options": text_of("label"), "status": status}
    if status == "done":
        model = json.loads(text_of("validation.json"))["models"][0]
        row.update({name: model[name] for name in FIGURES}, stages=len(model["stages"] or []))
        row["whole_detector"] = model.get("kind") == "whole"
        row["coco_average_precision"] = model.get("coco_average_precision")
    return row


def format_row(rank: int, row: Row) -> str:
    label = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", row["options"])
    if row["status"] != "done":
        return f"   -  {label}: {row['status']}"
    mean_recall, precision, recall = (math.floor(row[name] * 1000 + 0.5) / 1000 for name in FIGURES[:3])
    counts = f"{row['false_positives']:16} {'whole' if row['whole_detector'] else row['stages']:>7}"
    return f" {rank:3} {mean_recall:12.3f} {precision:14.3f} {recall:7.3f} {counts}  {label}"


def checksum(path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()}  -"  # As sha256sum prints it.


def checksums_in(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.name != "__pycache__")
    return json.dumps({path.name: path.is_file() and checksum(path) for path in files})


def require_own_detector(out: Path) -> None:
    best = out / BEST_DETECTOR
    is_folder = best.is_dir() and not best.is_symlink()
    if os.path.lexists(best) and not (
        is_folder and checksums_in(best) == read_record(out / ".slots/best-detector")
    ):
        refuse(f"{best} is not a sweep's copy of a model, or has been changed. Move it away")


def remove_best_detector(out: Path) -> None:
    require_own_detector(out)
    if (out / BEST_DETECTOR).exists():
        shutil.rmtree(out / BEST_DETECTOR)


def copy_best_detector(out: Path, model: Path) -> None:
    """The folder appears whole, and only once its record is there."""
    copy = out / ".slots/copy"
    copy.mkdir(exist_ok=True)
    for name in DETECTOR_FILES:
        shutil.copyfile(model / name, copy / name)
    write_record(out / ".slots/best-detector", checksums_in(copy))
    copy.rename(out / BEST_DETECTOR)


def require_own_results(out: Path) -> None:
    """Keeps a sweep from replacing files of the user's."""
    for path in (out / "ranking.txt", out / "ranking.json"):
        if path.exists() and not (out / ".slots").is_dir():
            refuse(f"{path} is there, and is not a sweep's. Name another --out")
    best = out / "best.xml"
    if best.exists():
        own = [read_record(out / ".slots/best"), *map(checksum, out.glob("jobs/*/model/cascade.xml"))]
        if not best.is_file() or checksum(best) not in own:
            refuse(f"{best} is not a sweep's copy of a model. Move it away")
    require_own_detector(out)


def report(out: Path, rank_by: str, names: list[str]) -> None:
    rows = [describe_job(out / "jobs" / name) for name in names]
    rows.sort(
        key=lambda row: (
            row["status"] != "done",
            -(row.get(rank_by) or 0),
            row.get("features_per_window") or 0,
        )
    )
    table = "\n".join([HEADING, *(format_row(rank, row) for rank, row in enumerate(rows, 1))])
    (out / "ranking.json").write_text(json.dumps(rows, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    (out / "ranking.txt").write_text(table + "\n", encoding="utf-8")
    print(table)
    best = out / "best.xml"
    remove_best_detector(out)
    best.unlink(missing_ok=True)
    if rows[0]["status"] != "done":
        raise SweepError(f"no job has finished. Their logs are in {out}/jobs")
    model = out / "jobs" / rows[0]["job"] / "model"
    shutil.copyfile(model / "cascade.xml", best)
    write_record(out / ".slots/best", checksum(best))
    if rows[0]["whole_detector"]:
        copy_best_detector(out, model)
        best = out / BEST_DETECTOR
    print(f"\nThe best model is {best}, from jobs/{rows[0]['job']}")
    if any(row["status"] != "done" for row in rows):
        raise SweepError(f"some jobs did not finish. Their logs are in {out}/jobs")
