"""Times `slant collect` against generated sites on loopback, at growing sizes, with no delay between requests."""

import argparse
import asyncio
import io
import json
import os
import random
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from PIL import Image

PAGES_A_SITEMAP = 1000


class Sites:
    """Each outlet has a port, an index of sitemaps, and pages of about 5 kB of text with one picture each."""

    def __init__(self, outlets: int, pages: int) -> None:
        self.pages = pages
        draw = random.Random(0)
        words = ["".join(draw.choices("etaoinshrdlu", k=draw.randint(2, 9))) for _ in range(5000)]
        self.paragraphs = [f"<p>The {' '.join(draw.choices(words, k=60))}, she said.</p>" for _ in range(1000)]
        picture = io.BytesIO()
        Image.effect_noise((320, 240), 40).convert("RGB").save(picture, "JPEG")
        self.picture = picture.getvalue()
        self.loop = asyncio.new_event_loop()
        servers = [
            self.loop.run_until_complete(asyncio.start_server(self.serve, "127.0.0.1", 0)) for _ in range(outlets)
        ]
        self.ports: list[int] = [server.sockets[0].getsockname()[1] for server in servers]
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def body(self, port: int, path: str) -> bytes | None:
        if path == "/sitemap.xml":
            parts = (f"<sitemap><loc>/part/{n}</loc></sitemap>" for n in range(0, self.pages, PAGES_A_SITEMAP))
            return f"<sitemapindex>{''.join(parts)}</sitemapindex>".encode()
        if path.startswith("/part/"):
            numbers = range(self.pages)[int(path[6:]) :][:PAGES_A_SITEMAP]
            return f"<urlset>{''.join(f'<url><loc>/news/{n}</loc></url>' for n in numbers)}</urlset>".encode()
        if path.endswith(".jpg"):
            return self.picture + f"{port}{path}".encode()
        if path.startswith("/news/"):
            text = "".join(random.Random(f"{port}{path}").sample(self.paragraphs, 12))
            head = f"<title>Story {path}</title><meta property=article:published_time content=2024-03-05>"
            return f"<html>{head}<article><h1>Story {path}</h1><img src={path}.jpg>{text}</article>".encode()
        return None

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        port = writer.get_extra_info("sockname")[1]
        try:
            while True:
                body = self.body(port, (await reader.readuntil(b"\r\n\r\n")).split()[1].decode())
                head = f"HTTP/1.1 {200 if body else 404} -\r\nContent-Length: {len(body or b'')}\r\n\r\n"
                writer.write(head.encode() + (body or b""))
        except asyncio.IncompleteReadError:
            writer.close()


def measure(command: list[str], out: Path) -> str:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit("slant collect failed")
    counts = json.loads((out / "summary.json").read_text())["counts"]
    return (
        f"{counts['articles']} articles, {counts['pictures']} pictures, {counts['requests']} requests, "
        f"{seconds:.2f} s, {usage.ru_utime + usage.ru_stime:.2f} core-s, {usage.ru_maxrss / 1024:.0f} MiB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slant", default="build/slant")
    parser.add_argument("sizes", nargs="*", default=["100x20", "100x80", "100x320"], help="OUTLETSxPAGES")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        outlets, pages = map(int, size.split("x"))
        sites = Sites(outlets, pages)
        with tempfile.TemporaryDirectory() as folder:
            listed, out = Path(folder) / "outlets.csv", Path(folder) / "out"
            listed.write_text("outlet,leaning\n" + "".join(f"http://127.0.0.1:{port},left\n" for port in sites.ports))
            command = [arguments.slant, "collect", "--outlets", str(listed), "--out", str(out), "--delay=0", "--quiet"]
            for run in ("first run", "nothing new"):
                print(f"{size}, {run}: {measure(command, out)}", flush=True)


if __name__ == "__main__":
    main()
