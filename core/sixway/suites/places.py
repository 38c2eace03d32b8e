"""Where the texts of some earlier units stand among a page's units, so that labels can follow."""

from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from sixway.content.alignment import UnitIndex, align
from sixway.content.parts import ASIDES
from sixway.vocabulary import ARTICLE, BOILERPLATE, KIND_CODES, NOT_CLICKED, UNSCORED

ASIDE_CODES = {KIND_CODES[kind] for kind in ASIDES}


@dataclass(frozen=True)
class Places:
    sources: dict[int, list[int]]
    """For each unit that has an earlier one's text, which those are. The largest share is first."""

    @classmethod
    def by_text(cls, earlier: Sequence[str], texts: Sequence[str]) -> "Places":
        """For a page that has changed: only the very same text is the same unit."""
        return cls({new: [old] for new, old in _match(earlier, texts).items()})

    @classmethod
    def by_letters(
        cls, earlier: Sequence[str], earlier_kinds: str, index: UnitIndex, kinds: str, whole: bool
    ) -> "Places":
        """For a page that is cut in another way, where a unit may be respaced, split or joined.

        With `whole`, the page may also have changed, so all of a unit's letters must be found.
        """
        texts = index.texts
        old = list(zip(earlier, earlier_kinds, strict=True))
        new = list(zip(texts, kinds, strict=True))
        before, now = Counter(old), Counter(new)
        # Where a text has gained or lost a twin, only its neighbours can tell which one it was.
        sources = {n: [o] for n, o in _match(old, new).items() if before[old[o]] == now[old[o]]}
        if left := set(range(len(old))).difference(*sources.values()):
            for unit, was in _aligned(earlier, index, whole):
                if was in left and left.issuperset(sources.get(unit, ())):
                    sources.setdefault(unit, []).append(was)
        olds = sorted(left.difference(*sources.values()))
        news = [unit for unit in range(len(new)) if unit not in sources] if olds else []
        rest = _match([earlier[o] for o in olds], [texts[n] for n in news])
        return cls(sources | {news[n]: [olds[o]] for n, o in rest.items()})

    def carried(self, codes: str) -> dict[int, str]:
        """The earlier units' codes by their new positions."""
        return {unit: codes[sources[0]] for unit, sources in self.sources.items()}

    def parts(self, kinds: str) -> set[int]:
        """The line numbers, readings and the like that have been taken out of an earlier unit.

        To call a block article is to speak of what a reader sees there, and so not of these.
        """
        blocks = {olds[0] for unit, olds in self.sources.items() if kinds[unit] not in ASIDE_CODES}
        return {
            unit
            for unit, olds in self.sources.items()
            if kinds[unit] in ASIDE_CODES and olds[0] in blocks
        }

    def labels(self, labels: str, kinds: str) -> dict[int, str]:
        """Like `carried`, with an article block's parts labelled as a mark would label them."""
        found, other = self.carried(labels), BOILERPLATE if BOILERPLATE in labels else UNSCORED
        return found | {unit: other for unit in self.parts(kinds) if found[unit] == ARTICLE}

    def clicks(self, clicks: str, kinds: str) -> str:
        """An article block's parts are left for a person to decide."""
        found, parts = self.carried(clicks), self.parts(kinds)
        kept = {unit: code for unit, code in found.items() if unit not in parts or code != ARTICLE}
        return "".join(kept.get(unit, NOT_CLICKED) for unit in range(len(kinds)))

    def lost(self, codes: str, blank: str) -> int:
        """How many of the codes, other than blanks, no unit with their text now has."""
        kept = {
            old for olds in self.sources.values() for old in olds if codes[old] == codes[olds[0]]
        }
        return sum(code != blank and old not in kept for old, code in enumerate(codes))


def _match(known: Sequence[Hashable], texts: Sequence[Hashable]) -> dict[int, int]:
    """For each of the texts that is known, its place there. Equal texts are paired in order."""
    positions: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, text in enumerate(texts if known else ()):
        positions[text].append(position)
    found = ((positions[text], source) for source, text in enumerate(known))
    return {places.popleft(): source for places, source in found if places}


def _aligned(earlier: Sequence[str], index: UnitIndex, whole: bool) -> Iterator[tuple[int, int]]:
    """Each unit with an earlier one, where they share half of either. The largest share first."""
    found = align(index, "\n".join(text.replace("\n", " ") for text in earlier))
    starts = [*found.letters.line_starts, len(found.letters.text)]
    shared, placed = Counter[tuple[int, int]](), Counter[int]()
    for claim in found.claims:
        for start, end in claim.spans if claim.unit is not None else ():
            while start < end:
                old = bisect_right(starts, start) - 1
                size = min(end, starts[old + 1]) - start
                shared[claim.unit or 0, old] += size
                placed[old] += size
                start += size
    for (unit, old), size in shared.most_common():
        old_size = starts[old + 1] - starts[old]
        if 2 * size >= min(old_size, len(index.keys[unit])) and placed[old] >= whole * old_size:
            yield unit, old
