"""Times word alignment beside edlib, on one thread, and checks that every distance agrees.

edlib takes bytes, so the words are renumbered for each pattern. That work is left out of its time.
"""

import argparse
import re
import tempfile
import time
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import edlib
import numpy as np
from numpy.typing import NDArray
from rows import Row, rates, run_apart, run_program
from texts import read_records, words_of

Words = NDArray[np.int32]
WEEK, QUOTES, ARTICLE, ARTICLES, LONGEST_QUOTE, REPEATS = 20_000, 4000, 800, 2000, 200, 3


@dataclass
class Job:
    work: str
    texts: list[Words]
    patterns: list[Words]
    ranges: list[tuple[int, int]]  # The texts that each pattern is sought in.


class Numbering(dict[str, int]):
    """From 1, which leaves 0 to stand between texts."""

    def words(self, text: str) -> Words:
        return np.array([self.setdefault(word, len(self) + 1) for word in words_of(text)], np.int32)


def edited(words: Words, source: Words, random: np.random.Generator) -> Words:
    rate = random.uniform(0, 0.2)
    changed = np.where(random.random(len(words)) < rate, random.choice(source, len(words)), words)
    return np.array(changed[random.random(len(words)) >= rate / 2])


def scan_job(words: Words, random: np.random.Generator) -> Job:
    """As in the news, quotes are about 20 words long, and one in 20 is from the week's speeches."""
    quotes = []
    for length in np.clip(random.lognormal(3, 0.6, QUOTES).astype(int), 8, LONGEST_QUOTE):
        start = random.integers(WEEK - length) if random.random() < 0.05 else random.integers(WEEK, len(words) - length)
        quotes.append(edited(words[start : start + length], words, random))
    return Job("scan", [words[:WEEK]], quotes, [(0, 1)] * QUOTES)


def distance_job(words: Words, random: np.random.Generator) -> Job:
    small = words % 250  # An article has more distinct words than edlib has symbols.
    starts = [0 if i % 2 else random.integers(len(words) - ARTICLE) for i in range(ARTICLES)]
    articles = [edited(small[start : start + ARTICLE], small, random) for start in starts]
    return Job("distance", [small[:ARTICLE]], articles, [(0, 1)] * ARTICLES)


def matching_job(speeches: list[Words], days: list[str], articles: Path, numbering: Numbering) -> Job:
    """Whatever an article has in double quotation marks, against the speeches of its day and the seven before."""
    job = Job("indexed", speeches, [], [])
    for article in read_records(articles):
        try:
            day = date.fromisoformat(article["date"][:10])
        except ValueError:
            continue
        first, last = bisect_left(days, str(day - timedelta(7))), bisect_right(days, str(day))
        for quote in map(numbering.words, re.findall('["“]([^"“”\n]*)["”]', article["text"])):
            if first < last and 6 <= len(quote) <= LONGEST_QUOTE:
                job.patterns.append(quote)
                job.ranges.append((first, last))
    return job


def time_edlib(job: Job) -> tuple[float, list[int]]:
    """One call for each pattern, on its texts with gaps between them that no match can span."""
    gap = np.zeros(LONGEST_QUOTE * 2 // 5 + 1, np.int32)
    joined = np.concatenate([part for text in job.texts for part in (text, gap)])
    starts = np.cumsum([0, *(len(text) + len(gap) for text in job.texts)])
    table = np.zeros(max(joined.max(), np.concatenate(job.patterns).max()) + 1, np.uint8)
    mode = "NW" if job.work == "distance" else "HW"
    seconds, edits = 0.0, []
    for pattern, (first, last) in zip(job.patterns, job.ranges, strict=True):
        distinct = np.unique(pattern)
        table[distinct] = np.arange(1, len(distinct) + 1)
        query, target = table[pattern].tobytes(), table.take(joined[starts[first] : starts[last] - len(gap)]).tobytes()
        table[distinct] = 0
        start = time.perf_counter()
        result = edlib.align(query, target, mode, "distance", len(pattern) * 2 // 5)
        seconds += time.perf_counter() - start
        edits.append(result["editDistance"])
    return seconds, edits


def race(program: Path, case: str, job: Job, floor: float | None = None, goal: float | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        texts, patterns = Path(folder, "texts"), Path(folder, "patterns")
        ranged = [np.concatenate(parts) for parts in zip(job.ranges, job.patterns, strict=True)]
        for path, lines in ((texts, job.texts), (patterns, ranged)):
            path.write_text("".join(" ".join(map(str, line.tolist())) + "\n" for line in lines))
        ours = [run_program([program, job.work, texts, patterns]) for _ in range(REPEATS)]
    theirs = [run_apart(partial(time_edlib, job)) for _ in range(2 if job.work == "indexed" else REPEATS)]
    (_, expected), their_megabytes = theirs[0]
    if [int(edits) for edits in ours[0][0].split()[1:]] != expected:
        raise SystemExit(f"{case}: the distances differ from edlib's")
    Row(
        case,
        rates(len(expected), [float(printed.split()[0]) for printed, _ in ours]),
        "edlib",
        rates(len(expected), [seconds for (seconds, _), _ in theirs]),
        "texts/s",
        f"same edits; {sum(edits >= 0 for edits in expected):,} within the cutoff",
        floor,
        goal,
        ours[0][1],
        their_megabytes,
    ).print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built bench_alignment")
    parser.add_argument("speeches", type=Path, help="JSON Lines, plain or .xz, with an ISO date and a text")
    parser.add_argument("articles", type=Path)
    args = parser.parse_args()
    records, numbering = sorted(read_records(args.speeches), key=lambda speech: speech["date"]), Numbering()
    speeches, days = (
        [numbering.words(speech["text"]) for speech in records],
        [speech["date"][:10] for speech in records],
    )
    words, random = np.concatenate(speeches), np.random.default_rng(1)
    race(args.program, f"{QUOTES:,} quotes in {WEEK:,} words, no index", scan_job(words, random), 4, 8)
    race(args.program, f"{ARTICLES:,} distances between texts of {ARTICLE} words", distance_job(words, random))
    job = matching_job(speeches, days, args.articles, numbering)
    race(args.program, f"{len(job.patterns):,} quotes in their week's speeches, with indexing", job, 20, 50)


if __name__ == "__main__":
    main()
