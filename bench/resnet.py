#!/usr/bin/env python3
"""Compare the CNN layers and Adam with PyTorch in float64, or their speed with the fastest peer's."""

import argparse
import copy
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
from resnet_peers import PEERS, Job
from rows import Row, rates, run_apart, run_program
from safetensors.torch import load_file, save_file

Tensors = dict[str, torch.Tensor]
Check = tuple[str, float, float]  # What was compared, its error, and the tolerance.


class Slant:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder

    def save(self, name: str, tensors: Tensors) -> Path:
        save_file({key: value.detach().contiguous() for key, value in tensors.items()}, self.folder / name)
        return self.folder / name

    def compute(self, job: str, data: Tensors, *weights: Path) -> Tensors:
        subprocess.run([self.program, job, self.save("data", data), self.folder / "out", *weights], check=True)
        return {name: value.clone() for name, value in load_file(self.folder / "out").items()}


def error(ours: torch.Tensor, reference: torch.Tensor) -> float:
    return float((ours.double().flatten() - reference.detach().flatten()).norm() / reference.detach().norm())


def nhwc(nchw: torch.Tensor) -> torch.Tensor:
    return nchw.permute(0, 2, 3, 1)


def check_steps(slant: Slant, model: Any) -> Iterator[Check]:
    images, labels = torch.randn(4, 3, 224, 224).double(), torch.tensor([0, 1, 1, 0])
    data = {"input": nhwc(images), "labels": labels}
    damped = copy.deepcopy(model)
    for name, parameter in damped.named_parameters():
        if name.endswith("bn3.weight"):
            parameter.data.fill_(0.2)

    for title, network in (("pretrained", copy.deepcopy(model)), ("last gains 0.2", damped)):
        weights = slant.save("weights", network.double().state_dict())
        with torch.no_grad():
            features = network.eval().forward_head(network.forward_features(images), pre_logits=True)
        loss = torch.nn.functional.cross_entropy(network.train()(images), labels)
        torch.autograd.backward(loss)
        gradients = {name: parameter.grad for name, parameter in network.named_parameters()}

        ours = slant.compute("double", data, weights)
        worst = torch.tensor([error(ours[name], value) for name, value in gradients.items()]).max()
        yield f"{title}, double, worst of {len(gradients)} gradients", float(worst), 1e-9
        ours = slant.compute("float", data, weights)
        yield f"{title}, float, loss", error(ours["loss"], loss), 1e-4
        if network is damped:
            whole = [torch.cat([side[name].flatten() for name in gradients]) for side in (ours, gradients)]
            yield f"{title}, float, whole gradient", error(*whole), 2e-2
        else:
            yield f"{title}, float, features", error(ours["features"], features), 1e-4


def check_transformers_names(slant: Slant) -> Iterator[Check]:
    name, images = "microsoft/resnet-50", torch.randn(2, 3, 224, 224)
    with torch.no_grad():
        features = transformers.ResNetModel.from_pretrained(name).double().eval()(images.double()).pooler_output
    weights = Path(hf_hub_download(name, "model.safetensors"))
    ours = slant.compute("float", {"input": nhwc(images), "labels": torch.tensor([0, 1])}, weights)
    yield f"{name}, float, features", error(ours["features"], features), 1e-4


