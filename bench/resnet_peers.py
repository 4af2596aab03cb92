"""The peers that resnet.py times, all in float32. Each returns the seconds of each step after two to warm up."""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch.fx.experimental.optimization import fuse


@dataclass(frozen=True)
class Job:
    model: str
    weights: Path
    data: Path
    training: bool
    steps: int
    threads: int

    def exported(self) -> Path:
        return self.weights.with_suffix(".onnx")

    def images(self) -> torch.Tensor:
        """Channels last."""
        return load_file(self.data)["input"].permute(0, 3, 1, 2)

    def planar_images(self) -> NDArray[np.float32]:
        return np.ascontiguousarray(self.images().numpy(), np.float32)

    def time(self, step: Callable[[], object]) -> list[float]:
        seconds = []
        for _ in range(self.steps + 2):
            start = time.perf_counter()
            step()
            seconds.append(time.perf_counter() - start)
        return seconds[2:]


def pytorch(job: Job, *, compiled: bool) -> list[float]:
    network = timm.create_model(job.model, num_classes=2).train(job.training)
    network.load_state_dict(load_file(job.weights))
    network = (network if job.training else fuse(network)).to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-4, fused=True)
    network = torch.compile(network, options={"freezing": not job.training}) if compiled else network
    images = job.images()
    labels = torch.zeros(len(images), dtype=torch.long)

    def step() -> None:
        with torch.set_grad_enabled(job.training):
            logits = network(images)
        if job.training:
            optimiser.zero_grad()
            torch.autograd.backward(torch.nn.functional.cross_entropy(logits, labels))
            optimiser.step()

    return job.time(step)


def onnx_runtime(job: Job) -> list[float]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job.threads
    session = onnxruntime.InferenceSession(job.exported(), options, providers=["CPUExecutionProvider"])
    return job.time(partial(session.run, None, {session.get_inputs()[0].name: job.planar_images()}))


def open_vino(job: Job, *, streams: bool) -> list[float]:
    """With `streams`, each thread takes whole pictures of the batch."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # Or importing it reports to Intel.
    import openvino

    # It would choose bf16 where the CPU has it.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": job.threads, "ENABLE_HYPER_THREADING": True}
    core, images = openvino.Core(), job.planar_images()
    model = core.read_model(job.exported())
    if not streams:
        return job.time(partial(core.compile_model(model, "CPU", settings), images))
    model.reshape(images[:1].shape)
    queue = openvino.AsyncInferQueue(core.compile_model(model, "CPU", settings | {"NUM_STREAMS": job.threads}))

    def step() -> None:
        for image in images:
            queue.start_async(image[None])
        queue.wait_all()

    return job.time(step)


PEERS: dict[str, Callable[[Job], list[float]]] = {
    "PyTorch eager": partial(pytorch, compiled=False),
    "PyTorch compiled": partial(pytorch, compiled=True),
    "ONNX Runtime": onnx_runtime,
    "OpenVINO": partial(open_vino, streams=False),
    "OpenVINO streams": partial(open_vino, streams=True),
}
