"""Runs the jobs on this host, and on others by ssh."""

import os
import queue
import shlex
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import system
from .options import Options

THIS_HOST = ":"
# ssh passes no signal on. With this variable, a job stops once ssh or the sweep has closed its input.
STOP_AT_EOF = "CASCADE_SWEEP_STOP_AT_EOF"


def stop_when_asked() -> None:
    """Makes this job heed signals, and the end of the sweep that started it."""

    def watch_input() -> None:
        os.read(0, 1)
        system.request_stop()

    system.stop_on_signals()
    if os.environ.pop(STOP_AT_EOF, None):
        threading.Thread(target=watch_input, daemon=True).start()


def command_on(host: str, script: Path) -> list[str]:
    command = ["env", f"{STOP_AT_EOF}=1", "bash", str(script)]
    return command if host == THIS_HOST else ["ssh", "--", host, shlex.join(command)]


def run_on(host: str, script: Path) -> int:
    return system.run_until_stopped(command_on(host, script), 5, stdin=subprocess.PIPE)


def find_slots(out: Path, options: Options) -> list[str]:
    """Lists each host once for every job it can run at a time, in turns, so that a few jobs spread out."""
    script = out / ".slots/count"
    system.write_script(script, "--slots", options.jobs, options.jobs_per_gpu)
    counts = {}
    for host in dict.fromkeys(options.hosts or [THIS_HOST]):
        answer = subprocess.run(command_on(host, script), input=b"", stdout=subprocess.PIPE, check=False)
        if answer.returncode == 0 and answer.stdout.strip().isdigit():
            counts[host] = int(answer.stdout)
        else:
            system.log(
                f"sweep: warning: leaving out {host}, which cannot be reached or lacks this host's paths"
            )
    if not counts:
        raise system.SweepError("no host can run jobs")
    return [host for turn in range(max(counts.values())) for host in counts if turn < counts[host]]


def run_jobs(out: Path, names: list[str], options: Options) -> None:
    free_slots: queue.SimpleQueue[str] = queue.SimpleQueue()
    for host in find_slots(out, options):
        free_slots.put(host)

    def run_in_free_slot(name: str) -> None:
        host = free_slots.get()
        try:
            run_on(host, out / "jobs" / name / "run")
        finally:
            free_slots.put(host)

    system.stop_on_signals()
    with ThreadPoolExecutor(free_slots.qsize()) as pool:
        list(pool.map(run_in_free_slot, names))
    if system.stop_requested:
        raise SystemExit(system.INTERRUPTED)
