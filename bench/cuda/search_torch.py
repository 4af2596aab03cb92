"""Runs search.cu, and sets its exact search beside PyTorch's matmul and topk at their fastest type and chunks."""

import argparse
import subprocess
import time
from dataclasses import dataclass
from importlib import import_module
from typing import Any

torch: Any = import_module("torch")

ROWS, QUERIES, DIMS, K, TOPICS, SCORED = 500_000, 32_768, 2048, 200, 200, 256


def generate(count: int) -> Any:
    """Unit rows from the distribution of `generate` in search_cpu.cpp."""
    torch.manual_seed(1)
    topics = torch.randn(TOPICS, DIMS)
    mixtures = torch.zeros(count, TOPICS)
    weights = torch.tensor([1.0, 0.7, 0.5, 0.35]) * (0.5 + torch.rand(count, 4))
    mixtures.scatter_add_(1, torch.randint(TOPICS, (count, 4)), weights)
    rows = (mixtures @ topics).add_(torch.randn(count, DIMS), alpha=0.5)
    copies = torch.randperm(count)[: count // 10]
    rows[copies] = rows[torch.randint(count // 20, (len(copies),))]
    rows.add_(torch.randn(count, DIMS), alpha=0.1).relu_()
    return rows.div_(rows.norm(dim=1, keepdim=True))


@dataclass(frozen=True)
class Setting:
    dtype: Any
    query_chunk: int
    row_chunk: int


class Peer:
    """Rows on the GPU. Answers end in pinned memory, which is not part of the time."""

    def __init__(self) -> None:
        with torch.device("cuda"):
            rows = generate(ROWS)
        self.queries = rows[:QUERIES].cpu().pin_memory()
        self.truth = (rows[:SCORED].double() @ rows.double().T).topk(K).indices.cpu()
        self.rows = {dtype: rows.to(dtype) for dtype in (torch.float16, torch.bfloat16)}
        self.ids = torch.empty(ROWS, K, dtype=torch.int64, pin_memory=True)
        self.scores = torch.empty(ROWS, K, pin_memory=True)

    def rate(self, queries: Any, setting: Setting) -> float:
        """Queries a second."""
        parts = self.rows[setting.dtype].split(setting.row_chunk)
        torch.cuda.synchronize()
        start = time.perf_counter()
        for first in range(0, len(queries), setting.query_chunk):
            some = queries[first : first + setting.query_chunk].cuda(non_blocking=True).to(setting.dtype)
            found = [(some @ part.T).topk(K, sorted=len(parts) == 1) for part in parts]
            scores, ids = found[0]
            if len(parts) > 1:
                scores, places = torch.cat([one.values for one in found], dim=1).topk(K)
                ids = torch.cat([one.indices + i * setting.row_chunk for i, one in enumerate(found)], dim=1)
                ids = ids.gather(1, places)
            self.ids[first : first + len(some)].copy_(ids, non_blocking=True)
            self.scores[first : first + len(some)].copy_(scores.float(), non_blocking=True)
        torch.cuda.synchronize()
        return len(queries) / (time.perf_counter() - start)

    def recall(self) -> float:
        """Of the latest answers, against float64."""
        return float((self.ids[:SCORED, :, None] == self.truth[:, None, :]).any(dim=2).double().mean())

    def trial(self, setting: Setting) -> float:
        self.rate(self.queries[: setting.query_chunk], setting)
        rate = self.rate(self.queries[: max(2048, setting.query_chunk)], setting)
        print(f"{setting}: {rate:.0f} queries/s at recall {self.recall():.4f}", flush=True)
        return rate


def run(program: str) -> None:
    output = subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout
    print(output, end="", flush=True)
    lines = [line.split("\t") for line in output.splitlines() if line.startswith("exact\t")]
    peer = Peer()
    chunks = ((256, ROWS), (1024, ROWS), (4096, ROWS), (4096, ROWS // 4))
    best = max((Setting(dtype, *chunk) for dtype in peer.rows for chunk in chunks), key=peer.trial)
    cases = {"queries": (f"{QUERIES} queries", peer.queries), "all": ("all against all", peer.rows[best.dtype])}
    for _, key, ours, our_recall in lines:
        name, queries = cases[key]
        rate = peer.rate(queries, best)
        print(
            f"row\tExact neighbours, {ROWS} x {DIMS}, k={K}, {name}\t{ours}\t"
            f"PyTorch matmul and topk, {best.dtype}\t{rate:.0f}\tqueries/s\t"
            f"recall {our_recall} and {peer.recall():.4f}; rows on the GPU, answers on the host"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=["run"])
    parser.add_argument("--program", required=True, help="bench_cuda_search")
    run(parser.parse_args().program)


if __name__ == "__main__":
    main()
