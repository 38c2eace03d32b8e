"""What a document may give away. Every builder that could give something away is told."""

from dataclasses import dataclass

FIGURES, NAMES, TEXT = "figures", "names", "text"
REVEALS = {
    FIGURES: "Figures only",
    NAMES: "Figures and page names",
    TEXT: "Figures, page names and page text",
}
"""What the sender of a link or a report can choose."""


@dataclass(frozen=True)
class Reveal:
    names: bool
    """The names of pages, suites and runs, which are often addresses or headlines."""
    text: bool
    """The pages' text and the extractors' output."""
    team: bool
    """Errors' messages, which can quote a page or name a folder, and advice on using Sixway."""

    @classmethod
    def chosen(cls, reveals: str) -> "Reveal":
        """For a reader outside the team, by one of REVEALS."""
        return cls(names=reveals != FIGURES, text=reveals == TEXT, team=False)

    def page_name(self, name: str, position: int, built_in: bool = False) -> str:
        """Built-in pages are public, so they are always named."""
        return name if self.names or built_in else f"Page {position + 1}"


TEAM = Reveal(names=True, text=True, team=True)
"""For the team's own screens and terminal."""