def check_convolutions(slant: Slant, model: Any) -> Iterator[Check]:
    shapes = set()
    probe = copy.deepcopy(model).eval()
    for layer in probe.modules():
        if isinstance(layer, torch.nn.Conv2d):
            layer.register_forward_pre_hook(lambda it, x: shapes.add((it.weight.shape, it.stride[0], x[0].shape[2])))
    probe(torch.zeros(1, 3, 224, 224))

    errors: dict[str, list[float]] = {"output": [], "input_gradient": [], "conv.weight": []}
    for shape, stride, side in sorted(shapes):
        weight = torch.randn(shape).double().requires_grad_()
        images = torch.randn(8, shape[1], side, side).double().requires_grad_()
        output = torch.nn.functional.conv2d(images, weight, stride=stride, padding=shape[2] // 2)
        gradient = torch.randn(output.shape).double()
        input_gradient, weight_gradient = torch.autograd.grad(output, (images, weight), gradient)
        data = {"conv.weight": weight, "input": nhwc(images), "output_gradient": nhwc(gradient)}
        ours = slant.compute("convolution", data | {"stride": torch.tensor([stride])})
        for name, reference in zip(errors, (nhwc(output), nhwc(input_gradient), weight_gradient), strict=True):
            errors[name].append(error(ours[name], reference))
    for title, values in zip(("output", "input gradient", "weight gradient"), errors.values(), strict=True):
        yield f"worst of {len(shapes)} convolution shapes, {title}", float(torch.tensor(values).max()), 2e-5


def check_adam(slant: Slant) -> Iterator[Check]:
    values, gradients = torch.zeros(1001), torch.randn(200, 1001) * torch.logspace(-9, 2, 1001)
    ours = slant.compute("adam", {"values": values, "gradients": gradients})["values"]
    optimiser = torch.optim.Adam([values], lr=1e-3)
    errors = []
    for our_values, gradient in zip(ours, gradients, strict=True):
        values.grad = gradient
        optimiser.step()
        errors.append(error(our_values, values.double()))
    yield f"Adam, float, worst of {len(errors)} steps", float(torch.tensor(errors).max()), 1e-6


def agreement(slant: Slant, model: Any) -> bool:
    passed = True
    for checks in (
        check_steps(slant, model),
        check_transformers_names(slant),
        check_convolutions(slant, model),
        check_adam(slant),
    ):
        for title, found, tolerance in checks:
            print(f"{title:58} {found:8.1e} {'within' if found <= tolerance else 'NOT WITHIN'} {tolerance:.0e}")
            passed &= found <= tolerance
    return passed


def speed(slant: Slant, model: Any, options: argparse.Namespace) -> None:
    """Against the fastest peer. Each runs in a process of its own, on the same weights and pictures."""
    training = options.job == "training"
    images = torch.randn(options.batch, 3, options.side, options.side)
    weights, data = slant.save("weights", model.state_dict()), slant.save("data", {"input": nhwc(images)})
    job = Job(options.model, weights, data, training, options.steps, torch.get_num_threads())
    peers = {name: PEERS[name] for name in options.peers if name.startswith("PyTorch") or not training}
    if not training:
        torch.onnx.export(model.eval(), (images,), job.exported(), dynamo=False)
    output, our_megabytes = run_program([slant.program, options.job, data, str(options.steps), weights])
    ours = rates(options.batch, [float(line) for line in output.split()])
    theirs, megabytes = {}, {}
    for name, peer in peers.items():
        seconds, megabytes[name] = run_apart(partial(peer, job))
        theirs[name] = rates(options.batch, seconds)
    best = max(theirs, key=lambda name: statistics.median(theirs[name]))
    others = "; ".join(f"{name} {statistics.median(theirs[name]):.1f}" for name in theirs if name != best)
    case = f"{options.model.split('.')[0]} {options.job}, batch {options.batch}, {options.side} px"
    case += ", untrained" if options.untrained else ""
    peak = megabytes[best] if best.startswith("PyTorch") else None  # The others' processes hold PyTorch too.
    floor, goal = (1.5, 2) if training else (1.15, 1.5)
    Row(case, ours, best, theirs[best], "images/s", f"fp32. {others}", floor, goal, our_megabytes, peak).print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="bench_resnet")
    parser.add_argument("job", choices=["agreement", "training", "inference"])
    parser.add_argument("--model", default="resnet50.a1_in1k")
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--side", type=int, default=224)
    parser.add_argument("--steps", type=int, default=5)
    parser.add_argument("--untrained", action="store_true", help="random weights, whose ReLUs leave fewer zeros")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    options = parser.parse_args()
    torch.manual_seed(0)
    model = timm.create_model(options.model, pretrained=not options.untrained, num_classes=2, zero_init_last=False)
    with tempfile.TemporaryDirectory() as folder:
        slant = Slant(options.program.resolve(), Path(folder))
        if options.job != "agreement":
            speed(slant, model, options)
        elif not agreement(slant, model):
            sys.exit(1)


if __name__ == "__main__":
    main()
