"""Compares the time to rewire a bipartite graph with igraph's, on one thread, at equal mixing.

A walk is mixed when the share of the first graph's edges that remain has made 99% of its fall to the share that a
long walk leaves. Each side gets the least effort, in steps of a fifth, that mixes it.
"""

import argparse
import itertools
import math
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import igraph
from rows import Row, rates
from soft_impute import Problem, quotes

Walk = Callable[[float, int], tuple[float, float]]  # From effort and seed to seconds and the share of edges kept.


def slant_walk(program: str, path: Path) -> Walk:
    def walk(rounds: float, seed: int) -> tuple[float, float]:
        seconds, kept = subprocess.check_output([program, path, str(math.ceil(rounds)), str(seed)]).split()
        return float(seconds), float(kept)

    return walk


def igraph_walk(problem: Problem) -> Walk:
    # Swaps keep a directed graph's in- and out-degrees, so edges from rows to columns stay so.
    edges = {(row, problem.rows + col) for row, col in problem.cells.tolist()}
    first = igraph.Graph(problem.rows + problem.cols, sorted(edges), directed=True)

    def walk(swaps_per_edge: float, _seed: int) -> tuple[float, float]:
        graph = first.copy()
        start = time.perf_counter()
        graph.rewire(round(swaps_per_edge * len(edges)))
        seconds = time.perf_counter() - start
        return seconds, len(edges.intersection(graph.get_edgelist())) / len(edges)

    return walk


def times_to_mix(walk: Walk, enough: float) -> tuple[float, list[float]]:
    effort = next(1.2**step for step in itertools.count() if walk(1.2**step, 0)[1] <= enough)
    return effort, [walk(effort, seed)[0] for seed in (1, 2, 3)]


def race(program: str, problem: Problem) -> None:
    edges = len(problem.cells)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges"
        path.write_text("".join(f"{a} {b}\n" for a, b in [(problem.rows, problem.cols), *problem.cells.tolist()]))
        ours = slant_walk(program, path)
        settled = ours(300, 0)[1]
        enough = settled + 0.01 * (1 - settled)
        rounds, our_seconds = times_to_mix(ours, enough)
    swaps, their_seconds = times_to_mix(igraph_walk(problem), enough)
    quality = f"at most {enough:.1%} of edges kept, after {math.ceil(rounds)} rounds or {swaps:.1f} swaps an edge"
    case = f"Rewiring {problem.rows:,} x {problem.cols:,}, {edges:,} edges"
    Row(case, rates(edges, our_seconds), "igraph", rates(edges, their_seconds), "edges/s", quality, 2, 5).print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bench/bench_rewiring")
    program = parser.parse_args().program
    igraph.set_random_number_generator(None)  # Its own generator, in C, is its fastest.
    race(program, quotes(275, 53_504, 229_000, 1))
    race(program, quotes(100, 3000, 20_000, 1))


if __name__ == "__main__":
    main()
