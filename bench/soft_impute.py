"""Compares soft-impute with R's softImpute: the same matrix at tight tolerances, and the time to the same objective.

R runs its methods at its default threshold. Against each, Slant runs at the loosest tolerance, no looser than
its default, that gives an objective at least as low. NumPy computes every objective from the factors.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rows import Row, rates, run_program

Floats = NDArray[np.float64]
Cells = NDArray[np.int64]


@dataclass
class Problem:
    rows: int
    cols: int
    cells: Cells
    values: Floats
    hidden: Cells  # If there are any, the cells that are not listed are zero; otherwise they are unknown.
    penalty: float
    rank: int = 10


@dataclass
class Fit:
    seconds: float
    megabytes: float
    left: Floats  # Times the singular values.
    right: Floats

    def squared_error(self, cells: Cells, wanted: Floats | float) -> float:
        return float(((np.einsum("ij,ij->i", self.left[cells[:, 0]], self.right[cells[:, 1]]) - wanted) ** 2).sum())

    def objective(self, problem: Problem) -> float:
        error = self.squared_error(problem.cells, problem.values)
        if len(problem.hidden):
            error += float(np.sum((self.left.T @ self.left) * (self.right.T @ self.right)))
            error -= self.squared_error(problem.cells, 0) + self.squared_error(problem.hidden, 0)
        # The values alone would miss what rounding has done to the factors' lengths and angles.
        core = np.linalg.qr(self.left).R @ np.linalg.qr(self.right).R.T
        return error / 2 + problem.penalty * float(np.linalg.norm(core, "nuc"))


def quotes(rows: int, cols: int, edges: int, hidden: int) -> Problem:
    """Outlets of uneven sizes that pick quotes of uneven appeal by three hidden traits, weighted as in QUOTUS."""
    random = np.random.default_rng(1)
    odds = np.exp(0.5 * random.normal(size=(rows, 3)) @ random.normal(size=(3, cols)))
    odds *= random.lognormal(0, 0.8, (rows, 1)) * random.lognormal(0, 1, cols)
    x = (random.random((rows, cols)) < odds * edges / odds.sum()).astype(np.float64)
    left_out = np.sort(random.choice(x.size, hidden, replace=False))
    x.flat[left_out] = 0
    x /= np.sqrt(np.maximum(x.sum(axis=0), 1))
    x /= np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-9)
    penalty = float(np.sqrt(np.linalg.eigvalsh(x @ x.T)[-6]))
    return Problem(rows, cols, np.argwhere(x), x[x != 0], np.column_stack(np.divmod(left_out, cols)), penalty)


def ratings(rows: int, cols: int, share: float) -> Problem:
    """A noisy matrix of rank 5, of which a share is observed."""
    random = np.random.default_rng(2)
    seen = np.sort(random.choice(rows * cols, round(share * rows * cols), replace=False))
    cells = np.column_stack(np.divmod(seen, cols))
    left, right = random.normal(size=(rows, 5)), random.normal(size=(cols, 5))
    values = (left[cells[:, 0]] * right[cells[:, 1]]).sum(axis=1) + random.normal(size=len(cells))
    return Problem(rows, cols, cells, values, cells[:0], 1.5 * share**0.5 * (rows**0.5 + cols**0.5))


def solve(program: list[str], problem: Problem, tolerance: float, threads: int, variant: str) -> Fit:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        problem.cells.astype(np.int32).tofile(folder / "cells")
        problem.hidden.astype(np.int32).tofile(folder / "hidden")
        problem.values.tofile(folder / "values")
        settings = (folder, problem.rows, problem.cols, problem.penalty, problem.rank, tolerance, threads, variant)
        seconds, megabytes = run_program(["env", f"OPENBLAS_NUM_THREADS={threads}", *program, *map(str, settings)])
        factors = np.fromfile(folder / "factors").reshape(1 + problem.rows + problem.cols, -1)
    left, right = factors[1 : 1 + problem.rows] * factors[0], factors[1 + problem.rows :]
    return Fit(float(seconds), megabytes, left, right)


def agreement(slant: list[str], peer: list[str]) -> None:
    for name, problem in (("few hidden", quotes(60, 1500, 6000, 9000)), ("few observed", ratings(150, 200, 0.3))):
        want = solve(peer, problem, 1e-14, 1, "als")
        for precision in ("double", "float"):
            got = solve(slant, problem, 1e-14 if precision == "double" else 1e-11, 1, precision)
            matrix = want.left @ want.right.T
            error = float(np.linalg.norm(got.left @ got.right.T - matrix) / np.linalg.norm(matrix))
            gap = got.objective(problem) / want.objective(problem) - 1
            print(f"{name}, {precision}: relative error {error:.1e}, objective {gap:+.1e}")
            if not error < 1e-3:
                raise SystemExit("the results differ")


def race(slant: list[str], peer: list[str], problem: Problem, threads: int, methods: list[str]) -> None:
    form, floor, goal = ("few cells hidden", 30, 100) if len(problem.hidden) else ("1% observed", 5, 10)
    for method in methods:
        theirs = [solve(peer, problem, 1e-5, threads, method) for _ in range(2)]
        target = theirs[0].objective(problem)
        for precision in ("double", "float"):
            for tolerance in (1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12):
                reached = solve(slant, problem, tolerance, threads, precision).objective(problem)
                if reached <= target:
                    break
            else:
                raise SystemExit(f"in {precision}, Slant's objective is {reached} and that of R's {method} {target}")
            fits = [solve(slant, problem, tolerance, threads, precision) for _ in range(5)]
            Row(
                f"Soft-impute {problem.rows:,} x {problem.cols:,}, {form}, {precision}",
                rates(1, [fit.seconds for fit in fits]),
                f"R softImpute, {method}",
                rates(1, [fit.seconds for fit in theirs]),
                "fits/s",
                f"objective {reached:.8g} at tolerance {tolerance}; R's {target:.8g}",
                floor,
                goal,
                fits[0].megabytes,
                theirs[0].megabytes,
            ).print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=["agreement", "paper", "sparse"])
    parser.add_argument("--program", default="build/bench/bench_soft_impute")
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--methods", nargs="+", choices=["als", "svd"], default=["als", "svd"])
    args = parser.parse_args()
    slant, peer = [args.program], [args.rscript, str(Path(__file__).with_suffix(".R"))]
    if args.case == "agreement":
        agreement(slant, peer)
    else:
        problem = quotes(275, 53_504, 229_000, 500_000) if args.case == "paper" else ratings(5000, 10_000, 0.01)
        race(slant, peer, problem, args.threads, args.methods)


if __name__ == "__main__":
    main()
