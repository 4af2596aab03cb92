"""Times HNSW beside hnswlib, faiss, USearch and SymphonyQG, each at the narrowest beam that reaches a recall.

Every graph has degree 16 and a build beam of 200, and the metric is cosine.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rows import Row, rates

Vectors = NDArray[np.float32]
Ids = NDArray[np.int64]
Search = Callable[[int], tuple[Ids, float]]  # From a beam to the ids found and the seconds taken.

DEGREE, BUILD_BEAM, WIDEST_BEAM, SCORED_QUERIES, REPEATS = 16, 200, 800, 1000, 5
RECALLS = (0.95, 0.99)
SHAPES = {"text": (50_000, 200, 10_000, 10), "pictures": (20_000, 2048, 1000, 200)}  # Rows, dims, queries, k.


@dataclass
class Job:
    rows: Vectors
    queries: Vectors
    k: int
    threads: int
    program: Path
    folder: Path


@dataclass
class Figure:
    rates: list[float]
    quality: str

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


def slant(job: Job) -> tuple[Search, float]:
    rows, queries, ids = (job.folder / name for name in ("rows", "queries", "ids.npy"))
    job.rows.tofile(rows)
    job.queries.tofile(queries)
    command = [str(part) for part in (job.program, rows, queries, ids, job.rows.shape[1], job.k, job.threads)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdout
    answers = process.stdout

    def search(beam: int) -> tuple[Ids, float]:
        print(beam, file=process.stdin, flush=True)
        seconds = float(answers.readline())
        return np.load(ids).astype(np.int64), seconds

    return search, float(answers.readline())


def hnswlib(job: Job) -> tuple[Search, float]:
    index = import_module("hnswlib").Index("ip", job.rows.shape[1])
    index.init_index(len(job.rows), M=DEGREE, ef_construction=BUILD_BEAM)
    index.set_num_threads(job.threads)

    def search(beam: int) -> tuple[Ids, float]:
        index.set_ef(beam)
        return timed(lambda: index.knn_query(job.queries, job.k)[0].astype(np.int64))

    return search, timed(lambda: index.add_items(job.rows))[1]


def faiss(storage: str, job: Job) -> tuple[Search, float]:
    library = import_module("faiss")
    library.omp_set_num_threads(job.threads)
    index = library.index_factory(job.rows.shape[1], f"HNSW{DEGREE},{storage}", library.METRIC_INNER_PRODUCT)
    refined = storage.endswith("RFlat")
    graph = library.downcast_index(index.base_index) if refined else index
    graph.hnsw.efConstruction = BUILD_BEAM

    def search(beam: int) -> tuple[Ids, float]:
        graph.hnsw.efSearch = beam
        if refined:
            index.k_factor = min(beam, job.k * 1.1 + 5) / job.k
        return timed(lambda: index.search(job.queries, job.k)[1])

    return search, timed(lambda: (index.train(job.rows), index.add(job.rows)))[1]


def usearch(storage: str, job: Job) -> tuple[Search, float]:
    index = import_module("usearch.index").Index(
        ndim=job.rows.shape[1], metric="cos", dtype=storage, connectivity=DEGREE, expansion_add=BUILD_BEAM
    )

    def search(beam: int) -> tuple[Ids, float]:
        index.expansion_search = beam
        return timed(lambda: index.search(job.queries, job.k, threads=job.threads).keys.astype(np.int64))

    return search, timed(lambda: index.add(None, job.rows, threads=job.threads))[1]


def symphony(bits: int, job: Job) -> tuple[Search, float]:
    """SymphonyQG is no HNSW: it has one level, takes all its rows at once, and keeps each link's code beside it."""
    index = import_module("rabitqlib").SymqgIndex(
        job.rows.shape[1], nbits=bits, max_degree=2 * DEGREE, ef_construction=BUILD_BEAM, seed=1
    )

    def search(beam: int) -> tuple[Ids, float]:
        return timed(lambda: index.search(job.queries, job.k, beam, num_threads=job.threads)[0])

    return search, timed(lambda: index.add(job.rows, num_threads=job.threads))[1]


