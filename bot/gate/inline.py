"""Separates the tests that live inside a source file from its code, in Python and in Rust."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping

from bot.gate.change import encoded

_RUST_TESTS = re.compile(
    r"^#\[(?:test|cfg\((?:all\()?test\b.*)\]\s*(?:#\[.*\]\s*){0,9}"
    r"(?:pub\S* )?(?:mod|fn) .*\{\r?$(?s:.*?)(?:^\}\r?$\n?|\Z)",
    re.MULTILINE,
)
_RUST_ITEM = re.compile(
    r"^(?P<doc>(?:[ \t]*//[/!].*\n)*)(?P<item>(?:[ \t]*#\[.*\n)*(?P<head>[^(\n]*))", re.MULTILINE
)
_GRAMMAR_RULE = re.compile(r"\.[tp]_\w+$")
"""PLY's names for the functions whose docstrings it compiles."""
_USAGE = re.compile(r"^\s*usage:", re.IGNORECASE | re.MULTILINE)
_HEADER = re.compile(r"\A#!.*|^#.*\b(?:coding|cython|distutils)[:=].*|^# /// \w+\s(?:\s?#.*)*", re.MULTILINE)
"""The comments that decide how a Python file is run."""
Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def may_hold_tests(path: str, text: str) -> bool:
    return path.endswith(".rs") or (path.endswith(".py") and ">>>" in text)


def with_tests_of(path: str, code: str, tests: str) -> str | None:
    """One version's code with another's tests. None where their tests are alike, or cannot be told apart."""
    if not may_hold_tests(path, code + tests):
        return None
    if path.endswith(".py"):
        return _with_doctests_of(_parse(code), _parse(tests))
    modules, examples = _RUST_TESTS.findall(tests), _examples(tests)
    if (_RUST_TESTS.findall(code), [*_examples(code).values()]) == (modules, [*examples.values()]):
        return None
    return "\n".join([_with_examples(_RUST_TESTS.sub("", code), examples), *modules])


def same_code(path: str, old: str, new: str) -> bool:
    """Whether two versions differ in their tests alone."""
    if with_tests_of(path, old, new) is None:
        return False
    if path.endswith(".rs"):
        before, after = (
            _RUST_ITEM.sub(r"\g<item>", _RUST_TESTS.sub("", text)).strip() for text in (old, new)
        )
    else:
        before, after = (_without_docstrings(module) for text in (old, new) if (module := _parse(text)))
    return before == after


def same_syntax(old: str, new: str) -> bool:
    """Whether two versions of a Python file differ only in comments, docstrings and layout."""
    if _HEADER.findall(old) != _HEADER.findall(new):
        return False
    before, after = _parse(old), _parse(new)
    return bool(before and after and _without_docstrings(before) == _without_docstrings(after))


def _examples(rust: str) -> dict[tuple[str, int], str]:
    return {place: match["doc"] for place, match in _items(rust) if "```" in match["doc"]}


def _with_examples(rust: str, examples: Mapping[tuple[str, int], str]) -> str:
    """An item that loses its example keeps a comment, since a crate may deny missing documentation."""
    places = (place for place, _ in _items(rust))

    def documented(match: re.Match[str]) -> str:
        own = f"{match['doc'].lstrip()[:3]} .\n" if "```" in match["doc"] else match["doc"]
        return examples.get(next(places), own) + match["item"]

    return _RUST_ITEM.sub(documented, rust)


def _items(rust: str) -> Iterator[tuple[tuple[str, int], re.Match[str]]]:
    """Each line with its comment, known by how it starts and by how many have started so."""
    seen: Counter[str] = Counter()
    for match in _RUST_ITEM.finditer(rust):
        seen[match["head"]] += 1
        yield (match["head"], seen[match["head"]]), match


def _without_docstrings(module: ast.Module) -> str:
    """A docstring that the program may read stays."""
    nodes = list(ast.walk(module))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    if "__doc__" in attributes or "getdoc" in names | attributes:
        return ast.dump(module)
    for name, node in _documented(module, ""):
        text = ast.get_docstring(node)
        read = _GRAMMAR_RULE.search(name) if name else "__doc__" in names or _USAGE.search(text or "")
        node.body = node.body[text is not None and not read :]
    return ast.dump(module)


def _with_doctests_of(code: ast.Module | None, tests: ast.Module | None) -> str | None:
    if code is None or tests is None or _doctests(code) == (wanted := _doctests(tests)):
        return None
    present = _doctests(code)
    for name, node in _documented(code, ""):
        if name in present or name in wanted:
            body = node.body[ast.get_docstring(node) is not None :]
            node.body = [ast.Expr(ast.Constant(wanted.get(name, ""))), *body]
    return ast.unparse(code)


def _doctests(module: ast.Module) -> dict[str, str]:
    docstrings = {name: ast.get_docstring(node, clean=False) or "" for name, node in _documented(module, "")}
    return {name: text for name, text in docstrings.items() if ">>>" in text}


def _documented(node: Documented, name: str) -> Iterator[tuple[str, Documented]]:
    yield name, node
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _documented(child, f"{name}.{child.name}")


def _parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(encoded(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
