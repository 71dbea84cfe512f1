"""The command line."""

import argparse
import math
import re
from collections import deque

from .system import refuse

SINGLE_FLAGS = ("--out", "--rank-by", "--jobs-per-gpu", "--jobs")
REPEATABLE_FLAGS = ("--truth", "--grid", "--sets", "--validate-option", "--host", "--sbatch-option")
REPEATABLE_IN_TRAINING = "--(positives|negatives|hard-negatives|class|config|validate|leakage)"
RANKINGS = ("mean_recall", "average_precision", "coco_average_precision", "recall")
USAGE = "sweep --out DIR --truth PATH [OPTION]... -- OPTIONS OF train-cascade"


class Options(argparse.Namespace):
    out: str
    rank_by: str
    jobs: int  # 0 leaves it to the number of GPUs.
    jobs_per_gpu: int
    slurm: bool
    grids: list[str]
    sets: list[str]
    hosts: list[str]
    sbatch_options: list[str]
    validating: list[str]
    training: list[str]


def has_flag(words: list[str], flag: str) -> bool:
    return any(word.partition("=")[0] == flag for word in words)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(usage=USAGE, epilog="Options with * may be repeated.", add_help=False)
    add = parser.add_argument

    def add_list(flag: str, metavar: str, dest: str, text: str, form: str = "{}") -> None:
        add(flag, metavar=metavar, dest=dest, help=f"* {text}", type=form.format, action="append", default=[])

    add("--help", action="help", help=argparse.SUPPRESS)
    add(
        "--out", metavar="DIR", help="Folder for the jobs, the ranking and the best model; created or resumed"
    )
    add_list("--truth", "PATH", "validating", "Annotated images to validate on", "--truth={}")
    add_list("--grid", "FLAG=A,B,...", "grids", "Train with each value. A switch takes on and off")
    add_list("--sets", "PATH...", "sets", "Train with each in place of {}, in --truth and all options")
    add_list("--validate-option", "WORD", "validating", "Pass it to validate-cascade, such as --iou=0.3")
    add("--rank-by", metavar="KEY", default="mean_recall", help=", ".join(RANKINGS))
    add("--jobs-per-gpu", metavar="N", type=int, default=1, help="1 by default. Without a GPU, one job runs")
    add("--jobs", metavar="N", type=int, default=0, help="So many at once per host, or in all under Slurm")
    add_list("--host", "LOGIN", "hosts", "Run there by ssh. This host is :")
    add("--slurm", action="store_true", help="Submit a job array instead, and return")
    add_list("--sbatch-option", "WORD", "sbatch_options", "Pass it to sbatch, such as --gres=gpu:1")
    return parser


def parse(arguments: list[str]) -> Options:
    """Gives argparse each option as FLAG=VALUE, the only form in which a value may begin with a dash."""
    words, joined = deque(arguments or ["--help"]), []
    first_values: dict[str, str] = {}
    while words and (word := words.popleft()) != "--":
        flag, equals, value = word.partition("=")
        if word in ("--help", "--slurm"):
            joined.append(word)
            continue
        if flag not in SINGLE_FLAGS + REPEATABLE_FLAGS:
            refuse(f"{flag} is not an option. Those of train-cascade follow --")
        if not equals and words:
            value = words.popleft()
        if value in ("", "--"):
            refuse(f"{flag} needs a value")
        if flag.startswith("--jobs") and not re.fullmatch("[1-9][0-9]{0,3}", value):
            refuse(f'{flag} takes a whole number from 1, not "{value}"')
        if flag in SINGLE_FLAGS and first_values.setdefault(flag, value) != value:
            refuse(f"{flag} takes one value")
        joined.append(f"{flag}={value}")
        while flag == "--sets" and words and words[0][:1] not in ("", "-"):
            joined.append(f"--sets={words.popleft()}")
    options = make_parser().parse_args(joined, Options(training=list(words)))
    check(options)
    check_grids(options)
    return options


def check(options: Options) -> None:
    if not options.out:
        refuse("--out is required")
    if not has_flag(options.validating, "--truth"):
        refuse("--truth is required")
    if not options.training:
        refuse("the options of train-cascade are required, after --")
    if options.rank_by not in RANKINGS:
        refuse(f'--rank-by cannot be "{options.rank_by}"')
    if options.slurm and options.hosts:
        refuse("--slurm and --host exclude each other")
    if options.sets and not any("{}" in word for word in options.training + options.grids):
        refuse("--sets needs {} in an option of train-cascade")
    for word in options.training + options.grids:
        if re.fullmatch("--?(data|restart|check|log-json)", flag := word.partition("=")[0]):
            refuse(f"{flag} cannot be given: each job has its own folder, and resumes it")


def check_grids(options: Options) -> None:
    for grid in options.grids:
        if not re.fullmatch("-[^=]+=[^,]+(,[^,]+)*", grid):
            refuse(f'--grid takes FLAG=A,B,... such as -featureType=LBP,HAAR, not "{grid}"')
        # Of OpenCV's flags, which have one dash, the last counts.
        flag = grid.partition("=")[0]
        takes_one_value = flag.startswith("--") and not re.fullmatch(REPEATABLE_IN_TRAINING, flag)
        if takes_one_value and has_flag(options.training, flag):
            refuse(f"{flag} is given both in a --grid and after --")
    if math.prod(grid.count(",") + 1 for grid in options.grids) * max(len(options.sets), 1) > 10_000:
        refuse("a sweep has at most 10,000 jobs")
