"""One text, and which of its letters are spoken for."""

import re
from dataclasses import dataclass

from sixway.content.alignment.entries import Entries, Face
from sixway.content.alignment.letters import Letters, fold

Span = tuple[int, int]

_list_number = re.compile(r"\s*(?:[-*•]\s+)?(\d{1,3})[.)]\s").match
_cells = re.compile(r"[|\t]").split


@dataclass(slots=True)
class Claim:
    """Spans of the text that belong to some entry with this key."""

    key: str
    spans: list[Span]
    alike: list[int] | None = None
    """The entries that are written just as the text has it, signs and all."""
    exact: bool = False
    """Whether it fills a line or a cell, with just that text."""
    entry: int | None = None
    unit: int | None = None

    @property
    def size(self) -> int:
        spans = self.spans
        return spans[0][1] - spans[0][0] if len(spans) == 1 else sum(b - a for a, b in spans)


class Ledger:
    def __init__(self, entries: Entries, text: str) -> None:
        self.entries, self.letters = entries, Letters(text)
        size, starts = len(self.letters.text), self.letters.line_starts
        self.taken, self.firm = bytearray(size), bytearray(size)
        """A claim that is not firm gives way to a longer unit that has its text inside it."""
        self.claims: dict[int, Claim] = {}
        self.loose_ends: dict[int, int] = {}
        """Claims by their first letter; and of those that are not firm, the start by the end."""
        self.edges = {*starts, size}
        self.list_numbers: dict[int, int] = {}
        self.lines: dict[int, tuple[int, list[int]]] = {}
        """By their starts, lines and cells that are a unit's very text: the end, and the units."""
        self.exact = bytearray(size)
        for line, start, end in zip(text.split("\n"), starts, [*starts[1:], size], strict=True):
            if start == end or self._note_exact(line, start):
                continue
            if (number := _list_number(line)) and start + len(number[1]) < end:
                self.list_numbers[start] = start + len(number[1])
                self.edges.add(start + len(number[1]))
            elif "|" in line or "\t" in line.strip():
                for cell in _cells(line):
                    start += self._note_exact(cell, start) or sum(map(str.isalnum, fold(cell)))

    def _note_exact(self, text: str, start: int) -> int:
        """How many letters it has, if it is a unit's very text."""
        with_text = self.entries.with_text
        if not (alike := with_text.get(text) or with_text.get(" ".join(text.split()))):
            return 0
        if size := len(self.entries.keys[alike[0]]):
            self.lines[start] = start + size, alike
            self.exact[start : start + size] = b"\1" * size
        return size

    def claim_lines(self) -> list[Span]:
        """Claim the lines that are units' very texts, amid others that are. Returns the rest.

        That is most of most outputs. Beside other text, such a line may be part of a longer unit.
        """
        lines, size, keys = self.lines, len(self.taken), self.entries.keys
        rest, done, last_end = [], 0, 0
        for start, (end, alike) in lines.items():
            if start == last_end and (end == size or end in lines):
                self.claims[start] = Claim(keys[alike[0]], [(start, end)], alike, True)
                self.loose_ends[end] = start
                if done < start:
                    rest.append((done, start))
                done = end
            last_end = end
        rest += [(done, size)] * (done < size)
        self.taken[:] = b"\1" * size
        for start, end in rest:
            self.taken[start:end] = bytes(end - start)
        return rest

    def explained(self, start: int, end: int) -> bool:
        """Whether these letters lie wholly in lines that are other units' very texts."""
        return self.exact.find(0, start, end) < 0 and self.lines.get(start, (0,))[0] != end

    def is_line_of(self, entry: int, start: int) -> bool:
        line, texts = self.lines.get(start), self.entries.texts
        return line is not None and texts[line[1][0]] == texts[entry]

    def is_free(self, start: int, end: int) -> bool:
        return self.taken.find(1, start, end) < 0

    def add(self, claim: Claim, firm: bool) -> None:
        self.claims[claim.spans[0][0]] = claim
        for start, end in claim.spans:
            self.taken[start:end] = ones = b"\1" * (end - start)
            if firm:
                self.firm[start:end] = ones
            else:
                self.loose_ends[end] = start

    def face_at(self, key: str, start: int) -> Face | None:
        """The fullest way of writing this key that the text has here."""
        folded, at = self.letters.folded, self.letters.offsets[start]
        for face in self.entries.faces(key):
            if face.lead <= at and folded.startswith(face.text, at - face.lead):
                return face
        return None

    def whole(self, start: int, end: int) -> Claim:
        """A claim on all the letters of some entry."""
        if (line := self.lines.get(start)) and line[0] == end:
            return Claim(self.entries.keys[line[1][0]], [(start, end)], line[1], True)
        key = self.letters.text[start:end]
        twins = self.entries.with_key[key]
        face = self.face_at(key, start) if len(twins) > 1 else None
        return Claim(self.entries.keys[twins[0]], [(start, end)], face.entries if face else None)
