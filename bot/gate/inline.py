"""Separates the tests that live inside a source file from its code: doctests and Rust's test modules."""

import ast
import re
import warnings
from collections.abc import Iterator

from bot.gate.change import encoded

_RUST_TESTS = re.compile(
    r"^#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{$.*?(?:^\}$\n?|\Z)", re.MULTILINE | re.DOTALL
)
Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def with_tests_of(path: str, code: str, tests: str) -> str | None:
    """One version's code with another's tests. None where their tests are alike, or cannot be told apart."""
    if path.endswith(".rs") and _RUST_TESTS.findall(code) != _RUST_TESTS.findall(tests):
        return "\n".join([_RUST_TESTS.sub("", code), *_RUST_TESTS.findall(tests)])
    if path.endswith(".py") and ">>>" in code + tests:
        return _with_doctests_of(_parse(code), _parse(tests))
    return None


def same_code(path: str, old: str, new: str) -> bool:
    """Whether two versions differ in their tests alone."""
    if with_tests_of(path, old, new) is None:
        return False
    if path.endswith(".rs"):
        return _RUST_TESTS.sub("", old).strip() == _RUST_TESTS.sub("", new).strip()
    before, after = (_without_docstrings(module) for text in (old, new) if (module := _parse(text)))
    return before == after


def _without_docstrings(module: ast.Module) -> str:
    for _, node in _documented(module, ""):
        node.body = node.body[ast.get_docstring(node) is not None :]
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
