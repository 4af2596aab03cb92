"""Times word alignment beside edlib, on one thread, and checks that every distance agrees.

edlib takes bytes, so each pattern's words are renumbered for it. That work is left out of its time.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

import edlib
import numpy as np
from numpy.typing import NDArray
from rows import Row, rates

Words = NDArray[np.int64]
WEEK, QUOTES, ARTICLE, ARTICLES, REPEATS = 20_000, 4000, 800, 2000, 5
CASES = {  # Each with its floor and its goal.
    "scan": ("quotes in a week's speeches, no index", 4, 8),
    "indexed": ("the same with an index, built within the time", 20, 50),
    "distance": ("distances between articles", None, None),
}


def load_words(speeches: Path | None, random: np.random.Generator) -> Words:
    if speeches is None:
        share = 1 / np.arange(3, 20_003)
        return random.choice(len(share), 500_000, p=share / share.sum())
    numbers: dict[str, int] = {}
    words: list[int] = []
    with speeches.open(encoding="utf-8") as lines:
        for line in lines:
            text = json.loads(line)["text"].lower()
            words += (numbers.setdefault(word, len(numbers)) for word in re.findall(r"[\w'’]+", text))
            if len(words) > 500_000:
                break
    return np.array(words)


def edited(words: Words, source: Words, random: np.random.Generator) -> Words:
    rate = random.uniform(0, 0.2)
    changed = np.where(random.random(len(words)) < rate, random.choice(source, len(words)), words)
    return np.array(changed[random.random(len(words)) >= rate / 2])


def make_quotes(words: Words, random: np.random.Generator) -> list[Words]:
    """As in the news: about 20 words long, and one in 20 from the week's speeches."""
    quotes = []
    for length in np.clip(random.lognormal(3, 0.6, QUOTES).astype(int), 8, 200):
        start = random.integers(WEEK - length) if random.random() < 0.05 else random.integers(WEEK, len(words) - length)
        quotes.append(edited(words[start : start + length], words, random))
    return quotes


def time_edlib(mode: str, text: Words, patterns: list[Words]) -> tuple[list[float], list[int]]:
    jobs = []
    for pattern in patterns:
        distinct = np.unique(pattern)
        table = np.zeros(max(text.max(), pattern.max()) + 1, np.uint8)
        table[distinct] = np.arange(1, len(distinct) + 1)
        jobs.append((table[pattern].tobytes(), table[text].tobytes(), len(pattern) * 2 // 5))
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        edits = [edlib.align(pattern, target, mode, "distance", k)["editDistance"] for pattern, target, k in jobs]
        seconds.append(time.perf_counter() - start)
    return seconds, edits


def time_slant(program: Path, work: str, text: Words, patterns: list[Words]) -> tuple[list[float], list[int]]:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(" ".join(map(str, words)) + "\n" for words in [text, *patterns])
        file.flush()
        runs = [subprocess.check_output([program, work, file.name], text=True).split() for _ in range(REPEATS)]
    return [float(run[0]) for run in runs], [int(edits) for edits in runs[0][1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built bench_alignment")
    parser.add_argument("--speeches", type=Path, help="JSON Lines with a text field; by default words are generated")
    args = parser.parse_args()
    random = np.random.default_rng(1)
    words = load_words(args.speeches, random)
    small = words % 250  # An article has more distinct words than edlib has symbols.
    starts = [0 if i % 2 else random.integers(len(words) - ARTICLE) for i in range(ARTICLES)]
    articles = [edited(small[start : start + ARTICLE], small, random) for start in starts]
    for mode, text, patterns, works in (
        ("HW", words[:WEEK], make_quotes(words, random), ["scan", "indexed"]),
        ("NW", small[:ARTICLE], articles, ["distance"]),
    ):
        theirs, expected = time_edlib(mode, text, patterns)
        for work in works:
            ours, edits = time_slant(args.program, work, text, patterns)
            if edits != expected:
                raise SystemExit(f"{work}: the distances differ from edlib's")
            case, floor, goal = CASES[work]
            count = len(patterns)
            Row(case, rates(count, ours), "edlib", rates(count, theirs), "texts/s", "same edits", floor, goal).print()


if __name__ == "__main__":
    main()
