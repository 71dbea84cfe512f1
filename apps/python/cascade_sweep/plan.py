"""Gives each point of the grid a folder, with a script that runs its job."""

import hashlib
import itertools
import os
import re
from pathlib import Path

from .options import Options
from .system import write_script


def choices_of(grid: str) -> list[list[str]]:
    flag, _, values = grid.partition("=")
    switch = {"on": [flag], "off": []}
    return [switch.get(value, [flag, value]) for value in values.split(",")]


def job_name(label: bytes) -> str:
    """A job is named for what sets it apart, so it keeps its folder when the grid grows."""
    readable = re.sub(rb"[^A-Za-z0-9.]+", b"-", label)[-80:].lstrip(b"-.").decode()
    return f"{readable or 'job'}-{hashlib.sha256(label).hexdigest()[:8]}"


def write_jobs(out: Path, options: Options) -> list[str]:
    """Returns the jobs' names."""
    jobs: dict[str, None] = {}
    jobs_per_host = 1 if options.slurm else options.jobs  # Slurm gives a job its own share of a host.
    for data_set in options.sets or [""]:
        for point in itertools.product(*map(choices_of, options.grids)):
            chosen = list(itertools.chain(*point))
            label = os.fsencode(" ".join(filter(None, [data_set, *chosen])))
            folder = out / "jobs" / job_name(label)
            jobs[folder.name] = None
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "status").unlink(missing_ok=True)
            (folder / "label").write_bytes(label or b"the one job")
            words = [
                word.replace("{}", data_set or "{}")
                for word in options.validating + options.training + chosen
            ]
            counts = jobs_per_host, options.jobs_per_gpu, len(options.validating)
            write_script(folder / "run", "--job", folder, *counts, *words)
    return list(jobs)
