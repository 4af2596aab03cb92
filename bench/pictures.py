"""Compares Slant's picture loading with Pillow's: agreement, then speed on one thread.

usage: python bench/pictures.py build/bench/bench_pictures FOLDER... [--side 224] [--only agreement|speed]
"""

import argparse
import struct
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
from PIL import AvifImagePlugin, Image, ImageOps

Pixels = npt.NDArray[np.uint8]
EXTENSIONS = {".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".avif"}
ROUNDS = 3


def run_slant(program: Path, arguments: list[str], files: list[Path]) -> bytes:
    names = "".join(f"{file}\n" for file in files).encode()
    return subprocess.run([program, *arguments], input=names, stdout=subprocess.PIPE, check=True).stdout


def slant_pictures(program: Path, arguments: list[str], files: list[Path]) -> Iterator[Pixels]:
    for file in files:
        raw = run_slant(program, arguments, [file])
        width, height = struct.unpack_from("=QQ", raw)
        yield np.frombuffer(raw, np.uint8, offset=16).reshape(height, width, 3)


def as_shown(image: Image.Image) -> Image.Image:
    """Upright and over white, with no copy that is not needed."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def pillow_square(file: Path, side: int, *, draft: bool) -> Pixels:
    """With `draft`, JPEGs are decoded small by the same rule as in Slant."""
    with Image.open(file) as image:
        if draft:
            image.draft("RGB", (2 * side, 2 * side))
        return np.asarray(as_shown(image).resize((side, side), Image.Resampling.BILINEAR))


def print_gaps(title: str, gaps: dict[Path, tuple[float, int]]) -> None:
    """Each gap is the mean and the largest difference, in levels of 255."""
    close = sum(largest <= 1 for _, largest in gaps.values())
    exact = sum(largest == 0 for _, largest in gaps.values())
    mean = np.mean([mean for mean, _ in gaps.values()])
    print(f"  {title}: {exact} of {len(gaps)} equal, {close} within one level, mean difference {mean:.3f}")
    for file in sorted(gaps, key=lambda file: gaps[file], reverse=True)[:20]:
        if gaps[file][1] > 1:
            print(f"    {file.name}: mean {gaps[file][0]:.2f}, largest {gaps[file][1]}")


def gap(ours: Pixels, theirs: Pixels) -> tuple[float, int]:
    if ours.shape != theirs.shape:
        raise ValueError(f"shapes differ: {ours.shape} and {theirs.shape}")
    difference = np.abs(ours.astype(np.int16) - theirs)
    return float(difference.mean()), int(difference.max())


def agreement(program: Path, files: list[Path], side: int) -> None:
    decoded, squashed = {}, {}
    wholes = slant_pictures(program, ["decode"], files)
    squares = slant_pictures(program, ["square", str(side)], files)
    for file, whole, square in zip(files, wholes, squares, strict=True):
        with Image.open(file) as image:
            if image.mode == "I;16":  # Pillow clips 16-bit grey.
                continue
            decoded[file] = gap(whole, np.asarray(as_shown(image)))
        squashed[file] = gap(square, pillow_square(file, side, draft=False))
    print_gaps("decoded", decoded)
    print_gaps("squashed, against a full decode", squashed)


def pillow_seconds(files: list[Path], side: int, *, draft: bool) -> float:
    start = time.perf_counter()
    for file in files:
        pillow_square(file, side, draft=draft)
    return time.perf_counter() - start


def speed(program: Path, files: list[Path], side: int) -> None:
    rounds = [
        (
            float(run_slant(program, ["time", str(side)], files)),
            pillow_seconds(files, side, draft=True),
            pillow_seconds(files, side, draft=False),
        )
        for _ in range(ROUNDS)
    ]
    ours, draft, full = np.min(rounds, axis=0) * 1000 / len(files)
    print(f"  ms a picture: Slant {ours:.3f}, Pillow with draft {draft:.3f} ({draft / ours:.2f}x), ", end="")
    print(f"without {full:.3f} ({full / ours:.2f}x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--side", type=int, default=224)
    parser.add_argument("--only", choices=["agreement", "speed"])
    options = parser.parse_args()
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    for folder in options.folders:
        files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in EXTENSIONS)
        print(f"{folder}: {len(files)} files")
        if options.only != "speed":
            agreement(options.program, files, options.side)
        if options.only != "agreement":
            speed(options.program, files, options.side)


if __name__ == "__main__":
    main()
