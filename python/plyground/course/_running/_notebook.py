"""Running only what a name needs of a notebook, and not its experiments and pictures.

This is a static program slice, over the statements at the top of the cells.
"""

import ast
import json
import re
import symtable
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plyground._core import ParseError
from plyground.course._student_code import describe

#: IPython's own lines: magics, shell commands and requests for help.
_NOT_PYTHON = re.compile(
    r"(\s*)(?:%time(?:it)? +(?P<timed>\w.*=.*)|[%!?].*|\w+ *= *[%!].*|.*\?\s*)"
)
_WRITES_FILE = re.compile(r"\s*%%(?:writefile|file) +(?:-\w +)?([\w./-]+) *\n")
_RUNS_PYTHON = re.compile(r"\s*%%(?:time|capture|prun)\b")


def cells(path: Path) -> dict[int, str]:
    """The text of each cell of code, by its number among all the cells."""
    try:
        found = enumerate(json.loads(path.read_bytes())["cells"], 1)
        return {n: "".join(cell["source"]) for n, cell in found if cell["cell_type"] == "code"}
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}: {error.msg}"
    except (ValueError, LookupError, TypeError):
        cause = "it has no list of cells"
    raise ParseError(f"{path.name} cannot be read as a notebook: {cause}")


def write_files(path: Path) -> list[Path]:
    """Does what its `%%writefile` cells do, for the files that were not handed in."""
    written = []
    for text in cells(path).values():
        if (magic := _WRITES_FILE.match(text)) and "/" not in magic[1]:
            target = path.with_name(magic[1])
            if target in written or not target.exists():
                target.write_text(text[magic.end() :], encoding="utf-8")
                written.append(target)
    return written


def _parsed(text: str, place: str) -> list[ast.stmt]:
    if text.lstrip().startswith("%%") and not _RUNS_PYTHON.match(text):
        return []
    lines = text.split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines), place).body
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if not (magic := _NOT_PYTHON.fullmatch(lines[at])):
                raise
            lines[at] = magic[1] + (magic["timed"] or "pass")


def _root(node: ast.AST) -> set[str]:
    """The name that an expression such as `table[key].append` begins with."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (s for s in table.get_symbols() if s.is_global() or table.get_type() == "module")
    for inner in table.get_children():
        yield from _globals(inner)


class _Statement(NamedTuple):
    node: ast.stmt
    place: str
    reads: set[str]
    #: The globals that it binds or alters when it runs, and those that its functions do if called.
    changes: set[str]
    changes_if_called: set[str]
    #: Each function that it calls for its effect, with the names that it passes.
    calls: dict[str, set[str]]

    @staticmethod
    def of(node: ast.stmt, place: str) -> "_Statement":
        symbols = list(_globals(symtable.symtable(ast.unparse(node), place, "exec")))
        names = {symbol.get_name() for symbol in symbols}
        changes = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
        calls: dict[str, set[str]] = {}
        for part in ast.walk(node):
            match part:
                case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                    changes |= _root(part) & names
                case ast.Expr(ast.Call(ast.Name(name), arguments)):
                    calls.setdefault(name, set()).update(*map(_root, arguments))
                case ast.Expr(ast.Call(method)):
                    changes |= _root(method) & names
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return _Statement(node, place, names, {node.name}, changes, {})
        return _Statement(node, place, names, changes, set(), calls)


def _is_setting(node: ast.stmt) -> bool:
    """Whether it may matter in ways that names do not show."""
    if isinstance(node, ast.ImportFrom):
        return node.names[0].name == "*"
    return re.match(r"(sys\.\w+|(\w+\.)*random\.seed)\b", ast.unparse(node)) is not None


def _needed(statements: list[_Statement], name: str) -> list[_Statement]:
    imports = [s for s in statements if isinstance(s.node, ast.Import | ast.ImportFrom)]
    # `pg.match(a, b)` changes nothing of `pg`.
    modules = set[str]().union(*(statement.changes for statement in imports))
    effects = {n: s.changes_if_called for s in statements for n in s.changes if s.changes_if_called}

    def matters(statement: _Statement) -> bool:
        changes = set(statement.changes)
        if isinstance(statement.node, ast.Expr | ast.For | ast.While | ast.With):
            changes -= modules
        # A call of a function that the name needs is a trial of it, and any other may set it up.
        for function in statement.calls.keys() & effects.keys() - names:
            changes |= (effects[function] | statement.calls[function] - effects.keys()) - modules
        return not changes.isdisjoint(names) or _is_setting(statement.node)

    names, kept = {name}, set[int]()
    while new := {n for n, each in enumerate(statements) if n not in kept and matters(each)}:
        kept |= new
        names.update(*(statements[number].reads for number in new))
    return [statements[number] for number in sorted(kept)]


def run(path: Path, name: str, namespace: dict[str, Any]) -> list[str]:
    """Runs what `name` needs. As in Jupyter, an error stops no later cell: each is returned."""
    statements, errors = [], []
    for number, text in cells(path).items():
        place = f"{path.name}, cell {number}"
        try:
            statements += [_Statement.of(node, place) for node in _parsed(text, place)]
        except SyntaxError as error:
            errors.append(f"SyntaxError: {error.msg} ({place}, line {error.lineno})")
    for node, place, *_ in _needed(statements, name):
        try:
            exec(compile(ast.Module([node], []), place, "exec"), namespace)
        except (Exception, SystemExit) as error:
            errors.append(describe(error))
    return errors
