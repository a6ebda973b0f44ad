"""Sheaf's OCR beside RapidOCR's defaults: CPU time and character errors, on one thread.

    python benchmarks/ocr.py DATA receipts|chinese [--every N] [--skip K]

`receipts` are SROIE's, with its transcripts. `chinese` are pages of two annual reports, drawn
and then degraded here, with their own text layer as the truth. Spaces and case are ignored.
"""

import argparse
import io
import json
import random
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageFilter
from rapidfuzz.distance import Levenshtein

from sheaf.documents.model import RawPage
from sheaf.documents.pdf.file import PdfFile
from sheaf.documents.read import read_pages

Piece = tuple[str, float, float, float]  # Text, left, middle and height.
Engine = Callable[[bytes], str]

# Dots an inch, blur radius, grain and JPEG quality: from an office scanner to a bad copy.
QUALITIES = (200, 0.6, 4, 75), (150, 0.7, 8, 55), (110, 0.6, 10, 45)


def in_rows(pieces: Iterable[Piece]) -> str:
    """The same reading order for every engine."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece[2]):
        if rows and piece[2] - rows[-1][-1][2] < 0.4 * min(piece[3], rows[-1][-1][3]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return "".join(piece[0] for row in rows for piece in sorted(row, key=lambda piece: piece[1]))


def page_text(page: RawPage) -> str:
    return in_rows((w.text, w.x0, (w.top + w.bottom) / 2, 1.3 * w.size) for w in page.words)


def sheaf(data: bytes) -> str:
    return page_text(next(read_pages(data, "page.jpg")).page)


def rapidocr() -> Engine:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = RapidOCR(params={"Global.log_level": "error", **threads})

    def read(data: bytes) -> str:
        result: Any = engine(data)
        boxes = np.array(result.boxes if result.txts else []).reshape(-1, 4, 2)
        # Its boxes follow the page's tilt, which would mix up rows through no fault of its own.
        along = (boxes[:, 1] - boxes[:, 0]).sum(axis=0)
        middles = boxes.mean(axis=1) @ (-along[1] / along[0], 1)
        heights = boxes[:, 3, 1] - boxes[:, 0, 1]
        return in_rows(zip(result.txts or (), boxes[:, 0, 0], middles, heights, strict=True))

    return read


def receipts(data: Path) -> Iterator[tuple[bytes, str]]:
    folder = data / "public" / "receipts"
    for line in (folder / "transcripts.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        yield (folder / row["file"]).read_bytes(), "".join(row["lines"])


def chinese(data: Path) -> Iterator[tuple[bytes, str]]:
    for path in sorted((data / "public" / "zh_tables").glob("*.pdf")):
        pages = [found.page for found in read_pages(path.read_bytes(), path.name)]
        file = PdfFile(path, path.name)
        for index, page in enumerate(pages[::2]):
            dpi, *wear = QUALITIES[index % len(QUALITIES)]
            yield degraded(file.draw(page.number, dpi / 72), page.number, *wear), page_text(page)
        file.close()


def degraded(image: Image.Image, seed: int, blur: float, grain: float, quality: float) -> bytes:
    tilt = random.Random(seed).uniform(-1.5, 1.5)
    image = image.convert("L").rotate(tilt, Image.Resampling.BICUBIC, fillcolor=255)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(blur))) * 0.85 + 20
    pixels += np.random.default_rng(seed).normal(0, grain, pixels.shape)
    encoded = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
        encoded, "JPEG", quality=int(quality)
    )
    return encoded.getvalue()


def folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).upper().split())


@dataclass
class Score:
    pages: int = 0
    seconds: float = 0.0
    characters: int = 0
    edits: int = 0
    unordered: int = 0  # Characters missing or extra, wherever they stand.

    def add(self, engine: Engine, image: bytes, truth: str) -> None:
        started = time.process_time()
        text = folded(engine(image))
        self.seconds += time.process_time() - started
        truth = folded(truth)
        read, wanted = Counter(text), Counter(truth)
        self.pages += 1
        self.characters += len(truth)
        self.edits += Levenshtein.distance(text, truth)
        self.unordered += max((read - wanted).total(), (wanted - read).total())

    def __str__(self) -> str:
        return (
            f"{self.pages} pages, {self.seconds / self.pages:.2f} CPU s a page, "
            f"{self.edits / self.characters:.2%} edits, "
            f"{self.unordered / self.characters:.2%} ignoring order"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("pages", choices=["receipts", "chinese"])
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    source = receipts if options.pages == "receipts" else chinese
    pages = list(source(options.data))[options.skip :: options.every]
    engines = {"RapidOCR": rapidocr(), "Sheaf": sheaf}
    scores = {name: Score() for name in engines}
    for engine in engines.values():
        engine(pages[0][0])  # Loads its models.
    for image, truth in pages:
        for name, engine in engines.items():
            scores[name].add(engine, image, truth)
    for name, score in scores.items():
        print(f"{name:9}{score}")
    print(f"Sheaf is {scores['RapidOCR'].seconds / scores['Sheaf'].seconds:.2f} times as fast")


if __name__ == "__main__":
    main()
