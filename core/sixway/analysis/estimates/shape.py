"""What Sixway can say about a run whose pages are not all labelled."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Figure:
    """One contender's estimated word F1. Never a measured figure."""

    value: float
    low: float
    high: float
    """The 95% interval for what labelling these pages would measure."""
    chance_best: float


@dataclass(frozen=True)
class Estimates:
    unlabelled: dict[int, Figure] = field(default_factory=dict)
    """By slot, best first: the model's figure on the pages that are not measured."""
    combined: dict[int, Figure] = field(default_factory=dict)
    """By slot, best first: labels and estimates together, on all pages. Empty without labels."""
    unlabelled_pages: int = 0
    measured_pages: int = 0
    drawn_pages: int = 0
    """Measured pages that were labelled in the suggested order, and so can correct the model."""
    accepted_pages: int = 0
    """Measured pages whose labels are the suggestions, unchanged."""
    settled: bool = False
    verdict: str = ""
    """A sentence or two on who leads, and on whether more labels could change that."""
    notes: tuple[str, ...] = ()
    reason: str | None = None
    """Why there are no figures. Everything else is then empty."""

    @property
    def ranking(self) -> dict[int, Figure]:
        """The figures that use everything known."""
        return self.combined or self.unlabelled
