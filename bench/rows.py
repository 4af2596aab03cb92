"""The rows that benchmarks print, and the table that `./run bench` and `./run gpu` make of them."""

import json
import math
import multiprocessing
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    """Slant against a peer on one case. Each side has a rate for each run, so higher is better."""

    case: str
    ours: Sequence[float]
    peer: str
    theirs: Sequence[float]
    unit: str
    quality: str = ""
    floor: float | None = None  # Ratios to the peer.
    goal: float | None = None
    our_megabytes: float | None = None  # The peak of the whole process.
    their_megabytes: float | None = None

    def __post_init__(self) -> None:
        if not (self.ours and self.theirs and all(0 < rate < math.inf for rate in (*self.ours, *self.theirs))):
            raise ValueError(f"{self.case}: a rate is missing, or is no positive number")

    def print(self) -> None:
        print("row", json.dumps(asdict(self), default=float), flush=True)

    def cells(self) -> dict[str, str]:
        ratio = statistics.median(self.ours) / statistics.median(self.theirs)
        spread = f" ({min(self.ours) / max(self.theirs):.2f} to {max(self.ours) / min(self.theirs):.2f})"
        met = [name for name, target in (("floor", self.floor), ("goal", self.goal)) if target and ratio >= target]
        return {
            "Case": self.case,
            "Slant": rounded(statistics.median(self.ours)),
            "Peer": self.peer,
            "Its rate": rounded(statistics.median(self.theirs)),
            "Unit": self.unit,
            "Ratio": f"{ratio:.2f}x{spread if len(self.ours) + len(self.theirs) > 2 else ''}",
            "Floor": f"{self.floor:g}x" if self.floor else "",
            "Goal": f"{self.goal:g}x" if self.goal else "",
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


def run_program(command: Sequence[str | Path]) -> tuple[str, float]:
    """Its output and its peak megabytes. A direct child's peak would count this process's too, so GNU time runs it."""
    with tempfile.NamedTemporaryFile("r") as peak:
        output = subprocess.check_output(["time", "--format=%M", f"--output={peak.name}", *command], text=True)
        return output, int(peak.read()) * 1024 / 1e6


def run_apart(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result and the peak megabytes of a new Python process. `work` must pickle, as a `partial` does."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work).result()


def _with_peak(work: Callable[[], Result]) -> tuple[Result, float]:
    result = work()
    return result, int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
