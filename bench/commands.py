"""Times the commands that have no peer, from start to exit: `slant quotes match` and `slant quotes model`."""

import argparse
import csv
import json
import tempfile
from pathlib import Path

from rows import Row, rates, run_program, time_program
from texts import read_lines

REPEATS = 3


def count_rows(table: Path) -> int:
    with table.open(newline="", encoding="utf-8") as stream:
        return sum(1 for _ in csv.DictReader(stream))


def time_quotes(options: argparse.Namespace, arguments: list[str | Path]) -> tuple[list[float], float]:
    settings = ["--threads", str(options.threads), "--device", "cpu", "--quiet"]
    return time_program([options.program, "quotes", *arguments, *settings], REPEATS)


def match(options: argparse.Namespace, name: str, folder: Path) -> None:
    speeches, articles, out = folder / "speeches.jsonl", folder / "articles.jsonl", folder / "matched"
    size = (speeches.stat().st_size + articles.stat().st_size) / 1e6
    seconds, peak = time_quotes(options, ["match", "--speeches", speeches, "--articles", articles, "--out", out])
    Row(
        f"`slant quotes match`, {name}, {size:,.0f} MB",
        rates(size, seconds),
        unit="MB/s",
        quality=f"{count_rows(out / 'matches.csv'):,} matches",
        floor=60,
        goal=150,
        our_megabytes=peak,
    ).print()


def model(options: argparse.Namespace, name: str, folder: Path) -> None:
    edges, out = folder / "matched" / "edges.csv", folder / "modelled"
    seconds, peak = time_quotes(options, ["model", "--edges", edges, "--outlets", folder / "outlets.csv", "--out", out])
    count, summary = count_rows(edges), json.loads((out / "summary.json").read_text())
    Row(
        f"`slant quotes model`, {name}, {count:,} edges",
        rates(count, seconds),
        unit="edges/s",
        quality=f"completion's MCC {summary['prediction']['completion']['mcc']:.3f}",
        our_megabytes=peak,
    ).print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built slant")
    parser.add_argument("speeches", type=Path, help="JSON Lines, plain or .xz")
    parser.add_argument("articles", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, path in (("speeches", options.speeches), ("articles", options.articles)):
            with (folder / f"{kind}.jsonl").open("w", encoding="utf-8") as plain:
                plain.writelines(read_lines(path))
        match(options, "the given texts", folder)
        folder /= "newsroom"
        run_program([options.program, "sample", "quotes", "--size", "paper", "--out", folder, "--quiet"])
        match(options, "the generated newsroom", folder)
        model(options, "the generated newsroom", folder)


if __name__ == "__main__":
    main()
