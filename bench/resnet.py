#!/usr/bin/env python3
"""Compare the CNN layers and Adam with PyTorch: agreement in float64, or speed."""

import argparse
import copy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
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

    def seconds(self, job: str, data: Tensors, weights: Path, steps: int) -> list[float]:
        output = subprocess.check_output([self.program, job, self.save("data", data), str(steps), weights])
        return [float(line) for line in output.split()]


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


def pytorch_seconds(model: Any, images: torch.Tensor, layout: Any, training: bool, steps: int) -> list[float]:
    network = copy.deepcopy(model).to(memory_format=layout).train(training)
    images, labels = images.contiguous(memory_format=layout), torch.zeros(len(images), dtype=torch.long)
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-4, fused=True)
    seconds = []
    for _ in range(steps + 1):
        start = time.perf_counter()
        with torch.inference_mode(not training):
            logits = network(images)
        if training:
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.cross_entropy(logits, labels))
            optimiser.step()
        seconds.append(time.perf_counter() - start)
    return seconds[1:]


def speed(slant: Slant, model: Any, batch: int, side: int, steps: int) -> None:
    images, weights = torch.randn(batch, 3, side, side), slant.save("weights", model.state_dict())
    for job in ("training", "inference"):
        ours = statistics.median(slant.seconds(job, {"input": nhwc(images)}, weights, steps))
        print(f"{job:10} Slant {batch / ours:6.1f} images/s", end="")
        for name, layout in (("default", torch.contiguous_format), ("channels-last", torch.channels_last)):
            theirs = statistics.median(pytorch_seconds(model, images, layout, job == "training", steps))
            print(f"; PyTorch {name} {batch / theirs:.1f} ({theirs / ours:.2f}x)", end="")
        print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="bench_resnet")
    parser.add_argument("job", choices=["agreement", "speed"])
    parser.add_argument("--model", default="resnet50.a1_in1k")
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--side", type=int, default=224)
    parser.add_argument("--steps", type=int, default=5)
    options = parser.parse_args()
    torch.manual_seed(0)
    model = timm.create_model(options.model, pretrained=True, num_classes=2)
    with tempfile.TemporaryDirectory() as folder:
        slant = Slant(options.program.resolve(), Path(folder))
        if options.job == "speed":
            speed(slant, model, options.batch, options.side, options.steps)
        elif not agreement(slant, model):
            sys.exit(1)


if __name__ == "__main__":
    main()
