"""Trains and validates one model, on the host that this runs on."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

from .options import has_flag
from .ranking import checksum
from .system import (
    INTERRUPTED,
    SweepError,
    log,
    output_of,
    read_record,
    require_programs,
    run_until_stopped,
    try_lock,
    write_record,
)


def list_gpus() -> list[str]:
    listed = os.getenv("CUDA_VISIBLE_DEVICES")
    if listed is None:
        listed = output_of("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader")
    return [gpu for gpu in re.split("[,\n]", listed) if re.fullmatch("[0-9]+|(GPU|MIG)-[-0-9a-f]+", gpu)]


def count_slots(jobs: int, jobs_per_gpu: int) -> int:
    return jobs or len(list_gpus()) * jobs_per_gpu or 1


def take_gpu(locks: Path, slots: int) -> None:
    """Takes this host's first free slot, and hides all GPUs but that slot's."""
    gpus = list_gpus()
    for slot in range(slots if len(gpus) > 1 else 0):
        if try_lock(locks / f"{socket.gethostname()}-{slot}"):
            os.environ["CUDA_VISIBLE_DEVICES"] = gpus[slot % len(gpus)]
            return


def run_step(folder: Path, command: list[str], output_name: str = "log") -> None:
    """If the program fails, so does the job, with the program's last error."""
    with open(folder / output_name, "ab") as output, open(folder / "errors", "wb") as errors:
        code = run_until_stopped(command, 3, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
    diagnostics = (folder / "errors").read_bytes()
    (folder / "errors").unlink()
    with open(folder / "log", "ab") as output:
        output.write(diagnostics)
    if code != 0:
        reasons = [line for line in os.fsdecode(diagnostics).split("\n") if ": error: " in line]
        raise SweepError(reasons[-1] if reasons else f"{command[0]} ended with code {code}", code)


def with_settings(inputs: str, model: Path) -> str:
    """A whole detector's settings may be edited, and its figures then change."""
    settings = model / "detector.json"
    return f"{inputs} {checksum(settings)}" if settings.is_file() else inputs


def bring_up_to_date(folder: Path, slots: int, validating: list[str], training: list[str]) -> str:
    """The files `started` and `validated` hold the inputs that the model and its figures were made from."""
    model, figures = folder / "model", folder / "validation.json"
    truth = [word.replace("--truth=", "--validate=", 1) for word in validating if word.startswith("--truth=")]
    (folder / "hashes").unlink(missing_ok=True)
    run_step(folder, ["train-cascade", *training, *truth, "--input-hashes"], "hashes")
    hashes = read_record(folder / "hashes")
    training_inputs = hashes.partition("\n")[0]
    all_inputs = " ".join([hashes, *("'" + word.replace("'", r"'\''") + "'" for word in validating)])
    if (
        read_record(folder / "validated") == with_settings(all_inputs, model)
        and (model / "cascade.xml").exists()
        and figures.exists()
    ):
        return "skipped"

    (folder / "validated").unlink(missing_ok=True)
    if read_record(folder / "started") != training_inputs and model.exists():
        (os.unlink if model.is_symlink() else shutil.rmtree)(model)
    write_record(folder / "started", training_inputs)
    take_gpu(folder / "../../.slots", slots)
    # Each job would otherwise count on the same free memory.
    if slots > 1 and not has_flag(training, "--memory"):
        training = [f"--memory={70 // slots + 1}%", *training]
    if not (model / "cascade.xml").exists():
        outputs = ["-data", str(model), "--log-json", str(folder / "events.jsonl")]
        run_step(folder, ["train-cascade", *training, *outputs])
    outputs = ["--json", str(figures), "--report", str(folder / "report.html")]
    run_step(folder, ["validate-cascade", *validating, "--model", str(model), *outputs])
    write_record(folder / "validated", with_settings(all_inputs, model))
    return "done"


def run_job(folder: Path, slots: int, validating: list[str], training: list[str]) -> int:
    try:
        require_programs("train-cascade", "validate-cascade")
        outcome = bring_up_to_date(folder, slots, validating, training)
    except SweepError as error:
        if error.exit_code != INTERRUPTED:
            write_record(folder / "status", f"failed: {error}")
        log(f"{folder.name}: {error}")
        return error.exit_code
    write_record(folder / "status", "done")
    log(f"{folder.name}: {outcome}")
    return 0
