"""Times `slant extract` on a WARC file that warcio writes from saved pages, beside warcio and trafilatura.

It fails unless the WARC file gives the texts that the pages themselves give.
"""

import argparse
import gzip
import json
import tempfile
import time
from io import BytesIO
from pathlib import Path

import trafilatura
from rows import Row, rates, run_program
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter


def warc_of(pages: list[Path]) -> bytes:
    """One gzip member for each record, as in CC-NEWS."""
    stream = BytesIO()
    writer = WARCWriter(stream, gzip=True)
    for number, page in enumerate(pages):
        html = gzip.decompress(page.read_bytes()) if page.suffix == ".gz" else page.read_bytes()
        head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
        url = f"https://outlet{number}.example/article"
        writer.write_record(writer.create_warc_record(url, "response", payload=BytesIO(html), http_headers=head))
    return stream.getvalue()


def peer_seconds(warc: bytes) -> float:
    start = time.perf_counter()
    for record in ArchiveIterator(BytesIO(warc)):
        trafilatura.bare_extraction(record.content_stream().read(), with_metadata=True, include_comments=False)
    return time.perf_counter() - start


def texts(output: str) -> list[str]:
    return [json.loads(line)["text"] for line in output.split("\n") if line]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slant", type=Path)
    parser.add_argument("pages", type=Path, help="a folder of HTML files, plain or in gzip")
    parser.add_argument("--copies", type=int, default=40, help="of the pages, in Slant's file")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    pages = sorted(options.pages.iterdir())
    warc = warc_of(pages)
    expected = texts(run_program([options.slant, "extract", "--quiet", options.pages])[0])
    theirs = rates(len(pages), [peer_seconds(warc)])
    size = f"{len(warc) * options.copies / 1e6:.0f} MB of {len(gzip.decompress(warc)) * options.copies / 1e6:.0f} MB"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pages.warc.gz")
        path.write_bytes(warc * options.copies)  # Each copy is extracted in full before it is seen to be a repeat.
        for threads in options.threads:
            seconds = []
            for _ in range(3):
                start = time.perf_counter()
                skipped = Path(folder, "skipped.csv")
                output, peak = run_program(
                    [options.slant, "extract", path, f"--threads={threads}", "--skipped", skipped]
                )
                seconds.append(time.perf_counter() - start)
                if not expected or texts(output) != expected:
                    raise SystemExit("the WARC file and the pages give different texts")
            ours = rates(len(pages) * options.copies, seconds)
            peer = "warcio and trafilatura, one thread"
            Row(f"WARC, {size}, threads: {threads}", ours, peer, theirs, "pages/s", our_megabytes=peak).print()


if __name__ == "__main__":
    main()
