"""`python -m sixway.extractors` writes docs/extractors.md from what the extractors declare."""

from sixway.extractors import BUILT_IN, Extractor, own_version
from sixway.paths import APP_ROOT

PAGE = APP_ROOT / "docs" / "extractors.md"
MARKER = "<!-- `python -m sixway.extractors` writes everything below this line. -->\n"


def page_text() -> str:
    """Return docs/extractors.md, with its generated part written anew."""
    written, _ = PAGE.read_text(encoding="utf-8").split(MARKER)
    return written + MARKER + "".join(map(_section, BUILT_IN.values()))


def _section(extractor: Extractor) -> str:
    title = f"\n## {extractor.title}\n\n`{extractor.name}`, version {own_version(extractor)}."
    lines = [f"{title} {extractor.note}".rstrip()]
    if extractor.params:
        lines += ["", "| Parameter | Default | Takes | Meaning |", "|---|---|---|---|"]
    for param in extractor.params:
        takes = "a language" if len(param.choices) > 10 else param.expects
        meaning = param.help.replace("<", "&lt;")
        lines.append(f"| `{param.name}` | `{param.default}` | {takes} | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8")
