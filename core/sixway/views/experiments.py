"""The study's experiments in words: what each asks, and what it found.

The sentences are made from a finding's stored facts and tables. They may name pages, since all of
an experiment's pages are Sixway's own.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sixway.analysis.sweeps.findings import POINTS, Findings, Rows
from sixway.phrases import counted, listed

QUESTIONS = {
    "justext-cliff": (
        "What does it take for jusText to return an article whose paragraphs are all short?"
    ),
    "main-content": (
        "What does resiliparse return at its own default, which is not to look for the main "
        "content?"
    ),
    "sibling-gate": (
        "At what link density and length does Readability take in a promo beside the article?"
    ),
    "char-threshold": "Does Readability refuse an article that is shorter than charThreshold?",
    "precheck": (
        "Which articles does isProbablyReaderable turn down, although parse() would return them?"
    ),
    "twins": "Does the same text fare worse in bare <div>s, or with broken tags?",
}
"""What each experiment asks, by its preset's name."""


def in_words(preset: str, found: Findings) -> Findings:
    """Return an experiment's findings with their sentences."""
    if preset == "twins":  # Its JSON also groups the extractors under the words for each effect.
        grouped = {change: _by_effect(each) for change, each in found.facts["effects"].items()}
        found = replace(found, facts=grouped | found.facts)
    return replace(found, sentences=_SENTENCES[preset](found))


def listed_values(values: Iterable[object]) -> str:
    """Write values of any type as "1, 2 and 3"."""
    return listed([str(value) for value in values])


def values_tried(axes: Mapping[str, Iterable[object]]) -> str:
    """Write each parameter with its values, as "a at 1 and 2; b at 3 and 4"."""
    return "; ".join(f"{name} at {listed_values(values)}" for name, values in axes.items())


def _justext_cliff(found: Findings) -> list[str]:
    facts = found.facts
    if "cliff" in facts:
        low, high = facts["cliff"]
        below, above = facts["recovered_at_cliff"]
        recalls = {row["length_high"]: row["Article recall"] for row in found.tables["length_high"]}
        changes = any(recall != recalls[low] for value, recall in recalls.items() if value < low)
        further = "changes recall again" if changes else "recovers nothing more"
        told = [
            f"A cliff: jusText recovers {below} of {facts['paragraphs']} paragraphs at "
            f"length_high={low}, and {above} at {high}. The page's longest paragraph has "
            f"{facts['longest_paragraph']} characters.",
            f"Lowering it further, down to {min(recalls)}, {further}.",
        ]
    else:
        told = [f"There is no cliff: the shape over length_high is {facts['shape']}."]
    combinations = facts["combinations"]
    lows = _distinct(found.tables["Other parameters"], "length_low")
    densities = _distinct(found.tables["Other parameters"], "max_link_density")
    told.append(
        f"With length_high at its default, {combinations['helping'] or 'none'} of the "
        f"{combinations['tried']} combinations of length_low ({listed_values(lows)}) and "
        f"max_link_density ({listed_values(densities)}) recovers any of the article."
    )
    return told


def _main_content(found: Findings) -> list[str]:
    settings = [
        f"With main_content={row['main_content']}, resiliparse keeps {row['Leaked']} boilerplate "
        f"blocks and recovers {row['Recovered']} article blocks."
        for row in found.tables[POINTS]
    ]
    losses = [
        f"main_content=True costs {blocks} of the article blocks of {page}."
        for page, blocks in found.facts["lost_to_main_content"].items()
    ]
    return settings + losses


def _sibling_gate(found: Findings) -> list[str]:
    told = _density_gate(found.facts)
    if "length_gate" in found.facts:
        told.append(_length_gate(found.facts))
    rows = [row for table in found.tables.values() for row in table]
    recovered = " or ".join(sorted(_distinct(rows, "Recovered")))
    return [*told, f"Article blocks recovered: {recovered}, on each of the {len(rows)} pages."]


def _density_gate(facts: dict[str, Any]) -> list[str]:
    length = facts["promo_length"]
    if "density_gate" not in facts:
        return [f"Link density makes no difference at {length} characters."]
    low, high = facts["density_gate"]
    at_low, at_high = map(_fate, facts["kept_at_density_gate"])
    moving = facts["options_that_move_it"]
    who = f"{listed(moving)} can move" if moving else "No option moves"
    return [
        f"A promo of {length} characters is {at_low} at a measured link density of {low:.3f}, and "
        f"{at_high} at {high:.3f}.",
        f"{who} that gate. Tried: {values_tried(facts['options_tried'])}.",
    ]


