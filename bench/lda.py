"""Compares Slant's LDA with tomotopy's: the time that each needs to reach one held-out likelihood.

Documents are the paragraphs of speeches. One in ten is held out: its even words give its topic shares, and its odd
words are scored, by the same code for both models. tomotopy sets the mark, and Slant's sweeps rise until it is met.
"""

import argparse
import re
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import tomotopy
from numpy.typing import NDArray
from rows import Row, rates, run_apart, run_program
from scipy.sparse import csr_array
from texts import read_lines, read_records

Documents = list[list[str]]
REPEATS = 3


@dataclass
class Fit:
    seconds: float
    words: list[str]
    chances: NDArray[np.float32]  # Words by topics.
    alpha: NDArray[np.float32]


def read_paragraphs(path: Path, count: int) -> Documents:
    """Without the 100 commonest words, and those seen under 5 times."""
    texts = [speech["text"] for speech in read_records(path, count)]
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


def run_tomotopy(options: argparse.Namespace, lines: Path, scheme: str) -> Fit:
    model = tomotopy.LDAModel(k=options.topics, alpha=0.1, eta=0.01, seed=1)
    for line in read_lines(lines):
        model.add_doc(line.split())
    model.train(0, workers=1)  # Its set-up is not timed.
    start = time.perf_counter()
    model.train(options.sweeps, workers=options.threads, parallel=getattr(tomotopy.ParallelScheme, scheme))
    seconds = time.perf_counter() - start
    chances = np.array([model.get_topic_word_dist(topic) for topic in range(options.topics)]).T
    return Fit(seconds, list(model.used_vocabs), chances, np.array(model.alpha))


def run_slant(options: argparse.Namespace, lines: Path, sweeps: int) -> tuple[Fit, float]:
    settings = map(str, (options.threads, options.topics, sweeps))
    printed, megabytes = run_program([options.program.resolve(), lines, lines.parent, *settings])
    seconds, alpha, words = printed.split("\n")
    chances = np.load(lines.parent / "chances.npy")
    return Fit(float(seconds), words.split(), chances, np.array(alpha.split(), np.float32)), megabytes


def race(options: argparse.Namespace, case: str, lines: Path, held_out: Documents) -> None:
    """tomotopy gets the better time and the better likelihood of its parallel schemes."""
    schemes = ("PARTITION", "COPY_MERGE") if options.threads > 1 else ("NONE",)
    trials = {scheme: run_apart(partial(run_tomotopy, options, lines, scheme)) for scheme in schemes}
    mark = max(held_out_likelihood(fit, held_out) for fit, _ in trials.values())
    fastest = min(trials, key=lambda scheme: trials[scheme][0].seconds)
    theirs = [trials[fastest], *(run_apart(partial(run_tomotopy, options, lines, fastest)) for _ in range(REPEATS - 1))]
    for share in (0.5, 0.75, 1, 1.5, 2, 4):
        sweeps = round(share * options.sweeps)
        ours = [run_slant(options, lines, sweeps)]
        likelihood = held_out_likelihood(ours[0][0], held_out)
        if likelihood >= mark:
            break
    else:
        raise SystemExit("Slant did not reach tomotopy's likelihood")
    ours += [run_slant(options, lines, sweeps) for _ in range(REPEATS - 1)]
    Row(
        case,
        rates(1, [fit.seconds for fit, _ in ours]),
        "tomotopy",
        rates(1, [fit.seconds for fit, _ in theirs]),
        "fits/s",
        f"held-out nats a word {likelihood:.3f} after {sweeps} sweeps, against {mark:.3f} after {options.sweeps}",
        floor=1,
        goal=2,
        our_megabytes=ours[0][1],
        their_megabytes=theirs[0][1],
    ).print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="JSON Lines, plain or .xz, with text")
    parser.add_argument("--program", type=Path, default=Path("build/bench/bench_lda"))
    parser.add_argument("--speeches", type=int, default=700, help="use only about so many")
    parser.add_argument("--topics", type=int, default=48)
    parser.add_argument("--sweeps", type=int, default=200, help="tomotopy's")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()

    documents = read_paragraphs(options.file, options.speeches)
    held_out, training = documents[::10], [document for number, document in enumerate(documents) if number % 10]
    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder) / "lines.txt"
        lines.write_text("".join(" ".join(document) + "\n" for document in training), encoding="utf-8")
        race(options, f"{len(training):,} paragraphs, {options.topics} topics", lines, held_out)


if __name__ == "__main__":
    main()
