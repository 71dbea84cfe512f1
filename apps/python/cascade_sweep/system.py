"""Errors, files and processes. Text is stored as the bytes that the user gave, which need not be UTF-8."""

import fcntl
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NoReturn

INTERRUPTED = 75
stop_requested = False


class SweepError(Exception):
    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def refuse(message: str) -> NoReturn:
    raise SweepError(f"{message}. See --help", 2)


def log(line: str) -> None:
    os.write(2, os.fsencode(line + "\n"))  # One write, so that jobs' lines do not mix.


def read_record(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).rstrip("\n") if path.is_file() else ""


def write_record(path: Path, text: str) -> None:
    path.write_bytes(os.fsencode(text + "\n"))


def write_script(path: Path, *arguments: object) -> None:
    """Writes a script that calls the sweep again from this folder, on any host that has the same paths."""
    program = os.path.realpath(sys.argv[0])
    sweep = [sys.executable, "-m", __package__] if program.endswith("__main__.py") else [program]
    command = shlex.join(map(str, [*sweep, *arguments]))
    # The shell's name for the folder keeps its links, which may lead elsewhere on another host.
    folder = os.getenv("PWD", "")
    if not os.path.isabs(folder) or os.path.realpath(folder) != os.getcwd():
        folder = os.getcwd()
    draft = path.with_suffix(".tmp")
    write_record(draft, f"#!/usr/bin/env bash\ncd {shlex.quote(folder)} || exit\nexec {command}")
    draft.replace(path)


def try_lock(path: Path) -> bool:
    """The lock is held until this process ends."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return False
    return True


def require_programs(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            raise SweepError(f"{program} is needed, and is not on the PATH")


def output_of(*command: str) -> str:
    """Asks a program that not every host has. Its failure is an empty answer."""
    if not shutil.which(command[0]):
        return ""
    return os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout).strip()


def request_stop(*_: object) -> None:
    global stop_requested
    stop_requested = True


def stop_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, request_stop)


def run_until_stopped(command: list[str], grace_seconds: float, **streams: Any) -> int:
    """Returns the exit code as a shell would, or INTERRUPTED once a stop has been requested."""
    if stop_requested:
        return INTERRUPTED
    with subprocess.Popen(command, **streams) as child:
        while child.poll() is None and not stop_requested:
            time.sleep(0.02)
        child.terminate()
        try:
            child.wait(grace_seconds)
        except subprocess.TimeoutExpired:
            child.kill()
    if stop_requested:
        return INTERRUPTED
    return child.returncode if child.returncode >= 0 else 128 - child.returncode
