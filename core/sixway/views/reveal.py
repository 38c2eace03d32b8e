"""What a document may give away. Every builder that could give something away is told."""

from dataclasses import dataclass, replace

from sixway.runs.results import Results
from sixway.views.table import Table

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

    def results(self, whole: Results) -> Results:
        """The same figures, for builders that must never see what they may not show."""
        contenders, pages = whole.contenders, whole.pages
        if not self.team:
            gone = "It was not available on that machine."
            contenders = [replace(c, problem=gone) if c.problem else c for c in contenders]
        if not (self.names or whole.run.built_in):
            pages = [
                replace(
                    page, name=self.page_name("", page.position), url=None, note=None, fields=None
                )
                for page in pages
            ]
        return replace(whole, contenders=contenders, pages=pages)

    def table(self, table: Table) -> Table:
        """Only the team can follow a cell's link."""
        if self.team:
            return table
        return replace(table, rows=[[replace(c, link="") for c in row] for row in table.rows])


TEAM = Reveal(names=True, text=True, team=True)
"""For the team's own screens and terminal."""
