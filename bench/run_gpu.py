"""Builds, checks and times Slant's kernels on this machine's GPU. `./run gpu` configures the build and starts this.

It fails if a check does. A speed below its floor shows in the table only, since the floors are set for an H100.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rows import Row, table
from steps import Steps, describe_cpu

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build-kernels"
STAGES = ["test", "bench", "sanitize"]
# Tests that run side by side share the cores.
FEW_THREADS = {"OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive"}


def test_name(source: Path) -> str:
    return source.stem.removesuffix("_test")


def test_program(source: Path) -> Path:
    return BUILD / "tests/cuda" / f"{test_name(source)}_gpu"


def bench_program(source: Path) -> Path:
    return BUILD / "bench/cuda" / f"bench_cuda_{source.stem}"


def torch_script(source: Path) -> Path:
    return source.with_name(f"{source.stem}_torch.py")


def targets(benchmark: str, case: str, peer: str) -> tuple[float, float] | tuple[None, None]:
    """The floor and the goal for the ratio to a peer, on an H100."""
    if "(no target)" in case:
        return None, None
    if "PyTorch" in peer:
        return (1.5, 2) if benchmark == "search" else (1, 2)
    return (0.8, 0.9) if "copy" in peer else (3, 10) if "CPU" in peer else (None, None)


def read_row(benchmark: str, line: str) -> Row:
    _, case, ours, peer, theirs, unit, quality = line.split("\t")
    name = f"{benchmark}: {case.replace('(no target)', '').strip()}"
    return Row(name, [float(ours)], peer, [float(theirs)], unit, quality, *targets(benchmark, case, peer))


def build(steps: Steps, programs: list[Path], jobs: int) -> None:
    """Goes on past an error, so that the other programs can still be checked."""
    targets = [program.name for program in programs]
    steps.run("build", ["cmake", "--build", BUILD, "--parallel", str(jobs), "--target", *targets, "--", "-k0"])


def sanitize(steps: Steps, source: Path, tool: str) -> None:
    # Tests make the runtime refuse calls on purpose.
    options = ["--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no", "--print-limit", "5"]
    options += ["--kernel-name", "kns=slant"]  # cuDNN's and cuBLAS's kernels are slow to check, and not ours.
    command = ["compute-sanitizer", *options, str(test_program(source)), "~[large]"]
    steps.run(f"{tool} {test_name(source)}", command, environment=FEW_THREADS)


def measure(steps: Steps, source: Path) -> list[Row]:
    """A benchmark whose peer is PyTorch is run by that peer's script."""
    command: list[str | Path] = [bench_program(source)]
    if torch_script(source).exists():
        command = [sys.executable, torch_script(source), "run", "--program", *command]
    outcome = steps.run(f"bench {source.stem}", command, 240)
    if outcome.problem:
        return []
    try:
        rows = [read_row(source.stem, line) for line in outcome.output.splitlines() if line.startswith("row\t")]
        if not rows:
            raise ValueError("it printed none")
    except ValueError as error:
        steps.fail(f"rows of {source.stem}", str(error))
        return []
    return rows


def run_stages(steps: Steps, tests: list[Path], benchmarks: list[Path], stages: list[str], jobs: int) -> list[Row]:
    with ThreadPoolExecutor(jobs) as pool, steps.stopping_on_error():
        # torch.compile takes about as long as our build, and keeps its results in a cache.
        work = [
            pool.submit(steps.run, f"compile {script.stem}", [sys.executable, script, "compile"])
            for script in map(torch_script, benchmarks)
            if script.exists() and '"compile"' in script.read_text()
        ]
        build(steps, [*map(test_program, tests), *map(bench_program, benchmarks)], jobs)
        # One at a time, since a test may fill the GPU's memory.
        for source in tests if "test" in stages else []:
            steps.run(f"test {test_name(source)}", [test_program(source)], 120)
        for future in work:
            future.result()
        rows = [row for source in benchmarks for row in measure(steps, source)]
        checked = tests if "sanitize" in stages else []
        work_left = [pool.submit(sanitize, steps, test, tool) for tool in ("racecheck", "memcheck") for test in checked]
        for check in work_left:
            check.result()
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the tests and benchmarks whose names start so")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--minutes", type=float, default=30, help="the limit for everything")
    arguments = parser.parse_args()
    prefixes = tuple(arguments.names or [""])
    tests = [path for path in sorted((ROOT / "tests/cuda").glob("*_test.cu")) if path.name.startswith(prefixes)]
    benchmarks = [path for path in sorted((ROOT / "bench/cuda").glob("*.cu")) if path.name.startswith(prefixes)]
    tests = [] if arguments.stages == ["bench"] else tests
    benchmarks = benchmarks if "bench" in arguments.stages else []
    if not tests and not benchmarks:
        parser.error("no test or benchmark has such a name")

    steps = Steps(BUILD / "logs", 60 * arguments.minutes)
    gpu = steps.run("driver", ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"], 30).output
    rows = run_stages(steps, tests, benchmarks, arguments.stages, arguments.jobs)
    return steps.report(f"GPU and driver: {gpu.strip()}\n{describe_cpu()}\n\n{table(rows)}")


if __name__ == "__main__":
    sys.exit(main())
