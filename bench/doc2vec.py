"""Compares Slant's Doc2Vec with gensim's: training speed, inference speed and left/right accuracy.

Both read the same words, with the image paper's settings. Training uses all the threads and inference one.
"""

import argparse
import csv
import json
import lzma
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gensim.models.doc2vec import Doc2Vec
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.preprocessing import normalize


@dataclass
class Result:
    training_seconds: float
    inference_seconds: float
    inferred: NDArray[np.float32]
    trained: NDArray[np.float32] | None = None


def read_articles(options: argparse.Namespace) -> tuple[list[list[str]], list[str]]:
    with options.outlets.open(newline="", encoding="utf-8") as table:
        leanings = {row["outlet"]: row["leaning"] for row in csv.DictReader(table)}
    opener = lzma.open if options.articles.suffix == ".xz" else open
    with opener(options.articles, "rt", encoding="utf-8") as lines:
        articles = [json.loads(line) for number, line in enumerate(lines) if number % options.every == 0]
    texts = [re.findall(r"[a-z0-9]+", re.sub("['’]", "", article["text"].lower())) for article in articles]
    labels = [leanings.get(article["outlet"], "") for article in articles]
    return [text for text in texts if text], [label for label, text in zip(labels, texts, strict=True) if text]


def run_slant(options: argparse.Namespace, lines: Path) -> Result:
    settings = (options.threads, options.epochs, options.dimensions)
    printed = subprocess.check_output([options.program.resolve(), lines, lines.parent, *map(str, settings)], text=True)
    seconds = {name: float(value) for name, value in map(str.split, printed.splitlines())}
    return Result(seconds["training"], seconds["inference"], np.load(lines.parent / "vectors.npy"))


def run_gensim(options: argparse.Namespace, lines: Path, texts: list[list[str]]) -> Result:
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
    return Result(trained - start, time.perf_counter() - trained, inferred, model.dv.vectors[: len(texts)])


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
    options = parser.parse_args()

    texts, labels = read_articles(options)
    words = sum(map(len, texts))
    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder) / "lines.txt"
        lines.write_text("".join(" ".join(text) + "\n" for text in texts), encoding="utf-8")
        ours, peer = run_slant(options, lines), run_gensim(options, lines, texts)

    print(f"{len(texts)} articles, {words} words")
    for name, result in (("slant", ours), ("gensim", peer)):
        print(
            f"{name}: trains {words * options.epochs / result.training_seconds / 1e6:.2f}M words/s,",
            f"infers {len(texts) / result.inference_seconds:.0f} articles/s,",
            f"balanced accuracy {left_right_accuracy(result.inferred, labels):.3f}",
            "" if result.trained is None else f"({left_right_accuracy(result.trained, labels):.3f} as trained)",
        )
    print(
        f"ratios: training {peer.training_seconds / ours.training_seconds:.1f}x,",
        f"inference {peer.inference_seconds / ours.inference_seconds:.1f}x",
    )


if __name__ == "__main__":
    main()
