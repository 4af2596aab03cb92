"""Times global alignment with affine gaps beside parasail, on one thread.

The peer is the fastest of parasail's routines that gives the same scores, with or without a band. Its calls' cost in
Python, measured on one-letter pairs, is left out of its time.
"""

import argparse
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import parasail
from numpy.typing import NDArray
from rows import Row, rates, run_apart, run_program

LETTERS, OPEN, EXTEND, REPEATS, NO_BAND = "ABCDEFGHIJKLMNOPQRST", 5, 1, 5, 10**9
Pairs = list[tuple[str, str]]


@dataclass
class Case:
    pairs: Pairs
    band: int
    table: NDArray[np.int64]
    scorer: str
    traced: bool


def make_pairs(count: int, length: int, random: np.random.Generator) -> Pairs:
    """One letter in ten is replaced, and one in 100 dropped from either side."""
    letters = np.array(list(LETTERS))
    pairs = []
    for _ in range(count):
        first = random.choice(letters, length)
        second = np.where(random.random(length) < 0.1, random.choice(letters, length), first)
        pairs.append(("".join(first[random.random(length) > 0.01]), "".join(second[random.random(length) > 0.01])))
    return pairs


def run_parasail(name: str, case: Case, pairs: Pairs) -> tuple[float, list[int]]:
    matrix = parasail.matrix_create(LETTERS, 0, 0)
    for (row, column), score in np.ndenumerate(case.table):
        matrix.set_value(row, column, int(score))
    routine = getattr(parasail, name)
    rest = (case.band, matrix) if name == "nw_banded" else (matrix,)
    scores = []
    start = time.perf_counter()
    for first, second in pairs:
        result = routine(first, second, OPEN + EXTEND, EXTEND, *rest)
        if case.traced:
            result.get_cigar()
        scores.append(result.score)
    return time.perf_counter() - start, scores


def time_parasail(case: Case, expected: list[int]) -> tuple[str, list[float]]:
    trace = "trace_" if case.traced else ""
    names = [f"nw_{trace}{way}_{bits}" for way in ("scan", "striped", "diag") for bits in (16, 32)]
    if not case.traced and case.band != NO_BAND:
        names.append("nw_banded")
    few = case.pairs[: len(case.pairs) // 5]
    for name in sorted(names, key=lambda name: run_parasail(name, case, few)[0]):
        runs = [run_parasail(name, case, case.pairs) for _ in range(REPEATS)]
        if runs[0][1] == expected:
            calls = min(run_parasail(name, case, [("A", "A")] * len(case.pairs))[0] for _ in range(REPEATS))
            return name, [seconds - calls for seconds, _ in runs]
    raise SystemExit("none of parasail's routines gives Slant's scores")


def time_slant(program: Path, case: Case) -> tuple[list[float], list[int], float]:
    lines = [" ".join(map(str, case.table.flat)), *(sequence for pair in case.pairs for sequence in pair)]
    call = [str(program), "trace" if case.traced else "score", case.scorer, str(OPEN), str(EXTEND), str(case.band)]
    runs = [run_program(call, "\n".join(lines)) for _ in range(REPEATS)]
    printed, megabytes = runs[0]
    return [float(run.split()[0]) for run, _ in runs], [int(score) for score in printed.split()[1:]], megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built bench_banded")
    args = parser.parse_args()
    random = np.random.default_rng(1)
    same, noise = np.eye(len(LETTERS), dtype=bool), random.integers(-2, 1, (len(LETTERS), len(LETTERS)))
    tables = {"equality": np.where(same, 2, -3), "table": np.where(same, 5, noise + noise.T)}
    for count, length, band in ((1000, 150, 16), (100, 1000, 32), (10, 4000, 128), (100, 700, NO_BAND)):
        pairs = make_pairs(count, length, random)
        for scorer, table in tables.items():
            for traced in (False, True):
                case = Case(pairs, band, table, scorer, traced)
                ours, scores, megabytes = time_slant(args.program, case)
                (peer, theirs), their_megabytes = run_apart(partial(time_parasail, case, scores))
                limit = "no band" if band == NO_BAND else f"band {band}"
                Row(
                    f"{length} letters, {limit}, {scorer}, {'edits' if traced else 'score'}",
                    rates(count, ours),
                    f"parasail {peer}",
                    rates(count, theirs),
                    "pairs/s",
                    "equal scores",
                    floor=None if band == NO_BAND else 1.2,
                    goal=None if band == NO_BAND else 2,
                    our_megabytes=megabytes,
                    their_megabytes=their_megabytes,
                ).print()


if __name__ == "__main__":
    main()
