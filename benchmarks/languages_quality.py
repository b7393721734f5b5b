"""Searching `caltech` for its class names in four languages, with both text models. The names are model-translated."""

import csv
import sys
from pathlib import Path

import numpy as np
from harness import photos, picture_set, report, scratch_folder

from lookalike import Index

MODELS = "google/siglip-base-patch16-224", "google/siglip2-base-patch16-224"
CAPTIONS = {
    "English": "a photo of a {}",
    "German": "ein Foto von {}",
    "Spanish": "una foto de {}",
    "Japanese": "{}の写真",
}


def r_precision(index: Index, phrases: dict[Path, str]) -> float:
    found = {folder: index.search_text(phrase, top=len(photos(folder)), budget=0) for folder, phrase in phrases.items()}
    return float(np.mean([np.mean([match.path.parent == folder for match in each]) for folder, each in found.items()]))


if __name__ == "__main__":
    caltech = picture_set("caltech")
    with Path(__file__).with_name("class_names.csv").open(encoding="utf-8") as file:
        names = [row | {"English": row["folder"].replace("_", " ")} for row in csv.DictReader(file)]
    with scratch_folder() as scratch:
        for model in MODELS:
            with Index(Path(sys.argv[1] if sys.argv[1:] else scratch, Path(model).name), text_model=model) as index:
                index.add(caltech, text=True)
                for language, caption in CAPTIONS.items():
                    phrases = {caltech / row["folder"]: caption.format(row[language]) for row in names}
                    report(f"{model}, {language}: R-precision", r_precision(index, phrases))
