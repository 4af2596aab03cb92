"""Compares Slant's Doc2Vec with gensim's: training speed, inference speed and left/right accuracy.

Both read the same words, with the image paper's settings. Training uses all the threads and inference one.
"""

import argparse
import csv
import json
import lzma
import re
import statistics
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models.doc2vec import Doc2Vec
from numpy.typing import NDArray
from rows import Row, rates, run_apart, run_program
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.preprocessing import normalize


@dataclass
class Result:
    training_seconds: float
    inference_seconds: float
    inferred: NDArray[np.float32]


def read_articles(options: argparse.Namespace) -> tuple[list[list[str]], list[str]]:
    with options.outlets.open(newline="", encoding="utf-8") as table:
        leanings = {row["outlet"]: row["leaning"] for row in csv.DictReader(table)}
    opener = lzma.open if options.articles.suffix == ".xz" else open
    with opener(options.articles, "rt", encoding="utf-8") as lines:
        articles = [json.loads(line) for number, line in enumerate(lines) if number % options.every == 0]
    texts = [re.findall(r"[a-z0-9]+", re.sub("['’]", "", article["text"].lower())) for article in articles]
    labels = [leanings.get(article["outlet"], "") for article in articles]
    return [text for text in texts if text], [label for label, text in zip(labels, texts, strict=True) if text]


def run_slant(options: argparse.Namespace, lines: Path) -> tuple[Result, float]:
    settings = (options.threads, options.epochs, options.dimensions)
    printed, megabytes = run_program([options.program.resolve(), lines, lines.parent, *map(str, settings)])
    seconds = {name: float(value) for name, value in map(str.split, printed.splitlines())}
    return Result(seconds["training"], seconds["inference"], np.load(lines.parent / "vectors.npy")), megabytes


def run_gensim(options: argparse.Namespace, lines: Path) -> Result:
    texts = [line.split() for line in lines.read_text(encoding="utf-8").splitlines()]
    model = Doc2Vec(
        dm=1,
        hs=1,
        negative=0,
        window=20,
        min_count=20,
        vector_size=options.dimensions,
        epochs=options.epochs,
        workers=options.threads,
    )
    model.build_vocab(corpus_file=str(lines))
    start = time.perf_counter()
    model.train(
        corpus_file=str(lines), total_examples=len(texts), total_words=model.corpus_total_words, epochs=options.epochs
    )
    trained = time.perf_counter()
    inferred = np.array([model.infer_vector(text) for text in texts])
    return Result(trained - start, time.perf_counter() - trained, inferred)


def left_right_accuracy(vectors: NDArray[np.float32], labels: list[str]) -> float:
    rows = [row for row, label in enumerate(labels) if label in ("left", "right")]
    scores = cross_val_score(
        LogisticRegression(C=10, max_iter=1000),
        normalize(vectors[rows]),
        [labels[row] for row in rows],
        cv=RepeatedStratifiedKFold(n_splits=5, n_repeats=4, random_state=0),
        scoring="balanced_accuracy",
    )
    return float(scores.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="JSON Lines, plain or .xz, with outlet and text")
    parser.add_argument("outlets", type=Path, help="CSV with outlet and leaning")
    parser.add_argument("--program", type=Path, default=Path("build/bench/bench_doc2vec"))
    parser.add_argument("--every", type=int, default=1, help="use every Nth article")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--dimensions", type=int, default=200)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="Slant's runs")
    options = parser.parse_args()

    texts, labels = read_articles(options)
    words = sum(map(len, texts))
    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder) / "lines.txt"
        lines.write_text("".join(" ".join(text) + "\n" for text in texts), encoding="utf-8")
        ours = [run_slant(options, lines) for _ in range(options.repeats)]
        peer, peer_megabytes = run_apart(partial(run_gensim, options, lines))

    accuracy = statistics.mean(left_right_accuracy(run.inferred, labels) for run, _ in ours)
    peer_accuracy = left_right_accuracy(peer.inferred, labels)
    case = f"{len(texts):,} articles, {options.dimensions} dimensions, {options.epochs} epochs"
    quality = f"balanced accuracy {accuracy:.3f} against {peer_accuracy:.3f}"
    Row(
        f"training on {options.threads} threads, {case}",
        rates(words * options.epochs, [run.training_seconds for run, _ in ours]),
        "gensim",
        rates(words * options.epochs, [peer.training_seconds]),
        "words/s",
        quality,
        floor=4,
        goal=8,
        our_megabytes=max(megabytes for _, megabytes in ours),
        their_megabytes=peer_megabytes,
    ).print()
    Row(
        f"inference, {case}",
        rates(len(texts), [run.inference_seconds for run, _ in ours]),
        "gensim",
        rates(len(texts), [peer.inference_seconds]),
        "articles/s",
        quality,
        floor=10,
        goal=30,
    ).print()
    if not accuracy >= peer_accuracy - 0.01:
        raise SystemExit(f"Slant's vectors are worse: {quality}")


if __name__ == "__main__":
    main()
