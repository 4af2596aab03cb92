"""Compares the time to rewire a bipartite graph with igraph's, on one thread, at equal mixing.

A walk is mixed when the share of the first graph's edges that remain has made 99% of its fall to the share that a
long walk leaves. Each side gets the least effort, in steps of a fifth, that mixes it.
"""

import argparse
import itertools
import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import igraph
from rows import Row, rates, run_apart, run_program
from soft_impute import Problem, quotes

Walk = Callable[[float, int], tuple[float, float]]  # From effort and seed to seconds and the share of edges kept.


def run_slant(program: str, path: Path, rounds: float, seed: int) -> tuple[tuple[float, float], float]:
    printed, megabytes = run_program([program, path, str(math.ceil(rounds)), str(seed)])
    seconds, kept = map(float, printed.split())
    return (seconds, kept), megabytes


def time_igraph(problem: Problem, enough: float) -> tuple[float, list[float]]:
    igraph.set_random_number_generator(None)  # Its own generator, in C, is its fastest.
    # Swaps keep a directed graph's in- and out-degrees, so edges from rows to columns stay so.
    edges = {(row, problem.rows + col) for row, col in problem.cells.tolist()}
    first = igraph.Graph(problem.rows + problem.cols, sorted(edges), directed=True)

    def walk(swaps_per_edge: float, _seed: int) -> tuple[float, float]:
        graph = first.copy()
        start = time.perf_counter()
        graph.rewire(round(swaps_per_edge * len(edges)))
        seconds = time.perf_counter() - start
        return seconds, len(edges.intersection(graph.get_edgelist())) / len(edges)

    return times_to_mix(walk, enough)


def times_to_mix(walk: Walk, enough: float) -> tuple[float, list[float]]:
    effort = next(1.2**step for step in itertools.count() if walk(1.2**step, 0)[1] <= enough)
    return effort, [walk(effort, seed)[0] for seed in (1, 2, 3)]


def race(program: str, problem: Problem) -> None:
    edges = len(problem.cells)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges"
        path.write_text("".join(f"{a} {b}\n" for a, b in [(problem.rows, problem.cols), *problem.cells.tolist()]))
        (_, settled), megabytes = run_slant(program, path, 300, 0)
        enough = settled + 0.01 * (1 - settled)
        rounds, our_seconds = times_to_mix(lambda rounds, seed: run_slant(program, path, rounds, seed)[0], enough)
    (swaps, their_seconds), their_megabytes = run_apart(partial(time_igraph, problem, enough))
    quality = f"at most {enough:.1%} of edges kept, after {math.ceil(rounds)} rounds or {swaps:.1f} swaps an edge"
    case = f"Rewiring {problem.rows:,} x {problem.cols:,}, {edges:,} edges"
    ours, theirs = rates(edges, our_seconds), rates(edges, their_seconds)
    Row(case, ours, "igraph", theirs, "edges/s", quality, 2, 5, megabytes, their_megabytes).print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bench/bench_rewiring")
    program = parser.parse_args().program
    race(program, quotes(275, 53_504, 229_000, 1))
    race(program, quotes(100, 3000, 20_000, 1))


if __name__ == "__main__":
    main()
