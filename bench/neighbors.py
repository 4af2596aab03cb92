"""Times HNSW beside hnswlib, faiss, USearch and SymphonyQG, each at the narrowest beam that reaches a recall.

Every graph has degree 16 and a build beam of 200, and the metric is cosine.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rows import Row, peak_megabytes, rates, run_apart

Vectors = NDArray[np.float32]
Ids = NDArray[np.int64]
Search = Callable[[int], tuple[Ids, float]]  # From a beam to the ids found and the seconds taken.

DEGREE, BUILD_BEAM, WIDEST_BEAM, SCORED_QUERIES, REPEATS = 16, 200, 800, 1000, 5
RECALLS = (0.95, 0.99)
SHAPES = {"text": (50_000, 200, 10_000, 10), "pictures": (20_000, 2048, 1000, 200)}  # Rows, dims, queries, k.


@dataclass
class Job:
    """Each engine runs in a process of its own, which reads the vectors from the folder."""

    folder: Path
    dims: int
    k: int
    threads: int
    program: Path
    right_answers: Ids  # Each as its query's number times 2^32, plus its id.

    @cached_property
    def rows(self) -> Vectors:
        return np.fromfile(self.folder / "rows", np.float32).reshape(-1, self.dims)

    @cached_property
    def queries(self) -> Vectors:
        return np.fromfile(self.folder / "queries", np.float32).reshape(-1, self.dims)

    def recall(self, ids: Ids) -> float:
        scored = ids[:SCORED_QUERIES].astype(np.int64)
        answers = (np.arange(len(scored))[:, None] << 32) + scored
        return len(np.intersect1d(answers, self.right_answers)) / scored.size


@dataclass
class Index:
    search: Search
    build_seconds: float
    process: int | str = "self"


@dataclass
class Figure:
    rates: list[float]
    quality: str
    megabytes: float

    def rate(self) -> float:
        return float(np.median(self.rates))


def generate(count: int, dims: int, pictures: bool) -> Vectors:
    """Overlapping topics of Zipf-like sizes, each wide in its own directions, under a decaying spectrum and noise."""
    random = np.random.default_rng(1)
    topics, latent = 200, 64
    share = 1 / np.arange(3, topics + 3)
    topic = random.choice(topics, count, p=share / share.sum())
    centres, widths = random.normal(size=(topics, latent)), random.lognormal(-0.3, 0.5, (topics, latent))
    points = (centres[topic] + widths[topic] * random.normal(size=(count, latent))) * np.arange(1, latent + 1) ** -0.3
    vectors = (points / np.sqrt(points.var(axis=0).sum())).astype(np.float32)
    vectors = vectors @ random.standard_normal((latent, dims), dtype=np.float32)
    vectors += 0.4 * random.standard_normal((count, dims), dtype=np.float32)
    if pictures:  # Pooled ReLU features are non-negative and skewed, and a tenth of news pictures are near copies.
        copies = random.choice(count, count // 10, replace=False)
        noise = random.standard_normal((len(copies), dims), dtype=np.float32)
        vectors[copies] = vectors[random.integers(count // 20, size=len(copies))] + 0.1 * noise
        vectors = np.maximum(vectors, 0) ** 1.5
    return np.asarray(vectors, dtype=np.float32)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def slant(job: Job) -> Index:
    rows, queries, ids = (job.folder / name for name in ("rows", "queries", "ids.npy"))
    command = [str(part) for part in (job.program, rows, queries, ids, job.dims, job.k, job.threads)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdout
    answers = process.stdout

    def search(beam: int) -> tuple[Ids, float]:
        print(beam, file=process.stdin, flush=True)
        seconds = float(answers.readline())
        return np.load(ids).astype(np.int64), seconds

    return Index(search, float(answers.readline()), process.pid)


def hnswlib(job: Job) -> Index:
    index = import_module("hnswlib").Index("ip", job.dims)
    index.init_index(len(job.rows), M=DEGREE, ef_construction=BUILD_BEAM)
    index.set_num_threads(job.threads)

    def search(beam: int) -> tuple[Ids, float]:
        index.set_ef(beam)
        return timed(lambda: index.knn_query(job.queries, job.k)[0].astype(np.int64))

    return Index(search, timed(lambda: index.add_items(job.rows))[1])


def faiss(storage: str, job: Job) -> Index:
    library = import_module("faiss")
    library.omp_set_num_threads(job.threads)
    index = library.index_factory(job.dims, f"HNSW{DEGREE},{storage}", library.METRIC_INNER_PRODUCT)
    refined = storage.endswith("RFlat")
    graph = library.downcast_index(index.base_index) if refined else index
    graph.hnsw.efConstruction = BUILD_BEAM

    def search(beam: int) -> tuple[Ids, float]:
        graph.hnsw.efSearch = beam
        if refined:
            index.k_factor = min(max(beam, job.k), job.k * 1.1 + 5) / job.k
        return timed(lambda: index.search(job.queries, job.k)[1])

    return Index(search, timed(lambda: (index.train(job.rows), index.add(job.rows)))[1])


def usearch(storage: str, job: Job) -> Index:
    index = import_module("usearch.index").Index(
        ndim=job.dims, metric="cos", dtype=storage, connectivity=DEGREE, expansion_add=BUILD_BEAM
    )

    def search(beam: int) -> tuple[Ids, float]:
        index.expansion_search = beam
        return timed(lambda: index.search(job.queries, job.k, threads=job.threads).keys.astype(np.int64))

    return Index(search, timed(lambda: index.add(None, job.rows, threads=job.threads))[1])


def symphony(bits: int, job: Job) -> Index:
    """SymphonyQG is no HNSW: it has one level, takes all its rows at once, and keeps each link's code beside it."""
    index = import_module("rabitqlib").SymqgIndex(
        job.dims, nbits=bits, max_degree=2 * DEGREE, ef_construction=BUILD_BEAM, seed=1
    )

    def search(beam: int) -> tuple[Ids, float]:
        return timed(lambda: index.search(job.queries, job.k, beam, num_threads=job.threads)[0])

    return Index(search, timed(lambda: index.add(job.rows, num_threads=job.threads))[1])


