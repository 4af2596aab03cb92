"""Reads the benchmarks' rows, and sets each against the ratio to its peer that Slant aims for on an H100."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    benchmark: str
    case: str
    ours: float
    peer: str
    theirs: float
    unit: str
    quality: str

    def targets(self) -> tuple[float, float] | None:
        """The floor and the goal."""
        if "(no target)" in self.case:
            return None
        if "PyTorch" in self.peer:
            return (1.5, 2) if self.benchmark == "search" else (1, 2)
        if "copy" in self.peer:
            return (0.8, 0.9)
        return (3, 10) if "CPU" in self.peer else None

    def cells(self) -> list[str]:
        ratio = self.ours / self.theirs
        verdict = ["", "", ""]
        if targets := self.targets():
            floor, goal = targets
            verdict = [f"{floor}x", f"{goal}x", "goal" if ratio >= goal else "floor" if ratio >= floor else "NEITHER"]
        case = f"{self.benchmark}: {self.case.replace('(no target)', '').strip()}"
        return [case, rate(self.ours), self.peer, rate(self.theirs), self.unit, f"{ratio:.2f}x", *verdict, self.quality]


def rate(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def read_rows(benchmark: str, output: str) -> list[Row]:
    """A row is a line of `row`, case, our rate, peer, its rate, unit and a note on quality, with tabs between."""
    rows = []
    for line in output.splitlines():
        if not line.startswith("row\t"):
            continue
        try:
            _, case, ours, peer, theirs, unit, quality = line.split("\t")
            row = Row(benchmark, case, float(ours), peer, float(theirs), unit, quality)
        except ValueError as error:
            raise ValueError(f"{benchmark} printed a malformed row: {line}") from error
        if not all(0 < value < math.inf for value in (row.ours, row.theirs)):
            raise ValueError(f"{benchmark} printed a rate that is no positive number: {line}")
        rows.append(row)
    if not rows:
        raise ValueError(f"{benchmark} printed no row")
    return rows


def table(rows: Sequence[Row]) -> str:
    heading = ["Case", "Slant", "Peer", "Its rate", "Unit", "Ratio", "Floor", "Goal", "Meets", "Quality"]
    lines = [heading, ["---"] * len(heading), *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
