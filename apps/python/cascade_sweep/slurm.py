"""Runs the jobs as a Slurm array."""

import os
import signal
import subprocess
import time
from pathlib import Path

from .hosts import THIS_HOST, run_on
from .options import Options
from .system import SweepError, output_of, read_record, stop_on_signals, write_record, write_script


def has_jobs(out: Path) -> bool:
    last_job = read_record(out / "slurm/last-job").partition(";")[0]
    return bool(last_job and output_of("squeue", "--noheader", f"--jobs={last_job}"))


def submit(out: Path, names: list[str], options: Options) -> None:
    folder = out / "slurm"

    def sbatch(*words: str) -> str:
        common = [
            "--parsable",
            f"--chdir={folder}",
            "--job-name=cascade-sweep",
            "--requeue",
            "--open-mode=append",
        ]
        result = subprocess.run(["sbatch", *common, *words], stdout=subprocess.PIPE, check=False)
        if result.returncode != 0:
            raise SweepError(f"sbatch ended with code {result.returncode}", result.returncode)
        return os.fsdecode(result.stdout).strip()

    folder.mkdir(exist_ok=True)
    write_script(folder / "task", "--array-task", out, *names)
    write_script(folder / "report", "--report", out, options.rank_by, *names)
    tasks = f"--array=0-{len(names) - 1}" + (f"%{options.jobs}" if options.jobs else "")
    array = sbatch("--signal=B:USR1@30", *options.sbatch_options, tasks, str(folder / "task")).partition(";")[
        0
    ]
    last_job = sbatch(*options.sbatch_options, f"--dependency=afterany:{array}", str(folder / "report"))
    write_record(folder / "last-job", last_job)
    print(f"Submitted {len(names)} jobs as array {array}. The ranking will be {out}/ranking.txt")


def run_array_task(out: Path, names: list[str]) -> int:
    task = int(os.environ["SLURM_ARRAY_TASK_ID"])
    folder, started = out / "jobs" / names[task], int(time.time())

    def requeue_if_further(*_: object) -> None:
        # A task that cannot finish a stage within its limit would come back for ever.
        if any(stage.stat().st_mtime > started for stage in folder.rglob("stage*.xml")):
            # One task's SLURM_JOB_ID is that of the whole array.
            subprocess.run(["scontrol", "requeue", f"{os.environ['SLURM_ARRAY_JOB_ID']}_{task}"], check=False)

    # USR1 warns of the time limit. TERM also comes from scancel, and so must not requeue.
    signal.signal(signal.SIGUSR1, requeue_if_further)
    stop_on_signals()
    return run_on(THIS_HOST, folder / "run")
