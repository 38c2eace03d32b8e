"""Measure the suggestions and estimates, and with --train rebuild the model that Sixway ships."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from benchmarks.suggestions import figures
from benchmarks.suggestions.calibrating import checked_sites
from benchmarks.suggestions.corpus import FILES, Example, corpora
from benchmarks.suggestions.derived import teasers, with_strangers
from benchmarks.suggestions.held_out import HeldOut, by_corpus, by_site
from benchmarks.suggestions.manuals import manuals
from benchmarks.suggestions.training import fit_model
from sixway.extractors import default_contenders
from sixway.model.classifier import CARD, PAGE_ONLY, WEIGHTS, WITH_SIX, load_model
from sixway.store import digest, open_store


def main() -> None:
    """Extract the corpora, and measure or train the model."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.suggestions", description=__doc__)
    parser.add_argument("corpora", type=Path, help=f"a folder with {', '.join(FILES.values())}")
    parser.add_argument("--db", required=True, help="a store, which keeps the extractions")
    parser.add_argument("--train", action="store_true", help="overwrite the shipped model")
    args = parser.parse_args()
    if missing := [name for name in FILES.values() if not (args.corpora / name).exists()]:
        parser.error(f"{args.corpora} lacks {', '.join(missing)}")
    store = open_store(args.db)
    pages = corpora(store, args.corpora)
    everything = [*pages, *teasers(store, pages), *manuals(store)]
    measure(everything, with_strangers(store, pages), args.train)


def measure(everything: Sequence[Example], strangers: Sequence[Example], train: bool) -> None:
    """Score every page by a model that has not seen its site, and print the figures."""
    pages = [page for page in everything if page.labels]
    print(f"{len(everything) - len(pages)} pages have no text, and so no suggestions or estimates")
    held = by_site(pages, strangers)
    if train:
        ship(pages, held)
    report(held, by_corpus(pages, held[WITH_SIX]))
    figures.speed(load_model(), [page for page in pages if page.corpus == "wcxb"])


def report(held: dict[str, HeldOut], apart: HeldOut) -> None:
    """Print all the tables."""
    ways = {
        "sites held out": held[WITH_SIX],
        "page alone": held[PAGE_ONLY],
        "corpus held out": apart,
    }
    figures.suggestions(ways)
    figures.snippets(ways)
    figures.estimates(held[WITH_SIX])
    figures.errors(ways)
    figures.shares(held[WITH_SIX])
    for variant, each in held.items():
        figures.strangers(variant, each)
    for name, each in ways.items():
        figures.unlabelled_sets(name, each)
    figures.labelling(held[WITH_SIX])


def ship(pages: Sequence[Example], held: dict[str, HeldOut]) -> None:
    """Fit the model to all of the pages, and write its weights and its card."""
    fit_model(pages).save(WEIGHTS)
    variants = {variant: asdict(each.calibration) for variant, each in held.items()}
    card = {
        "identity": digest(sha256(WEIGHTS.read_bytes()).hexdigest(), variants)[:12],
        "six": [contender.spec for contender in default_contenders()],
        "checked": checked_sites([page for page in pages if page.reference.text]),
        "variants": variants,
    }
    CARD.write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
