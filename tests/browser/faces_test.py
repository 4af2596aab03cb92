"""The faces section of the images report, for drawn faces."""

import base64
import random
import unittest
from pathlib import Path

import harness
from harness import PHONE, read_csv, slant
from images_test import MARKUP, SMALL, write_csv
from playwright.sync_api import expect


def drawn_face(path: Path, smile: int) -> str:
    """A grey BMP of 64 pixels square, with a blotchy skin so that no two are copies."""
    skin = random.uniform(150, 210)
    blotches = [random.uniform(-24, 24) for _ in range(1024)]
    ovals = [  # Mirrored: across, down, width, height and shade.
        (0, 0.48, 0.39, 0.5, skin),
        (0.17, 0.37, 0.11, 0.07, 0.75 * skin),
        (0.17, 0.29, 0.11, 0.025, 50),
        (0.17, 0.375, 0.065, 0.028, 40),
        (0.065, 0.52, 0.025, 0.09, 0.8 * skin),
        (0, 0.6, 0.08, 0.025, 0.5 * skin),
        (0, 0.75, 0.16, 0.03 + 0.05 * smile, 60),
        (0, 0.75, 0.13, 0.05, 230) if smile else (0, 0.75, 0.1, 0.01, 60),
    ]
    pixels = bytearray()
    for row in reversed(range(64)):
        for col in range(64):
            x, y = abs(col - 31.5) / 64, (row + 0.5) / 64
            shades = [70] + [it[4] for it in ovals if ((x - it[0]) / it[2]) ** 2 + ((y - it[1]) / it[3]) ** 2 < 1]
            pixels += bytes([int(shades[-1] + blotches[row // 2 * 32 + col // 2])] * 3)
    header = [54 + len(pixels), 0, 54, 40, 64, 64, 1 + (24 << 16), 0, 0, 0, 0, 0, 0]
    path.write_bytes(b"BM" + b"".join(value.to_bytes(4, "little") for value in header) + pixels)
    return path.name


@unittest.skipUnless(Path(harness.PROGRAM).with_name("libslant_dlib.so").exists(), "this build has no dlib")
class Faces(harness.ReportTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        random.seed(0)
        pictures = [
            {
                "id": str(i),
                "image": drawn_face(cls.folder / f"{i}.bmp", i % 2),
                "label": ["left", "right"][i % 2],
                "outlet": f"outlet {i % 12}",
                "person": MARKUP,
            }
            for i in range(60)
        ]
        rated = [{"image": drawn_face(cls.folder / f"rated-{i}.bmp", i % 2), "smile": str(i % 2)} for i in range(60)]
        cls.out = cls.folder / "out"
        manifest = write_csv(cls.folder / "manifest.csv", pictures)
        slant("images", "run", "--manifest", manifest, *SMALL, "--quick", "--threshold", "1", "--out", cls.out)
        options = ["--attributes", write_csv(cls.folder / "rated.csv", rated), "--weights", "none", "--size", "32"]
        slant("images", "faces", "--model", cls.out, *options, "--epochs", "2", "--steps", "2")

    def test_shows_the_marked_files_themselves_and_the_table(self):
        page = self.open(self.out / "report.html")
        expect(page.locator("#faces h3").first).to_have_text(MARKUP)
        sources = [image.get_attribute("src") for image in page.locator("#faces img[alt^=Synthetic]").all()]
        files = sorted(path.read_bytes() for path in (self.out / "faces" / "pictures").glob("*-synthetic-*"))
        self.assertEqual(len(files), 15)
        self.assertEqual(sorted(base64.b64decode(source.split(",")[1]) for source in sources), files)
        [row] = read_csv(self.out / "faces" / "differences.csv")
        [saved] = self.saved_csv(page.locator("[data-table=face-differences]"))
        self.assertEqual(saved["Right less left low"], row["low"])
        self.assertEqual(page.locator("#faces", has_text="read nothing into").count(), row["beyond_noise"] == "false")
        self.check_sound(page)

    def test_fits_a_phone(self):
        self.check_sound(self.open(self.out / "report.html", PHONE))