ENGINES: dict[str, Callable[[Job], Index]] = {
    "slant": slant,
    "hnswlib": hnswlib,
    "faiss": partial(faiss, "Flat"),
    "faiss-fp16": partial(faiss, "SQfp16"),
    "faiss-sq8": partial(faiss, "SQ8,RFlat"),
    "usearch-bf16": partial(usearch, "bf16"),
    "usearch-i8": partial(usearch, "i8"),
    "symphonyqg": partial(symphony, 32),
    "symphonyqg-8": partial(symphony, 8),
}


def right_answers(rows: Vectors, queries: Vectors, k: int) -> Ids:
    """By NumPy in float64, where anything as near as the k-th neighbour counts."""
    exact, answers = rows.astype(np.float64), []
    for first in range(0, min(len(queries), SCORED_QUERIES), 50):  # All the cosines to a million rows would take 8 GB.
        cosines = queries[first : first + 50].astype(np.float64) @ exact.T
        query, row = np.nonzero(cosines >= np.partition(cosines, -k, axis=1)[:, [-k]] - 1e-7)
        answers.append(((first + query) << 32) + row)
    return np.concatenate(answers)


def narrowest_beam(recall_at: Callable[[int], float], target: float, k: int) -> int | None:
    """Within 5%. None if even the widest beam misses the target."""
    low, high = 0, k  # faiss and Slant can follow the links of fewer than k nodes.
    while recall_at(high) < target:
        if high >= WIDEST_BEAM:
            return None
        low, high = high, 2 * high
    while high - low > max(1, high // 20, k // 40):
        middle = (low + high) // 2
        low, high = (low, middle) if recall_at(middle) >= target else (middle, high)
    return high


def build_rate(name: str, job: Job) -> float:
    return len(job.rows) / ENGINES[name](job).build_seconds


def measure(name: str, job: Job) -> dict[str, Figure]:
    """Prints an engine's figures, and returns them for each task that it could do."""
    count, queries = len(job.rows), len(job.queries)
    index = ENGINES[name](job)
    peak = peak_megabytes(index.process)
    figures = {"build": Figure([count / index.build_seconds], f"degree {DEGREE}, beam {BUILD_BEAM}", peak)}
    print(f"{name}: build {index.build_seconds:.2f} s, {peak:,.0f} MB", flush=True)
    recalls: dict[int, float] = {}
    times: dict[int, list[float]] = {}

    def run(beam: int) -> None:
        ids, took = index.search(beam)
        recalls[beam] = job.recall(ids)
        times.setdefault(beam, []).append(took)

    def recall_at(beam: int) -> float:
        if beam not in recalls:
            run(beam)
        return recalls[beam]

    for target in RECALLS:
        beam = narrowest_beam(recall_at, target, job.k)
        if beam is None:
            print(f"  recall {target}: not reached, {max(recalls.values()):.4f} at best")
            continue
        while len(times[beam]) < REPEATS:
            run(beam)
        quality = f"recall {recalls[beam]:.4f} at beam {beam}"
        figure = Figure(rates(queries, times[beam]), quality, peak_megabytes(index.process))
        figures[f"search at recall {target}"] = figure
        print(f"  {figure.quality}: {figure.rate():,.0f} queries/s")
    return figures


def print_row(case: str, our: Figure, peer: str, their: Figure, floor: float | None, goal: float | None) -> None:
    unit = "rows/s" if case.startswith("build") else "queries/s"
    quality = our.quality if our.quality == their.quality else f"{our.quality}; the peer {their.quality}"
    Row(case, our.rates, peer, their.rates, unit, quality, floor, goal, our.megabytes, their.megabytes).print()


def compare(case: str, peers: list[str], job: Job, builds: int) -> None:
    """Prints a row for each task, against the peer that is fastest at it."""
    ours, _ = run_apart(partial(measure, "slant", job))
    theirs = {peer: run_apart(partial(measure, peer, job))[0] for peer in peers}
    if any(not figures.keys() <= ours.keys() for figures in theirs.values()):
        raise SystemExit("a peer reached a recall that Slant did not")
    for task, our in ours.items():
        able = [(peer, figures[task]) for peer, figures in theirs.items() if task in figures]
        if not able:
            continue
        peer, their = max(able, key=lambda entry: entry[1].rate())
        if task == "build":
            for name, figure in (("slant", our), (peer, their)):
                figure.rates += [run_apart(partial(build_rate, name, job))[0] for _ in range(builds - 1)]
        print_row(f"{task}, {case}", our, peer, their, 2, 4)


def measure_exact(name: str, job: Job) -> Figure:
    process: int | str = "self"
    if name == "slant":
        index = slant(job)
        runs, process = [index.search(0) for _ in range(REPEATS)], index.process
    else:
        library = import_module("faiss")
        library.omp_set_num_threads(job.threads)
        flat = partial(library.knn, job.queries, job.rows, job.k, library.METRIC_INNER_PRODUCT)
        runs = [timed(lambda: flat()[1]) for _ in range(REPEATS)]
    quality = f"recall {job.recall(runs[0][0]):.4f}"
    return Figure(rates(len(job.queries), [seconds for _, seconds in runs]), quality, peak_megabytes(process))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("--vectors", type=Path, help="a .npy file in place of generated rows; a tenth become queries")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--dims", type=int)
    parser.add_argument("--peers", nargs="*", choices=list(ENGINES)[1:], default=list(ENGINES)[1:])
    parser.add_argument("--builds", type=int, default=2, help="of Slant, and of the peer that builds fastest")
    parser.add_argument("--exact", action="store_true", help="compare exact search instead")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--program", type=Path, default=Path("build/bench/bench_neighbors"))
    options = parser.parse_args()

    rows, dims, queries, k = SHAPES[options.shape]
    if options.vectors:
        vectors = np.random.default_rng(1).permutation(np.load(options.vectors).astype(np.float32))
        queries = len(vectors) // 10
    else:
        vectors = generate((options.rows or rows) + queries, options.dims or dims, options.shape == "pictures")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)  # The peers then need only inner products.
    indexed, asked = vectors[:-queries], vectors[-queries:]
    with tempfile.TemporaryDirectory() as folder:
        indexed.tofile(Path(folder, "rows"))
        asked.tofile(Path(folder, "queries"))
        job = Job(Path(folder), vectors.shape[1], k, options.threads, options.program, right_answers(indexed, asked, k))
        source = options.vectors.name if options.vectors else "generated"
        case = f"{source}, {len(indexed):,} x {job.dims:,}, k = {k}"
        if options.exact:
            our, their = (run_apart(partial(measure_exact, name, job))[0] for name in ("slant", "faiss"))
            print_row(f"exact search, {case}", our, "faiss", their, None, None)
        else:
            compare(case, options.peers, job, options.builds)


if __name__ == "__main__":
    main()
