"""Compares Slant's LDA with tomotopy's: the time that each needs to reach one held-out likelihood.

Documents are the paragraphs of speeches. One in ten is held out: its even words give its topic shares, and its odd
words are scored, by the same code for both models. tomotopy sets the mark, and Slant's sweeps rise until it is met.
"""

import argparse
import json
import lzma
import re
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tomotopy
from numpy.typing import NDArray
from rows import Row, rates
from scipy.sparse import csr_array

Documents = list[list[str]]


@dataclass
class Fit:
    seconds: float
    words: list[str]
    chances: NDArray[np.float32]  # Words by topics.
    alpha: NDArray[np.float32]


def read_paragraphs(path: Path, every: int) -> Documents:
    """Without the 100 commonest words, and those seen under 5 times."""
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for number, line in enumerate(lines) if number % every == 0]
    paragraphs = [re.findall("[a-z]+", part) for part in dict.fromkeys("\n".join(texts).lower().split("\n"))]
    counts = Counter(word for paragraph in paragraphs for word in paragraph)
    kept = {word for word, count in counts.most_common()[100:] if count >= 5}
    return [words for paragraph in paragraphs if len(words := [word for word in paragraph if word in kept]) >= 5]


def held_out_likelihood(fit: Fit, documents: Documents) -> float:
    """Nats a word."""
    ids = {word: number for number, word in enumerate(fit.words)}
    known = [[ids[word] for word in document if word in ids] for document in documents]
    (rows, seen), (scored_rows, scored) = (
        np.array([(row, word) for row, document in enumerate(known) for word in document[half::2]]).T for half in (0, 1)
    )
    by_document = csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows)))), (len(known), len(rows)))
    shares, chances = np.tile(fit.alpha, (len(known), 1)), fit.chances[seen]
    for _ in range(20):
        odds = shares[rows] * chances
        shares = fit.alpha + by_document @ (odds / odds.sum(1, keepdims=True))
    shares /= shares.sum(1, keepdims=True)
    return float(np.log((shares[scored_rows] * fit.chances[scored]).sum(1)).mean())


def run_tomotopy(options: argparse.Namespace, documents: Documents, scheme: str) -> Fit:
    model = tomotopy.LDAModel(k=options.topics, alpha=0.1, eta=0.01, seed=1)
    for document in documents:
        model.add_doc(document)
    model.train(0, workers=1)  # Its set-up is not timed.
    start = time.perf_counter()
    model.train(options.sweeps, workers=options.threads, parallel=getattr(tomotopy.ParallelScheme, scheme))
    seconds = time.perf_counter() - start
    chances = np.array([model.get_topic_word_dist(topic) for topic in range(options.topics)]).T
    return Fit(seconds, list(model.used_vocabs), chances, np.array(model.alpha))


def run_slant(options: argparse.Namespace, lines: Path, sweeps: int) -> Fit:
    settings = map(str, (options.threads, options.topics, sweeps))
    printed = subprocess.check_output([options.program.resolve(), lines, lines.parent, *settings], text=True)
    seconds, alpha, words = printed.split("\n")
    chances = np.load(lines.parent / "chances.npy")
    return Fit(float(seconds), words.split(), chances, np.array(alpha.split(), np.float32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speeches", type=Path, help="JSON Lines, plain or .xz, with text")
    parser.add_argument("--program", type=Path, default=Path("build/bench/bench_lda"))
    parser.add_argument("--every", type=int, default=1, help="use every Nth speech")
    parser.add_argument("--topics", type=int, default=48)
    parser.add_argument("--sweeps", type=int, default=200, help="tomotopy's")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()

    documents = read_paragraphs(options.speeches, options.every)
    held_out, training = documents[::10], [document for number, document in enumerate(documents) if number % 10]
    print(f"{len(training)} paragraphs, {sum(map(len, training))} words, {options.topics} topics")
    peers = []
    for scheme in ("PARTITION", "COPY_MERGE") if options.threads > 1 else ("NONE",):
        fit = run_tomotopy(options, training, scheme)
        peers.append((fit.seconds, held_out_likelihood(fit, held_out)))
        print(f"tomotopy {scheme}, {options.sweeps} sweeps: {fit.seconds:.2f} s, {peers[-1][1]:.4f} nats a word")
    peer_seconds, mark = min(peers)[0], max(likelihood for _, likelihood in peers)

    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder) / "lines.txt"
        lines.write_text("".join(" ".join(document) + "\n" for document in training), encoding="utf-8")
        for share in (0.5, 0.75, 1, 1.5, 2, 4):
            sweeps = round(share * options.sweeps)
            fit = run_slant(options, lines, sweeps)
            likelihood = held_out_likelihood(fit, held_out)
            print(f"slant, {sweeps} sweeps: {fit.seconds:.2f} s, {likelihood:.4f} nats a word")
            if likelihood >= mark:
                Row(
                    f"{len(training):,} paragraphs, {options.topics} topics",
                    rates(1, [fit.seconds]),
                    "tomotopy",
                    rates(1, [peer_seconds]),
                    "fits/s",
                    f"held-out nats a word {likelihood:.3f} against {mark:.3f}",
                    floor=1,
                    goal=2,
                ).print()
                return
    raise SystemExit("Slant did not reach tomotopy's likelihood")


if __name__ == "__main__":
    main()
