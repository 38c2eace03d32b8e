"""What is said of the pages that are no article, and of those that repeat another."""

from collections import Counter
from typing import NamedTuple

from sixway.analysis.standing import Standing
from sixway.phrases import counted, listed
from sixway.runs.left_out import REPEAT, wall_on
from sixway.vocabulary import CHALLENGE, CONSENT, LOGIN, NOT_FOUND, SHELL


class Wall(NamedTuple):
    """How a kind of wall is told to the reader."""

    noun: str
    advice: str


WALLS = {
    SHELL: Wall(
        "empty shell",
        "A shell gets its text from a script. Save it from a browser once the text shows.",
    ),
    CHALLENGE: Wall(
        "bot challenge",
        "The site turns programs away. Save its pages from a browser, or ask it for access.",
    ),
    CONSENT: Wall("consent page", "Answer the consent page in a browser, and save what follows."),
    LOGIN: Wall("login page", "Sign in with a browser, and save the pages from there."),
    NOT_FOUND: Wall("not-found page", "Check the addresses that were not found."),
}


def about_a_page(wall: str) -> str:
    """Say that one page is this kind of wall, and what to do about it."""
    noun, advice = WALLS[wall]
    return f"This is {'an' if wall == SHELL else 'a'} {noun}, and no article. {advice}"


def wall_warnings(standing: Standing) -> list[str]:
    """Say how many of a run's pages are walls or repeats, and whether the figures have them."""
    pages, said = standing.results.pages, []
    walls = Counter(filter(None, map(wall_on, pages)))
    repeats = sum(why == REPEAT for why in standing.left_out.values())
    if total := walls.total():
        kinds = listed([counted(number, WALLS[wall].noun) for wall, number in walls.most_common()])
        left_out = len(standing.left_out) - repeats
        if not left_out:
            fate = "The figures include any such page that has labels."
        elif left_out < total:
            fate = f"The figures leave out the {left_out:,} without labels."
        else:
            fate = f"The figures leave {'it' if total == 1 else 'them'} out."
        are = "is" if total == 1 else "are"
        advice = " ".join(WALLS[wall].advice for wall, _ in walls.most_common(2))
        of_all = counted(len(pages), "page")
        said.append(f"{total:,} of {of_all} {are} no article: {kinds}. {fate} {advice}")
    if repeats:
        has = "has" if repeats == 1 else "have"
        said.append(
            f"{counted(repeats, 'page')} {has} the same text as another. Each text counts once."
        )
    return said
