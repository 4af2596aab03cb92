"""Compares ResNet-50 on a GPU with PyTorch: one training step's numbers, and then the speeds.

PyTorch runs channels-last with cuDNN's autotuning and fused Adam, and each step is replayed as one CUDA graph. Its
batch stays on the GPU, already normalised. Slant's comes from bytes on the host, and its result goes back there.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torchvision
from torch.fx.experimental.optimization import fuse

CLASSES = 2
PARAMETERS = 23_512_130


@dataclass(frozen=True)
class Case:
    job: str
    precision: str = "bf16"
    depth: int = 50
    side: int = 224
    batch: int = 64
    compiled: bool = False  # Compiling takes a minute, so only the headline cases try it too.

    def name(self) -> str:
        name = f"ResNet-{self.depth} {self.job}, {self.precision}, {self.side} px, batch {self.batch}"
        return name if self.compiled else f"{name} (no target)"


CASES = [
    Case("training", compiled=True),
    Case("features", compiled=True),
    Case("training", depth=18, side=160, batch=100),
    Case("features", batch=256),
    Case("training", "fp32"),
    Case("features", "fp32"),
]


def ask(program: Path, jobs: list[str]) -> list[float]:
    done = subprocess.run([program], input="\n".join(jobs), text=True, stdout=subprocess.PIPE, check=True)
    return [float(word) for word in done.stdout.split()]


def make_model(depth: int) -> torch.nn.Module:
    model = torchvision.models.get_model(f"resnet{depth}", num_classes=CLASSES)
    return model.cuda().to(memory_format=torch.channels_last)


def make_step(case: Case, compiled: bool) -> Callable[[], None]:
    narrow = case.precision == "bf16"
    model = make_model(case.depth)
    pictures = torch.randn(case.batch, 3, case.side, case.side, device="cuda").to(memory_format=torch.channels_last)
    pictures = pictures.bfloat16() if narrow else pictures
    if case.job == "features":
        model.fc = torch.nn.Identity()
        model = fuse(model.eval()).to(pictures.dtype, memory_format=torch.channels_last)  # Folds batch norm away.
    optimiser = torch.optim.Adam(model.parameters(), lr=1e-4, fused=True, capturable=True)
    labels = torch.arange(case.batch, device="cuda") % CLASSES
    model = torch.compile(model) if compiled else model

    def features() -> None:
        with torch.no_grad():
            model(pictures)

    def train() -> None:
        optimiser.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=narrow, cache_enabled=False):
            loss = torch.nn.functional.cross_entropy(model(pictures), labels)
        loss.backward()
        optimiser.step()

    return features if case.job == "features" else train


def torch_rate(case: Case, compiled: bool) -> float:
    """Pictures a second, the median of five rounds."""
    step = make_step(case, compiled)
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()
    calls = 10 if case.job == "training" else 30
    seconds = []
    for _ in range(5):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            graph.replay()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return calls * case.batch / statistics.median(seconds)


def read(path: Path, kind: type[np.generic] = np.float32) -> torch.Tensor:
    return torch.from_numpy(np.fromfile(path, kind)).cuda()


def torch_step(folder: Path, precision: str) -> dict[str, torch.Tensor]:
    """What PyTorch makes of the weights and pictures in the folder."""
    kind = torch.float64 if precision == "fp64" else torch.float32
    model = make_model(50).to(kind)
    state = {name: value for name, value in model.state_dict().items() if value.is_floating_point()}
    model.load_state_dict({name: read(folder / name).view(value.shape) for name, value in state.items()}, strict=False)
    pictures = read(folder / "pictures", np.uint8).view(-1, 224, 224, 3).permute(0, 3, 1, 2).to(kind) / 255
    pictures = torchvision.transforms.functional.normalize(pictures, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
    with torch.autocast("cuda", torch.bfloat16, enabled=precision == "bf16", cache_enabled=False):
        features = torch.nn.Sequential(*list(model.children())[:-1]).eval()(pictures).detach()
        labels = torch.arange(len(pictures), device="cuda") % CLASSES
        loss = torch.nn.functional.cross_entropy(model.train()(pictures), labels)
    loss.backward()
    gradient = torch.cat([parameter.grad.flatten() for parameter in model.parameters()])
    return {"features": features, "loss": loss.detach(), "gradient": gradient}


def agreement(program: Path, precision: str) -> str:
    """Relative errors against float64. In bf16 they may be half again those of PyTorch's own bf16, and a rounding."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ask(program, [f"step {precision} {json.dumps(name, ensure_ascii=False)}"])
        gradients = [read(folder / f"{name}.gradient") for name, _ in make_model(50).named_parameters()]
        ours = {"features": read(folder / "features"), "loss": read(folder / "loss"), "gradient": torch.cat(gradients)}
        exact, theirs = torch_step(folder, "fp64"), torch_step(folder, precision)
    notes = []
    for part, reference in exact.items():
        our_error, their_error = (
            float((side[part].double().flatten() - reference.flatten()).norm() / reference.norm())
            for side in (ours, theirs)
        )
        allowed = 1.5 * their_error + 2**-8 if precision == "bf16" else 2e-2 if part == "gradient" else 1e-4
        if not our_error <= allowed:
            sys.exit(f"In {precision} the error of the {part} is {our_error:.2g}, above {allowed:.2g}.")
        notes.append(f"{part} {our_error:.1e} (PyTorch {their_error:.1e})")
    return f"errors against float64: {', '.join(notes)}"


def print_row(*cells: str | float) -> None:
    print("row", *cells, sep="\t", flush=True)


def run(program: Path, may_compile: bool) -> None:
    errors = {precision: agreement(program, precision) for precision in ("bf16", "fp32")}
    torch.backends.cudnn.benchmark = True
    jobs = [f"{case.job} {case.precision} {case.depth} {case.side} {case.batch}" for case in CASES]
    *rates, adam, copy = ask(program, [*jobs, f"adam {PARAMETERS}"])
    print_row("Adam over ResNet-50's weights", adam, "device copy", copy, "GB/s", "")
    for case, ours in zip(CASES, rates, strict=True):
        peers = {"eager": torch_rate(case, False)}
        if case.compiled and may_compile:
            peers["compiled"] = torch_rate(case, True)
        best = max(peers, key=peers.__getitem__)
        notes = [f"{name} {rate:,.0f}" for name, rate in peers.items() if name != best]
        notes += [errors.pop(case.precision)] if case.precision in errors else []
        print_row(case.name(), ours, f"PyTorch {best}", peers[best], "pictures/s", "; ".join(notes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["compile", "run"], help="compile only fills torch.compile's cache")
    parser.add_argument("--program", type=Path)
    parser.add_argument("--eager-only", action="store_true")
    parser.add_argument("--case", type=int, help="compile only this one")
    arguments = parser.parse_args()
    torch.backends.cudnn.allow_tf32 = False
    if arguments.verb == "run":
        run(arguments.program or parser.error("run needs --program"), not arguments.eager_only)
    elif arguments.case is not None:
        torch.backends.cudnn.benchmark = True
        print(torch_rate(CASES[arguments.case], True))
    else:
        commands = [[sys.executable, __file__, "compile", f"--case={i}"] for i, c in enumerate(CASES) if c.compiled]
        with ThreadPoolExecutor() as pool:
            list(pool.map(subprocess.check_call, commands))


if __name__ == "__main__":
    main()
