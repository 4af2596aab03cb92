"""Times `slant images features` beside torchvision's loader with PyTorch, from JPEG files to ResNet features in fp32.

Slant's time is the whole command. PyTorch's leaves out its start and the loading and compiling of its model.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import timm
import torch
from rows import Row, rates, run_program
from torch.fx.experimental.optimization import fuse
from torch.utils.data import DataLoader
from torchvision.io import ImageReadMode, decode_image
from torchvision.transforms.v2 import functional

Model = Callable[[torch.Tensor], torch.Tensor]
MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
BATCH = 8
LEAST_COSINE = 0.99


class Pictures:
    def __init__(self, files: list[Path], side: int) -> None:
        self.files, self.side = files, side

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> torch.Tensor:
        picture = decode_image(str(self.files[index]), ImageReadMode.RGB, apply_exif_orientation=True)
        square: torch.Tensor = functional.resize(picture, [self.side, self.side])
        return square


def peer_models(architecture: str) -> dict[str, Model]:
    model = timm.create_model(f"{architecture}.a1_in1k", pretrained=True, num_classes=0).eval()
    return {
        "batch norm folded": fuse(model).to(memory_format=torch.channels_last),
        "compiled": torch.compile(model.to(memory_format=torch.channels_last), options={"freezing": True}),
    }


def peer_features(model: Model, pictures: Pictures, workers: int) -> torch.Tensor:
    rows = []
    with torch.inference_mode():
        for pixels in DataLoader(pictures, BATCH, num_workers=workers):
            values = functional.normalize(pixels.contiguous(memory_format=torch.channels_last) / 255, MEAN, DEVIATION)
            rows.append(model(values))
    return torch.cat(rows)


def fastest_peer(options: argparse.Namespace, files: list[Path]) -> tuple[str, Model, int]:
    trials = []
    for name, model in peer_models(options.architecture).items():
        for workers in (0, 1, 2):
            peer_features(model, Pictures(files[:BATCH], options.side), 0)
            start = time.perf_counter()
            peer_features(model, Pictures(files[:48], options.side), workers)
            trials.append((time.perf_counter() - start, (name, model, workers)))
    return min(trials, key=lambda trial: trial[0])[1]


def compare(options: argparse.Namespace, scratch: Path) -> None:
    files = [file for file in sorted(options.folder.resolve().rglob("*.jpg")) if file.read_bytes()[:2] == b"\xff\xd8"]
    files = files[: min(len(files), options.pictures) // BATCH * BATCH]  # A short batch would be compiled anew.
    manifest = scratch / "manifest.csv"
    with manifest.open("w", newline="") as stream:
        csv.writer(stream).writerows([("id", "image"), *enumerate(files)])
    command = [options.program, "images", "features", "--manifest", manifest, "--out", scratch, "--quiet"]
    command += ["--device", "cpu", "--architecture", options.architecture]
    command += ["--size", str(options.side), "--threads", str(options.threads)]
    name, model, workers = fastest_peer(options, files)

    our_seconds, their_seconds = [], []
    for _ in range(options.repeats):
        start = time.perf_counter()
        megabytes = run_program(command)[1]
        our_seconds.append(time.perf_counter() - start)
        start = time.perf_counter()
        theirs = peer_features(model, Pictures(files, options.side), workers)
        their_seconds.append(time.perf_counter() - start)
    cosine = float(torch.cosine_similarity(torch.from_numpy(np.load(scratch / "features.npy")), theirs).mean())
    Row(
        f"JPEG files to {options.architecture} features, {options.side} px",
        rates(len(files), our_seconds),
        f"torchvision and PyTorch ({name}, batch {BATCH}, {workers} workers)",
        rates(len(files), their_seconds),
        "pictures/s",
        f"mean cosine {cosine:.4f}",
        floor=1.6,
        goal=2,
        our_megabytes=megabytes,
    ).print()
    if not cosine >= LEAST_COSINE:
        raise SystemExit("the features differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--folder", type=Path, help="of JPEG files; by default, small generated ones")
    parser.add_argument("--pictures", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--architecture", default="resnet50")
    parser.add_argument("--side", type=int, default=224)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    with tempfile.TemporaryDirectory() as scratch:
        if options.folder is None:
            options.folder = Path(scratch, "sample")
            run_program([options.program, "sample", "images", "--out", options.folder])
        compare(options, Path(scratch))


if __name__ == "__main__":
    main()