def _length_gate(facts: dict[str, Any]) -> str:
    low, high = facts["length_gate"]
    at_low, at_high = map(_fate, facts["kept_at_length_gate"])
    stopped = listed([f"{_fate(kept)} at {n}" for n, kept in facts["kept_with_a_full_stop"]])
    linked = facts["short_linked_promo"]
    return (
        f"With no link and no full stop, it is {at_low} at {low} characters and {at_high} at "
        f"{high}. With a full stop, it is {stopped}. At {linked['length']} characters, with a full "
        f"stop and a link density of {linked['link_density']:.3f}, it is {_fate(linked['kept'])}."
    )


def _fate(kept: bool) -> str:
    return "kept" if kept else "dropped"


def _char_threshold(found: Findings) -> list[str]:
    facts, points = found.facts, found.tables[POINTS]
    thresholds, lengths = _distinct(points, "charThreshold"), _distinct(points, "Body length")
    tried = f"charThreshold {listed_values(thresholds)}"
    if changing := facts["lengths_that_change"]:
        shape = (
            f"Not flat: {tried} give different blocks at body lengths {listed_values(changing)}."
        )
    else:
        shape = (
            f"Flat: {tried} give the same blocks at every body length from {lengths[0]} to "
            f"{lengths[-1]:,} characters."
        )
    short = [row for row in points if row["Body length"] < row["charThreshold"]]
    whole = sum(row["Article recall"] == 1 for row in short)
    moral = ", so it is no minimum" if whole else ""
    told = [
        shape,
        f"In {whole} of the {counted(len(short), 'case')} where the article is shorter than the "
        f"threshold, all of it is returned{moral}.",
        "On the near-empty page, the navigation is returned as part of the article at "
        f"{facts['near_empty_leaks']} of the {len(thresholds)} thresholds.",
    ]
    if "near_empty_edge" in facts:
        low, high = facts["near_empty_edge"]
        told.append(
            f"That changes between charThreshold={low} and {high}, where the looser retry sets "
            f"in. The page's blurb has {facts['blurb_length']} characters."
        )
    return told


def _precheck(found: Findings) -> list[str]:
    """Say what the experiment on Readability's pre-check found."""
    facts = found.facts
    told = [
        f"The pre-check says no on {facts['refused']} of {counted(facts['pages'], 'page')}. On "
        f"{len(facts['false_negatives'])} of those, parse() returns the whole article."
    ]
    for page, limits in facts["false_negatives"].items():
        kinds = facts["also_leaks"].get(page)
        leak = f" (parse() also leaks its {listed(kinds)})" if kinds else ""
        told.append(
            f"{page}{leak}: {_remedy(limits, facts['passes_with_both_at_zero'].get(page))}."
        )
    if "one_paragraph" in facts:
        low, high = facts["one_paragraph"]
        at_low, at_high = ("yes" if passes else "no" for passes in facts["one_paragraph_passes"])
        told.append(
            f"At the defaults, a page of one paragraph gets {at_low} at {low} characters, and "
            f"{at_high} at {high}."
        )
    return told


def _remedy(limits: dict[str, float | None], both_at_zero_help: bool | None) -> str:
    """Say which settings make the pre-check pass a page, given the greatest of each that does."""
    if all(limit is None for limit in limits.values()):
        together = "but both at 0 do" if both_at_zero_help else "even both at 0"
        return f"neither {' nor '.join(limits)} helps, {together}"
    return "; ".join(
        f"{name} does not help" if limit is None else f"{name} of {limit:g} or less fixes it"
        for name, limit in limits.items()
    )


def _twins(found: Findings) -> list[str]:
    """Say what each change of markup did to the extractors."""
    told = []
    for change, effects in found.facts["effects"].items():
        groups = [f"for {listed(titles)}, {words}" for words, titles in _by_effect(effects).items()]
        told.append(f"With {change}: {'; '.join(groups)}.")
    return told


def _by_effect(effects: dict[str, Any]) -> dict[str, list[str]]:
    """Group the extractors' titles under the words for what a change of markup did to each."""
    groups: dict[str, list[str]] = {}
    for title, effect in effects.items():
        parts = []
        if gained := effect["gained"]:
            blocks = counted(abs(gained), "article block")
            parts.append(f"{blocks} more" if gained > 0 else f"{blocks} fewer")
        parts += [f"the {kind} now leaks" for kind in effect["now_leaks"]]
        parts += [f"the {kind} no longer leaks" for kind in effect["no_longer_leaks"]]
        groups.setdefault(listed(parts) or "no difference", []).append(title)
    return groups


def _distinct(rows: Rows, column: str) -> list[Any]:
    """Return a column's values, each once, in the rows' order."""
    return list(dict.fromkeys(row[column] for row in rows))


_SENTENCES = {
    "justext-cliff": _justext_cliff,
    "main-content": _main_content,
    "sibling-gate": _sibling_gate,
    "char-threshold": _char_threshold,
    "precheck": _precheck,
    "twins": _twins,
}
