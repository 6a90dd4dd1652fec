import json

import pytest


def package(scripts, **fields):
    return {"package.json": json.dumps({"scripts": scripts, "devDependencies": {"jest": "*"}, **fields})}


JEST = {"test": "jest"}
GET = "npm install --global --prefix ~/.local"


@pytest.mark.parametrize(
    ("lock", "setup", "test"),
    [
        ({}, ["npm install --no-package-lock"], "npm test"),
        ({"package-lock.json": ""}, ["npm ci"], "npm test"),
        (
            {"yarn.lock": ""},
            [f"{GET} yarn@1", "yarn install --frozen-lockfile --ignore-engines"],
            "yarn test",
        ),
        (
            {"pnpm-lock.yaml": "lockfileVersion: '6.0'"},
            [f"{GET} pnpm@8", "pnpm install --frozen-lockfile"],
            "pnpm test",
        ),
    ],
)
def test_the_lock_file_chooses_the_manager(find, lock, setup, test):
    found = find(package(JEST) | lock)
    assert (found.setup, found.test) == (setup, [test])


def test_a_pinned_manager_comes_through_corepack(find):
    files = package({"test": "eslint . && jest"}, packageManager="yarn@4.1.0")
    found = find(files | {"yarn.lock": "", "pnpm-lock.yaml": ""})
    assert found.setup[0].endswith("corepack enable --install-directory ~/.local/bin yarn")
    assert found.setup[-1] == "yarn install --immutable"
    assert found.test == ["yarn exec jest"]


def test_a_pinned_pnpm_that_does_not_start_is_replaced(find):
    found = find(package(JEST, packageManager="pnpm@11.3.0"))
    assert found.setup[1].startswith(f"pnpm --version || ({GET} --force pnpm@10 && ")


@pytest.mark.parametrize("name", ["coverage", "test:mypy"])
def test_a_script_named_like_a_python_tool_brings_no_python(find, name):
    found = find(package({"test": f"xo && npm run {name}", name: "jest"}))
    assert found.setup == ["npm install --no-package-lock"]


def test_linting_and_audits_are_split_from_the_test_script(find):
    scripts = {"pretest": "npm run -s lint", "test": "TZ=UTC jest && tsd", "posttest": "npm audit"}
    found = find(package(scripts | {"lint": "eslint ."}))
    assert found.test == ["npx -c 'TZ=UTC jest'"]
    assert found.lint == ["npm run lint", "npx -c tsd"]


@pytest.mark.parametrize("body", ["tsc && jest", "xo && cd test && ava", "xo && jest -t 'a && b'"])
def test_a_script_that_cannot_or_need_not_be_split_stays_whole(find, body):
    assert find(package({"test": body})).test == ["npm test"]


@pytest.mark.parametrize("body", ["jest --watch", 'echo "Error: no test specified" && exit 1', "eslint ."])
def test_a_test_script_that_does_not_test_is_passed_over(find, body):
    assert find(package({"test": body, "test:ci": "jest"})).test == ["npm run test:ci"]


def test_scripts_that_write_are_avoided_and_nothing_runs_twice(find):
    scripts = {
        "format": "prettier --write .",
        "format:check": "prettier --check .",
        "lint": "run-s lint:js lint:types",
        "lint:js": "eslint .",
        "lint:types": "tsc --noEmit",
        "lint:fix": "npm run lint:js -- --fix",
    }
    assert find(package(JEST | scripts)).lint == ["npm run lint", "npm run format:check"]


@pytest.mark.parametrize("body", ["run-p -l 'test:*'", 'pnpm run "/^test:.*/"'])
def test_scripts_that_run_by_pattern_are_split_too(find, body):
    found = find(package({"test": body, "test:lint": "eslint .", "test:spec": "vitest run"}))
    assert (found.test, found.lint) == (["npm run test:spec"], ["npm run test:lint"])


def test_a_fix_flag_that_is_passed_on_counts_as_writing(find):
    assert find(package(JEST | {"code": "eslint .", "lint": "yarn code --fix"})).lint == []


def test_with_ci_only_the_linters_that_it_runs_count(find, ci):
    files = package(JEST | {"lint": "eslint .", "typecheck": "tsc"}) | ci("npm run typecheck")
    assert find(files).lint == ["npm run typecheck"]


def test_a_generated_entry_point_is_built_for_each_tree(find):
    files = package(JEST | {"build": "tsc"}, exports={".": {"import": "./dist/index.js"}})
    assert find(files).build == ["npm run build"]
    assert find(files | {"dist/index.js": ""}).build == []


def test_a_package_without_dependencies_needs_no_set_up(find):
    found = find({"package.json": "{}", "test/sum.js": ""})
    assert (found.setup, found.test) == ([], ["node --test"])


def test_scripts_that_call_each_other_in_a_circle(find):
    assert find(package({"test": "npm run a", "a": "npm run test && jest"})).test == ["npm test"]
