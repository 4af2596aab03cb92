"""The images report, for generated pictures and generated votes."""

import csv
import json
import shutil
from pathlib import Path

import harness
from harness import PHONE, read_csv, slant
from playwright.sync_api import expect

SMALL = ["--weights", "none", "--architecture", "resnet18", "--size", "48", "--batch", "32", "--epochs", "1"]
MARKUP = '<img src=x onerror="alert(1)"></script>'


def write_csv(path: Path, rows: list[dict[str, str]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)
    return path


def sample(folder: Path) -> list[dict[str, str]]:
    slant("sample", "images", "--pictures", "240", "--out", folder)
    return [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]


class WholeStudy(harness.ReportTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        inputs, cls.out = cls.folder / "inputs", cls.folder / "out"
        votes = [
            {"id": it["id"], "vote": vote, "vote_with_text": it["label"], "tags": f"{it['topic']};{MARKUP}"}
            for number, it in enumerate(sample(inputs)[:40])
            for vote in [it["label"], it["label"], "unclear" if number % 2 else it["label"]]
        ]
        options = [*SMALL, "--votes", write_csv(inputs / "generated-votes.csv", votes)]
        slant("images", "run", "--manifest", inputs / "manifest.jsonl", *options, "--out", cls.out)
        for command in ["pairs", "words"]:
            slant("images", command, "--model", cls.out)
        cls.add_baselines(inputs)
        cls.report = cls.out / "report.html"

    @classmethod
    def add_baselines(cls, inputs: Path):
        records = [json.loads(line) for line in (inputs / "manifest.jsonl").read_text().splitlines()]
        rows = [
            {"id": it["id"], MARKUP: str(int(it["label"] == "left")), "odd": str(n % 2)} for n, it in enumerate(records)
        ]
        table = write_csv(inputs / "generated-scores.csv", rows)
        slant("images", "side", "--model", cls.out, "--features", table, "--name", "told")
        slant("images", "attributes", "--model", cls.out, "--attributes", table)

    def test_baselines_join_the_comparison(self):
        page = self.open(self.report)
        wanted = {"test_set": "random", "measure": "balanced_accuracy", "model": "side-told"}.items()
        (stored,) = (row for row in read_csv(self.out / "side-told/evaluation.csv") if wanted <= row.items())
        shown = {row["Model"]: row for row in self.saved_csv(page.locator("[data-table=models-random]"))}
        self.assertEqual(list(shown)[-3:], ["Attributes and intents", "Side features (told)", "Picture and text"])
        self.assertEqual(shown["Side features (told)"]["Balanced accuracy low"], stored["low"])
        self.assertNotEqual(shown["Frozen ResNet"]["p"], "")
        alone = self.saved_csv(page.locator("[data-table=baseline-side-told]"))[-1]
        self.assertEqual((alone["Used"], alone["Verdict"]), ("Alone", "Better"))
        expect(page.locator("[data-table=predictor-attributes]")).to_contain_text(MARKUP)
        expect(page.locator("#baselines img")).to_have_count(12)
        expect(page.locator("#ablations")).not_to_contain_text("alone")
        expect(page.locator("#votes")).to_contain_text("again to add the newer baselines")

    def test_every_control_works_and_every_picture_shows(self):
        page = self.open(self.report)
        for name in ["pictures", "duplicates", "pairs", "words"]:
            self.assertGreaterEqual(page.locator(f"#{name} img").count(), 24)
        self.assertTrue(page.evaluate("() => [...document.images].every(image => image.naturalWidth === 128)"))
        expect(page.locator("[data-table=votes-majority]")).to_contain_text(MARKUP)
        self.assertNotIn(str(self.folder), page.locator("main").text_content())
        self.click_through(page)

    def test_fits_a_phone(self):
        page = self.open(self.report, PHONE)
        for summary in page.locator("summary").all():
            summary.click()
        self.check_sound(page)

    def test_findings_and_tables_hold_the_files_figures(self):
        page = self.open(self.report)
        wanted = {"test_set": "unseen_outlets", "measure": "balanced_accuracy"}.items()
        values = {row["model"]: row for row in read_csv(self.out / "evaluation.csv") if wanted <= row.items()}
        gaps = {row["against"]: row for row in read_csv(self.out / "comparisons.csv") if wanted <= row.items()}
        first = page.locator(".findings li").first
        expect(first).to_contain_text("On outlets it never saw")
        expect(first).to_contain_text(f"{float(values['two_stage']['value']):.1%}")
        self.assertEqual("within noise" in first.text_content(), gaps["majority"]["beyond_noise"] == "false")
        expect(page.locator("#findings")).to_contain_text("never that of a person in it")

        plain = self.saved_csv(page.locator("[data-table=models-unseen_outlets]"))[1]
        self.assertEqual(plain["Model"], "Plain ResNet")
        self.assertEqual(plain["Balanced accuracy low"], values["resnet"]["low"])
        self.assertEqual(float(plain["Difference low"]), -float(gaps["resnet"]["high"]))
        self.assertEqual(plain["Against the saved model"] == "Within noise", gaps["resnet"]["beyond_noise"] == "false")

    def test_galleries_hold_the_surest_held_out_pictures(self):
        page = self.open(self.report)
        rows = [row for row in read_csv(self.out / "predictions.csv") if row["split"] in ("test", "unseen")]
        rows.sort(key=lambda row: -float(row["probability"]))
        wanted = {f"Most {side}": [row for row in rows if row["predicted"] == side] for side in ("left", "right")}
        wanted["Most wrong"] = [row for row in rows if row["predicted"] != row["label"]]
        for title, expected in wanted.items():
            images = page.locator("#pictures .panel", has_text=title).locator("img[alt^=Picture]").all()
            shown = [image.get_attribute("alt") for image in images]
            self.assertEqual(shown, [f"Picture {row['id']}" for row in expected[:9]])


class OtherStudies(harness.ReportTest):
    def test_four_classes_without_text_or_outlets_and_then_without_pictures(self):
        inputs, out = self.folder / "inputs", self.folder / "out"
        records = [{"id": it["id"], "image": it["image"], "label": it["topic"] + MARKUP} for it in sample(inputs)]
        run = ["images", "run", "--manifest", write_csv(inputs / "bare.csv", records), *SMALL, "--out", out]
        slant(*run, "--quick")
        slant("images", "pairs", "--model", out)
        page = self.open(out / "report.html")
        expect(page.locator(".findings li").first).to_contain_text("No outlet was held out")
        expect(page.locator("#findings")).to_contain_text("quick run")
        expect(page.locator("#pictures h3")).to_have_count(5)
        expect(page.locator("#pairs")).to_be_visible()
        self.click_through(page)

        slant(*run)
        shutil.rmtree(inputs / "images")
        slant("report", out)
        page = self.open(out / "report.html", PHONE)
        expect(page.locator("#findings")).to_contain_text("only a plain ResNet")
        expect(page.locator("#pictures")).to_contain_text("can no longer be read")
        expect(page.locator("#pairs")).to_have_count(0)  # They were the earlier run's.
        self.check_sound(page)
