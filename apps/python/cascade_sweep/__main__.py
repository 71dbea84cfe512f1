"""The command. It writes scripts that call it again, with --job, --slots, --array-task or --report first."""

import io
import os
import signal
import sys
from pathlib import Path

from . import hosts, job, plan, ranking, slurm
from .options import Options, parse
from .system import INTERRUPTED, SweepError, log, require_programs, try_lock


def sweep(options: Options) -> None:
    require_programs("train-cascade", "validate-cascade", *(["sbatch"] if options.slurm else []))
    ranking.require_own_results(Path(options.out))
    out = Path(options.out).resolve()
    (out / ".slots").mkdir(parents=True, exist_ok=True)
    if not try_lock(out / ".slots/sweep"):
        raise SweepError(f"another sweep is running in {out}")
    if slurm.has_jobs(out):
        raise SweepError(f"Slurm still has jobs for {out}")
    for name in ("ranking.txt", "ranking.json"):
        (out / name).unlink(missing_ok=True)
    names = plan.write_jobs(out, options)
    if options.slurm:
        slurm.submit(out, names, options)
    else:
        hosts.run_jobs(out, names, options)
        ranking.report(out, options.rank_by, names)


def dispatch(arguments: list[str]) -> int:
    mode, *words = arguments or [""]
    if mode == "--job":
        folder, jobs, jobs_per_gpu, validating_count, *words = words
        hosts.stop_when_asked()
        slots, split = job.count_slots(int(jobs), int(jobs_per_gpu)), int(validating_count)
        return job.run_job(Path(folder), slots, words[:split], words[split:])
    if mode == "--array-task":
        return slurm.run_array_task(Path(words[0]), words[1:])
    if mode == "--slots":
        print(job.count_slots(*map(int, words)))
    elif mode == "--report":
        ranking.report(Path(words[0]), words[1], words[2:])
    else:
        sweep(parse(arguments))
    return 0


def main() -> int:
    # The programs that were installed with the sweep come first, and are found under ssh and Slurm too.
    os.environ["PATH"] = f"{Path(sys.argv[0]).resolve().parent}:{os.getenv('PATH', os.defpath)}"
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", line_buffering=True)
    try:
        return dispatch(sys.argv[1:])
    except (SweepError, OSError) as error:
        log(f"sweep: error: {error}")
        return error.exit_code if isinstance(error, SweepError) else 1
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
