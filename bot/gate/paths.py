"""What a file is, by its path. Whatever is not clearly something else is source."""

import re
from typing import Literal

Role = Literal["source", "test", "docs", "config", "lock"]
"""`config` is whatever can steer a check: manifests, and files that may be either test or source."""

_LOCK = r"""(^|/)( [^/]+\.lock | (package-lock|npm-shrinkwrap)\.json | pnpm-lock\.yaml | bun\.lockb
    | go\.(work\.)?sum | gradle\.lockfile | pylock\.([^/]+\.)?toml )$"""
_TEST = r"""(^|/)( tests? | __tests__ | __snapshots__ | __mocks__ | __fixtures__ | test[-_]?data )/
    | (^|/)( test_[^/]*\.py | tests?\.(py|[cm]?[jt]s|rs) | test-[^/]*\.[cm]?js | conftest\.py
           | [^/]+_test\.\w+ | [^/]+_spec\.(rb|lua) | [^/]+\.(test|spec|test-d)\.[cm]?[jt]sx?
           | [^/]+\.(snap|golden) )$"""
_CONFIG = r"""(^|/)( pyproject\.toml | setup\.cfg | \.?(tox|pytest|mypy|ruff|clippy|rustfmt)\.(ini|toml)
    | noxfile\.py | \.flake8 | \.?pylintrc | \.coveragerc | \.isort\.cfg | pyrightconfig\.json
    | \.pre-commit-config\.ya?ml | package\.json | [tj]sconfig[^/]*\.json | biome\.jsonc? | \.npmrc
    | (jest|vitest|vite|eslint|prettier|babel|ava|xo)\.(config|setup|workspace)\.[^/]+
    | \.(eslint|prettier|mocha|babel|nyc|c8|oxlint)rc[^/]* | \.\w*ignore | \.editorconfig
    | go\.mod | \.golangci\.\w+ | staticcheck\.conf | cargo\.toml | \.cargo/config(\.toml)?
    | pom\.xml | (build|settings)\.gradle(\.kts)? | (gnu)?makefile | [^/]+\.mk | justfile | rakefile
    | cmakelists\.txt | meson\.build | \.rspec | phpunit\.xml(\.dist)? )$"""
_MAYBE_TEST = r"""(^|/)( fixtures? | snapshots? | golden | specs? )/.*\.(json|ya?ml|xml|csv|txt|html|out)$
    | (^|/)( (run[-_]?)?(tests?|checks?|lint)([-_][^/]*)?\.((ba)?sh|bats) | run[-_]?tests?(\.\w+)?
           | tests?([-_][^/]*)?\.(c|cc|cpp|php|pl|rb) | scripts/(test|check|lint) )$"""
_DOCS = r"""(^|/)( readme | changelog | changes | history | news | licen[cs]e | contributing | authors
                 | contributors | notice )(\.(md|rst|txt|adoc))?$
    | ^[^/]+\.(md|rst|adoc)$ | ^\.github/.*\.md$
    | ^( docs? | documentation | changelog(\.d)? | changes | news | newsfragments | \.changeset )/
      (.*/)?(?!requirements)[^/]*\.(mdx?|rst|txt|adoc|png|jpe?g|gif|svg)$"""
_PATTERNS: dict[Role, str] = {
    "test": _TEST,
    "lock": _LOCK,
    "config": f"{_CONFIG} | {_MAYBE_TEST}",
    "docs": _DOCS,
}


def role_of(path: str) -> Role:
    matching = (
        role for role, pattern in _PATTERNS.items() if re.search(pattern, path, re.IGNORECASE | re.VERBOSE)
    )
    return next(matching, "source")
