"""A call's source, less what these pages and settings skip."""

import ast
import re
import textwrap
from collections.abc import Collection, Mapping

from sixway.extractors import Params, Value

# The only branches that are resolved in JavaScript: these, directly inside a function.
_BRANCH = re.compile(r'^  if \(options\.(\w+)(?: === "(\w+)")?\) \{\n(.*?)^  \}\n', re.M | re.S)
_RETURNED = re.compile(r"^(  return [^\n]*;\n).*?^\}", re.M | re.S)
_REPLACED = re.compile(r"^  let (\w+) = [^\n]*;\n  \1 = (?![^\n]*\b\1\b)", re.M)


def short_javascript(source: str, options: Params) -> tuple[str, dict[str, Value]]:
    """Also returns the options that the source has still to be given."""
    left = dict(options)

    def resolved(branch: re.Match[str]) -> str:
        name, wanted, body = branch.groups()
        left.pop(name, None)
        taken = options.get(name) == wanted if wanted else options.get(name)
        return re.sub("(?m)^  ", "", body) if taken else ""

    code = _BRANCH.sub(resolved, source.partition("module.exports")[0])
    code = _REPLACED.sub(r"  let \1 = ", _RETURNED.sub(r"\1}", code))
    code = re.sub(r"(?m)^  let (\w+) = ([^\n]*;\n)  return \1;\n", r"  return \2", code)
    parts = code.strip().split("\n\n")
    for part in parts[:-1]:
        name = re.search(r"(?m)^function (\w+)", part)
        if name and code.count(f"{name[1]}(") == 1:
            parts.remove(part)
    code = "\n\n".join(parts)
    return re.sub(r", (\w+)(?= \} = require)", lambda m: m[0] * (code.count(m[1]) > 1), code), left


def short_python(
    source: str, languages: Collection[str | None], options: Params, fixed: Mapping[str, Value]
) -> str:
    """Without annotations, the branches that no page takes, and what only those branches use.

    `fixed` has the arguments that only choose a branch. They leave the signature.
    """
    cases: list[dict[str, object]] = [
        {"language": each, "options": options, **fixed} for each in languages
    ]
    written: list[str] = []
    used = set[str]()
    for function in reversed(ast.parse(source).body):
        if isinstance(function, ast.FunctionDef) and (function.name in used or not written):
            body = _needed(_taken(function.body, cases))
            used.update(*map(_names, body))
            lines = "\n".join(_written(source, each) for each in body)
            lines = re.sub(r"(?m)^text = (.*)\nreturn text$", r"return \1", lines)
            head = f"def {function.name}({_signature(function.args, fixed)}):"
            if function.decorator_list:
                head = f"from functools import cache\n\n\n@cache\n{head}"
            written.insert(0, f"{head}\n{textwrap.indent(lines, '    ')}")
    return "\n\n\n".join(written)


def _signature(arguments: ast.arguments, fixed: Collection[str]) -> str:
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    while arguments.args and arguments.args[-1].arg in fixed:
        del arguments.args[-1], arguments.defaults[-1]
    return ast.unparse(arguments)


def _taken(body: list[ast.stmt], cases: list[dict[str, object]]) -> list[ast.stmt]:
    tables, taken = dict[str, list[object]](), list[ast.stmt]()
    for statement in body:
        match statement:
            case ast.Expr(ast.Constant()):
                continue
            case ast.Assign([ast.Name(name)], ast.Dict(keys)):
                tables[name] = [getattr(key, "value", None) for key in keys]
            case ast.If(test, then, otherwise) if _names(test) <= {*cases[0], *tables}:
                code = compile(ast.Expression(test), "<test>", "eval")
                if not any(eval(code, tables | case) for case in cases):
                    taken += otherwise
                    continue
                # What depends on the page or on an option stays a branch, for other pages' sake.
                if not _names(test) & {"language", "options"}:
                    taken += then
                    continue
        taken.append(statement)
    ends = [n for n, statement in enumerate(taken, 1) if isinstance(statement, ast.Return)]
    return taken[: min(ends, default=None)]


def _needed(body: list[ast.stmt]) -> list[ast.stmt]:
    """Without the imports and plain values that nothing reads."""
    needed: list[ast.stmt] = []
    read = set[str]()
    for statement in reversed(body):
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                made = {alias.name.partition(".")[0] for alias in aliases}
            case ast.Assign([ast.Name(name)], ast.Dict() | ast.Attribute()):
                made = {name}
            case _:
                made = set()
        if not made or made & read:
            needed.insert(0, statement)
            if isinstance(statement, ast.Assign):
                read -= {each.id for each in statement.targets if isinstance(each, ast.Name)}
            read |= _names(statement)
    return needed


def _names(node: ast.AST) -> set[str]:
    """Those that it reads."""
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def _written(source: str, statement: ast.stmt) -> str:
    """As it stands in the source, with the comment above it."""
    lines, first = source.splitlines(), statement.lineno - 1
    while lines[first - 1].lstrip().startswith("#"):
        first -= 1
    text = textwrap.dedent("\n".join(lines[first : statement.end_lineno]))
    return re.sub(r": Any\b| -> str(?=:)", "", text)
