"""Measure the suggestions and estimates, and with --train rebuild the model that Sixway ships."""

import argparse
import json
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from benchmarks.suggestions import figures
from benchmarks.suggestions.calibrating import calibrate
from benchmarks.suggestions.corpus import FILES, Example, corpus_run, examples_of
from benchmarks.suggestions.simulations import evidence_of
from benchmarks.suggestions.training import (
    FOLDS,
    VARIANTS,
    cross_validate,
    fit_model,
    folds_of,
    scored,
)
from sixway.extractors import default_contenders
from sixway.model.calibration import CARD, WITH_SIX, load_card
from sixway.model.classifier import WEIGHTS, load_model
from sixway.model.scores import RawScores
from sixway.store import Store, digest, open_store


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.suggestions", description=__doc__)
    parser.add_argument("corpora", type=Path, help=f"a folder with {', '.join(FILES.values())}")
    parser.add_argument("--db", required=True, help="a store, which keeps the extractions")
    parser.add_argument("--train", action="store_true", help="overwrite the shipped model")
    args = parser.parse_args()
    if missing := [name for name in FILES.values() if not (args.corpora / name).exists()]:
        parser.error(f"{args.corpora} lacks {', '.join(missing)}")
    store = open_store(args.db)

    everything = examples_of(store, corpus_run(store, args.corpora, "wcxb"))
    pages = figures.with_text(everything)
    print(f"Cross-validating on {len(pages):,} pages of {len({p.site for p in pages}):,} sites")
    raw = cross_validate(pages)
    if args.train:
        ship(pages, raw)
    figures.rebuilt_text("WCXB, by cross-validation", everything, raw)
    for variant in VARIANTS:
        check_unseen(variant, pages, raw[variant])
    figures.speed(store, load_model(), pages)
    check_outside(store, args.corpora)


def ship(pages: list[Example], raw: dict[str, list[RawScores]]) -> None:
    fit_model(pages).save(WEIGHTS)
    variants = {variant: asdict(calibrate(pages, raw[variant])) for variant in VARIANTS}
    card = {
        "identity": digest(sha256(WEIGHTS.read_bytes()).hexdigest(), variants)[:12],
        "six": [contender.spec for contender in default_contenders()],
        "variants": variants,
    }
    CARD.write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")


def check_unseen(variant: str, pages: list[Example], raw: list[RawScores]) -> None:
    """Each fold is calibrated on the other folds."""
    folds, calibrations = folds_of(pages, ""), []
    for fold in range(FOLDS):
        others = [n for n, f in enumerate(folds) if f != fold]
        calibrations.append(calibrate([pages[n] for n in others], [raw[n] for n in others]))
    guesses = [one.calibrated(calibrations[fold]) for one, fold in zip(raw, folds, strict=True)]
    evidence, title = evidence_of(pages, guesses, calibrate(pages, raw)), f"WCXB, {variant}"
    figures.estimates(title, evidence)
    figures.unlabelled_sets(title, evidence, pages if variant == WITH_SIX else ())
    if variant == WITH_SIX:
        figures.shares(title, pages, guesses)
        figures.labelling(title, evidence)


def check_outside(store: Store, corpora: Path) -> None:
    """The shipped model, on corpora that play no part in training or in choosing it."""
    for name, metric in (("snippets", "snippet_f1"), ("zyte", "shingle_f1")):
        everything = examples_of(store, corpus_run(store, corpora, name))
        pages = figures.with_text(everything)
        raw = {v: [scored(load_model(), v, page) for page in pages] for v in VARIANTS}
        figures.own_metric(metric, everything, raw)
        if name == "snippets":
            continue
        figures.rebuilt_text("Zyte, never trained on", everything, raw)
        calibration = load_card().variants[WITH_SIX]
        guesses = [one.calibrated(calibration) for one in raw[WITH_SIX]]
        evidence = evidence_of(pages, guesses, calibration)
        figures.estimates("Zyte", evidence)
        figures.unlabelled_sets("Zyte", evidence)
        figures.labelling("Zyte", evidence)


if __name__ == "__main__":
    main()
