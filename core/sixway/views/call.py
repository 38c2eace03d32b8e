"""The call to paste: the source that the workers run, less what these pages and settings skip."""

import ast
import inspect
import json
import textwrap
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from sixway.content.language import declared_language
from sixway.extractors import Contender, Value
from sixway.extractors.contender import node_pins
from sixway.runs.results import RunPage
from sixway.views.document import Block, Code, Text

_WIDTH = 100


def call_blocks(contender: Contender, pages: Sequence[RunPage]) -> list[Block]:
    said = "Given a page in the variable html, it sets text to what this run stored."
    return [Text(said, "caption"), call_to_paste(contender, pages)]


def call_to_paste(contender: Contender, pages: Sequence[RunPage]) -> Code:
    """Code that sets `text` from `html` to what a run stores, on each of these pages."""
    extractor, options = contender.extractor, contender.arguments("en")[1]
    if extractor.runtime == "node":
        pins = "".join(f" {name}@{node_pins()[name]}" for name in extractor.depends_on)
        code = extractor.source.partition("module.exports")[0]
        call = _wrapped(f"const text = extract(html, {json.dumps(options)});")
        install = f"// npm install {extractor.package}@{contender.version}{pins}"
        return Code(f"{install}\n{code}{call}\n", "javascript")
    told = {code: contender.arguments(code)[0] for code in sorted({p.language for p in pages})}
    packages, finding, language = _language(pages, told)
    arguments = ["html", *filter(None, [language]), *(f"{k}={v!r}" for k, v in options.items())]
    add_ons = [each for each in extractor.add_ons if {*each.languages} & {*told.values()}]
    packages += [pin for each in add_ons if not each.by_hand for pin in each.pins]
    install = " ".join(f'"{line}"' for line in [*contender.requirements(), *packages])
    install += "".join(f"\n# {each.by_hand}" for each in add_ons if each.by_hand)
    source = _shortened(extractor.source, set(told.values()), options)
    call = _wrapped(f"text = extract({', '.join(arguments)})")
    return Code(f"# pip install {install}\n{source}\n\n\n{finding}{call}\n", "python")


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
    finding = f"{_shortened(inspect.getsource(declared_language), [None], {})}\n\n\n{table}\n"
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


def _shortened(source: str, languages: Collection[str | None], options: Mapping[str, Value]) -> str:
    """Without annotations, the branches that no page takes, and what only those branches use."""
    functions = []
    for function in ast.parse(source).body:
        if isinstance(function, ast.FunctionDef):
            body = _taken(function.body, languages, options)
            for argument in ast.walk(function.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            lines = textwrap.indent("\n".join(_written(source, each) for each in body), "    ")
            functions.append(f"def {function.name}({ast.unparse(function.args)}):\n{lines}")
    return "\n\n\n".join(functions)


def _taken(
    body: list[ast.stmt], languages: Collection[str | None], options: Mapping[str, Value]
) -> list[ast.stmt]:
    tables, taken = dict[str, list[object]](), list[ast.stmt]()
    for statement in body:
        match statement:
            case ast.Expr(ast.Constant()):
                continue
            case ast.Assign([ast.Name(name)], ast.Dict(keys)):
                tables[name] = [getattr(key, "value", None) for key in keys]
            case ast.If(test, _, otherwise) if _names(test) <= {"language", "options", *tables}:
                code = compile(ast.Expression(test), "<test>", "eval")
                known = ({**tables, "language": each, "options": options} for each in languages)
                if not any(eval(code, names) for names in known):
                    taken += otherwise
                    continue
        taken.append(statement)
    needed: list[ast.stmt] = []
    for statement in reversed(taken):
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                made = {alias.name for alias in aliases}
            case ast.Assign([ast.Name(name)], ast.Dict()):
                made = {name}
            case _:
                made = set()
        if not made or any(made & _names(later) for later in needed):
            needed.insert(0, statement)
    return needed


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _written(source: str, statement: ast.stmt) -> str:
    """As it stands in the source, with the comment above it."""
    lines, first = source.splitlines(), statement.lineno - 1
    while lines[first - 1].lstrip().startswith("#"):
        first -= 1
    return textwrap.dedent("\n".join(lines[first : statement.end_lineno]))
