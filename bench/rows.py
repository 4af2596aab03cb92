"""The rows that benchmarks print, and the table that `./run bench` and `./run gpu` make of them."""

import json
import math
import multiprocessing
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    """Slant on one case, against a peer if it has one. Each side has a rate for each run, so higher is better."""

    case: str
    ours: Sequence[float]
    peer: str = ""
    theirs: Sequence[float] = ()
    unit: str = ""
    quality: str = ""
    floor: float | None = None  # Ratios to the peer, or rates if there is none.
    goal: float | None = None
    our_megabytes: float | None = None  # The peak of the whole process.
    their_megabytes: float | None = None

    def __post_init__(self) -> None:
        complete = self.ours and bool(self.theirs) == bool(self.peer)
        if not (complete and all(0 < rate < math.inf for rate in (*self.ours, *self.theirs))):
            raise ValueError(f"{self.case}: a rate is missing, or is no positive number")

    def print(self) -> None:
        print("row", json.dumps(asdict(self), default=float), flush=True)

    def cells(self) -> dict[str, str]:
        theirs, mark = (self.theirs, "x") if self.peer else ([1.0], "")
        ratio = statistics.median(self.ours) / statistics.median(theirs)
        low, high = min(self.ours) / max(theirs), max(self.ours) / min(theirs)
        spread = f" ({rounded(low)} to {rounded(high)})" if low < high else ""
        met = [name for name, target in (("floor", self.floor), ("goal", self.goal)) if target and ratio >= target]
        return {
            "Case": self.case,
            "Slant": rounded(statistics.median(self.ours)) + ("" if self.peer else spread),
            "Peer": self.peer,
            "Its rate": rounded(statistics.median(self.theirs)) if self.peer else "",
            "Unit": self.unit,
            "Ratio": f"{rounded(ratio)}x{spread}" if self.peer else "",
            "Floor": f"{self.floor:g}{mark}" if self.floor else "",
            "Goal": f"{self.goal:g}{mark}" if self.goal else "",
            "Meets": met[-1] if met else "NEITHER" if self.floor else "",
            "Peak MB": rounded(self.our_megabytes),
            "Its peak": rounded(self.their_megabytes),
            "Quality": self.quality,
        }


def rounded(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def rates(amount: float, seconds: Sequence[float]) -> list[float]:
    return [amount / time for time in seconds]


def read_rows(output: str) -> list[Row]:
    """Reads those that `Row.print` wrote."""
    return [Row(**json.loads(line.removeprefix("row "))) for line in output.splitlines() if line.startswith("row {")]


def table(rows: Sequence[Row]) -> str:
    """In Markdown, without the columns that no row fills."""
    cells = [row.cells() for row in rows]
    if not cells:
        return "Nothing was timed."
    names = [name for name in cells[0] if any(row[name] for row in cells)]
    lines = [names, ["---"] * len(names), *([row[name] for name in names] for row in cells)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def run_program(command: Sequence[str | Path], given: str = "") -> tuple[str, float]:
    """Its output and its peak megabytes. A direct child's peak would count this process's too, so GNU time runs it."""
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = ["time", "--format=%M", f"--output={peak.name}", *command]
        output = subprocess.check_output(timed, input=given, text=True)
        return output, int(peak.read()) * 1024 / 1e6


def time_program(command: Sequence[str | Path], repeats: int) -> tuple[list[float], float]:
    """The seconds of each run, from start to exit, and the peak megabytes."""
    seconds, peaks = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        peaks.append(run_program(command)[1])
        seconds.append(time.perf_counter() - start)
    return seconds, max(peaks)


def peak_megabytes(process: int | str = "self") -> float:
    return int(Path(f"/proc/{process}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def run_apart(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result and the peak megabytes of a new Python process. `work` must pickle, as a `partial` does."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work).result()


def _with_peak(work: Callable[[], Result]) -> tuple[Result, float]:
    return work(), peak_megabytes()