ENGINES: dict[str, Callable[[Job], tuple[Search, float]]] = {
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


def scorer(job: Job) -> Callable[[Ids], float]:
    """Recall against NumPy in float64, where anything as near as the k-th neighbour counts."""
    queries, rows = job.queries[:SCORED_QUERIES].astype(np.float64), job.rows.astype(np.float64)
    blocks = np.array_split(queries, 20)  # All the cosines to a million rows would take 8 GB.
    kth = np.concatenate([np.partition(block @ rows.T, -job.k, axis=1)[:, -job.k].copy() for block in blocks])

    def recall(ids: Ids) -> float:
        hits = [
            (rows[np.unique(found[found >= 0])] @ query >= least - 1e-7).sum()
            for query, least, found in zip(queries, kth, ids, strict=False)
        ]
        return float(np.mean(hits)) / job.k

    return recall


def narrowest_beam(recall_at: Callable[[int], float], target: float, k: int) -> int | None:
    """Within 5%. None if even the widest beam misses the target."""
    low, high = k, k
    while recall_at(high) < target:
        if high >= WIDEST_BEAM:
            return None
        low, high = high, 2 * high
    while high - low > max(1, high // 20):
        middle = (low + high) // 2
        low, high = (low, middle) if recall_at(middle) >= target else (middle, high)
    return high


def measure(name: str, job: Job, recall: Callable[[Ids], float]) -> dict[str, Figure]:
    """Prints an engine's figures, and returns them for each task that it could do."""
    search, build = ENGINES[name](job)
    figures = {"build": Figure(rates(len(job.rows), [build]), f"degree {DEGREE}, beam {BUILD_BEAM}")}
    print(f"{name}: build {build:.2f} s", flush=True)
    recalls: dict[int, float] = {}
    times: dict[int, list[float]] = {}

    def run(beam: int) -> None:
        ids, took = search(beam)
        recalls[beam] = recall(ids)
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
        figure = Figure(rates(len(job.queries), times[beam]), f"recall {recalls[beam]:.4f} at beam {beam}")
        figures[f"search at recall {target}"] = figure
        print(f"  {figure.quality}: {figure.rate():,.0f} queries/s")
    return figures


def compare(case: str, peers: list[str], job: Job, recall: Callable[[Ids], float]) -> None:
    """Prints a row for each task, against the peer that is fastest at it."""
    ours = measure("slant", job, recall)
    theirs = {peer: measure(peer, job, recall) for peer in peers}
    if any(not figures.keys() <= ours.keys() for figures in theirs.values()):
        raise SystemExit("a peer reached a recall that Slant did not")
    for task, our in ours.items():
        able = [(peer, figures[task]) for peer, figures in theirs.items() if task in figures]
        if not able:
            continue
        peer, their = max(able, key=lambda entry: entry[1].rate())
        unit = "rows/s" if task == "build" else "queries/s"
        quality = our.quality if our.quality == their.quality else f"{our.quality}; the peer {their.quality}"
        Row(f"HNSW {task}, {case}", our.rates, peer, their.rates, unit, quality, floor=2, goal=4).print()


def compare_exact(job: Job, recall: Callable[[Ids], float]) -> None:
    library = import_module("faiss")
    library.omp_set_num_threads(job.threads)
    flat = partial(library.knn, job.queries, job.rows, job.k, library.METRIC_INNER_PRODUCT)
    for name, (ids, took) in {"slant": slant(job)[0](0), "faiss": timed(lambda: flat()[1])}.items():
        print(f"{name}, exact: recall {recall(ids):.4f}, {len(job.queries) / took:,.0f} queries/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("--vectors", type=Path, help="a .npy file in place of generated rows; a tenth become queries")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--dims", type=int)
    parser.add_argument("--peers", nargs="*", choices=list(ENGINES)[1:], default=list(ENGINES)[1:])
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
    with tempfile.TemporaryDirectory() as folder:
        job = Job(vectors[:-queries], vectors[-queries:], k, options.threads, options.program, Path(folder))
        recall = scorer(job)
        if options.exact:
            compare_exact(job, recall)
            return
        compare(f"{len(job.rows):,} x {job.rows.shape[1]}, k = {k}", options.peers, job, recall)


if __name__ == "__main__":
    main()
