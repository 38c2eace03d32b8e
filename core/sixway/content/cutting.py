"""What is kept about how one page was cut."""

import json
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Cutting:
    marked: tuple[int, ...] = ()
    selected: tuple[int, ...] = ()
    """The inline elements that are units of their own, because a mark or a selector labels them
    otherwise than the text around them. Each is given by its place among the page's elements."""
    shell: bool = False
    """The page has next to no text, and waits for a script to bring it."""

    @property
    def apart(self) -> tuple[int, ...]:
        return tuple(sorted({*self.marked, *self.selected}))

    def packed(self) -> str | None:
        said = {name: value for name, value in asdict(self).items() if value}
        return json.dumps(said, separators=(",", ":")) if said else None

    @classmethod
    def unpacked(cls, packed: str | None) -> "Cutting":
        said = json.loads(packed) if packed else {}
        return cls(tuple(said.get("marked", ())), tuple(said.get("selected", ())), "shell" in said)
