"""The call to paste: the source that the workers run, and how these pages are given to it."""

import inspect
import json
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence

from sixway.content.language import declared_language
from sixway.extractors import Contender, Params
from sixway.extractors.contender import node_pins
from sixway.runs.results import RunPage
from sixway.views.call_source import short_javascript, short_python
from sixway.views.document import Block, Code, Text
from sixway.views.own_call import own_call

_WIDTH = 100
_COPY = "./your-checkout"


def call_blocks(
    contender: Contender, pages: Sequence[RunPage], fields: bool = False
) -> list[Block]:
    given = "a page in the variable html" + ", and its address in url" * _has_url(contender, pages)
    also = ", and result to that with its fields" * (
        fields and contender.extractor.fields and bool(contender.extractor.call)
    )
    said = f"Given {given}, it sets text to what this run stored{also}."
    return [Text(said, "caption"), call_to_paste(contender, pages, fields)]


def call_to_paste(contender: Contender, pages: Sequence[RunPage], fields: bool = False) -> Code:
    """Code that sets `text` from `html` to what a run stores, on each of these pages."""
    if contender.extractor.call is None:
        return Code(own_call(contender, _has_url(contender, pages)), "python")
    fields = fields and contender.extractor.fields
    write = _in_javascript if contender.extractor.runtime == "node" else _in_python
    return write(contender, pages, fields)


def _has_url(contender: Contender, pages: Sequence[RunPage]) -> bool:
    return any(contender.url_told(page.url) for page in pages)


def _in_javascript(contender: Contender, pages: Sequence[RunPage], fields: bool) -> Code:
    extractor, pins = contender.extractor, node_pins(contender.extractor)
    packages = [f"{name}@{pins[name]}" for name in extractor.needs(contender.params)]
    package = _COPY if contender.is_own else f"{extractor.package}@{contender.version}"
    install = _command("// npm install", [package, *packages])
    source, options = short_javascript(extractor.source, {**contender.params, "fields": fields})
    settings = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in options.items()]
    settings = ["url"] * _has_url(contender, pages) + settings
    call = "await " * ("async function extract" in source)
    call += f"extract(html, {{{', '.join(settings)}}});"
    call = _wrapped(f"const {'result' if fields else 'text'} = {call}")
    call += "\nconst { text } = result;" * fields
    return Code(f"{install}\n{source}\n\n{call}\n", "javascript")


def _in_python(contender: Contender, pages: Sequence[RunPage], fields: bool) -> Code:
    extractor, options = contender.extractor, contender.arguments("en")[1]
    told = {code: contender.arguments(code)[0] for code in sorted({p.language for p in pages})}
    packages, finding, language = _language(pages, told)
    options.pop("format", None)
    arguments = ["html", *filter(None, [language]), *["url=url"] * _has_url(contender, pages)]
    arguments += [f"{key}={value!r}" for key, value in options.items()]
    add_ons = [each for each in extractor.add_ons if {*each.languages} & {*told.values()}]
    packages += [pin for each in add_ons if not each.by_hand for pin in each.pins]
    needs = Contender.of(contender.name, None, contender.params).requirements()[1:]
    needs = [_COPY, *needs] if contender.is_own else contender.requirements()
    install = _command("# pip install", [f'"{each}"' for each in [*needs, *packages]])
    install += "".join(f"\n# {each.by_hand}" for each in add_ons if each.by_hand)
    fixed: Params = {"format": contender.format, "fields": fields}
    source = short_python(extractor.source, set(told.values()), options, fixed)
    call = _wrapped(f"{'result' if fields else 'text'} = extract({', '.join(arguments)})")
    call += '\ntext = result["text"]' * fields
    return Code(f"{install}\n{source}\n\n\n{finding}{call}\n", "python")


def _command(start: str, packages: Sequence[str]) -> str:
    """As many comment lines as it takes, each a whole command."""
    width = _WIDTH - len(start) - 1
    lines = textwrap.wrap(" ".join(packages), width, break_on_hyphens=False, break_long_words=False)
    return "\n".join(f"{start} {line}" for line in lines)


def _language(
    pages: Sequence[RunPage], told: Mapping[str, str | None]
) -> tuple[list[str], str, str | None]:
    """The further packages, the code that finds a page's language, and the argument for it."""
    if len(names := set(told.values())) <= 1:
        return [], "", next((repr(name) for name in names if name), None)
    usual = Counter(told[page.language] for page in pages).most_common(1)[0][0]
    others = {code: name for code, name in told.items() if name != usual}
    table = _wrapped(f"LANGUAGES = {others!r}".replace(": ", ":\0")).replace("\0", " ")
    # Only Sixway's own detection is sure to agree with the run's.
    if not all(page.language_declared for page in pages):
        finding = "from sixway import page_language  # Some pages declare none, or a wrong one.\n\n"
        return [], f"{finding}{table}\n", f"LANGUAGES.get(page_language(html), {usual!r})"
    finding = f"{short_python(inspect.getsource(declared_language), [None], {}, {})}\n\n\n{table}\n"
    finding += "from selectolax.lexbor import LexborHTMLParser\n\n"
    finding += f"language = LANGUAGES.get(declared_language(LexborHTMLParser(html)), {usual!r})\n"
    return ["selectolax"], finding, "language"


def _wrapped(line: str) -> str:
    """Broken after commas, unless a string holds one."""
    if len(line) <= _WIDTH or any(", " in part for part in line.replace('"', "'").split("'")[1::2]):
        return line
    parts = " ".join(part.replace(" ", "\1") for part in line.replace(", ", ",\2").split("\2"))
    lines = textwrap.fill(parts, _WIDTH, subsequent_indent="    ", break_long_words=False)
    return lines.replace("\1", " ")
