"""`greenpatch doctor`. Checks all that a run needs, spends nothing, and says how to mend each fault."""

import os
import shlex
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from bot.cli.flags import add_settings
from bot.cli.local import Local
from bot.cli.progress import json_text, log_text
from bot.cli.wiring import open_session
from bot.errors import GreenpatchError, InputError
from bot.gate.judgement import Check
from bot.github import action_ref, readiness, workflow
from bot.github.ci_starts import ci_warning, ci_workflows
from bot.github.hub import Hub
from bot.github.local import origin_address
from bot.models.connect import connect
from bot.models.key_check import key_status
from bot.models.providers import route
from bot.run.jobs import JOBS
from bot.run.session import Session
from bot.run.workshop import NO_TESTS, Workshop, commands_at, lacks_tests
from bot.settings import CONFIG_PATH, Settings
from bot.trajectory.codec import map_text
from bot.workspace.sandbox.choose import choose

Status = Literal["ok", "warning", "problem"]
Result = tuple[Status, str]
"""The text of anything but `ok` ends with the remedy."""


@dataclass(frozen=True)
class Diagnosis:
    name: str
    status: Status
    detail: str


def add_arguments(parser: ArgumentParser) -> None:
    add_settings(parser)


def execute(args: Namespace) -> int:
    with open_session(args, keep_record=False) as session:
        found = [map_text(each, session.redactor) for each in Doctor(session).examine()]
    healthy = all(each.status != "problem" for each in found)
    if args.json:
        print(json_text({"ok": healthy, "checks": [asdict(each) for each in found]}))
    else:
        for each in found:
            detail = textwrap.indent(each.detail, " " * 22).lstrip()
            print(log_text(f"{each.status:<9}{each.name:<13}{detail}"))
    return int(not healthy)


class Doctor:
    def __init__(self, session: Session) -> None:
        self._session = session

    def examine(self) -> Iterator[Diagnosis]:
        repository = _diagnose("repository", self._repository)
        sandbox = _diagnose("sandbox", self._sandbox)
        yield from (*repository, *_diagnose("key", self._key), *sandbox)
        if repository[0].status != "problem":
            yield from _diagnose("permissions", self._permissions)
            if sandbox[0].status != "problem":
                yield from _diagnose("gate", self._gate)

    @cached_property
    def _local(self) -> Local:
        return Local.open(self._session, Path.cwd())

    def _repository(self) -> Iterator[Result]:
        repository, head = self._local.repository, self._local.head
        self._session.configure(repository, head)
        files = repository.files(head)
        yield "ok", f"{CONFIG_PATH} is valid." if CONFIG_PATH in files else "The default settings apply."
        yield from _workflows(workflow.read_workflows(repository, head), self._session.settings)

    def _key(self) -> Iterator[Result]:
        settings = self._session.settings
        others = filter(None, [settings.helper_model, settings.retry_model, settings.approval_model])
        for name in dict.fromkeys([None, *others]):
            warnings: list[str] = []
            target = route(connect(settings, name, warn=warnings.append).name, settings, os.environ)
            yield from (("warning", warning) for warning in warnings)
            status = key_status(target)
            if status == 401:
                yield "problem", f"{target.host} refuses the key. Put a valid one in {target.key_source}."
            elif status == 200:
                yield "ok", f"{target.name} has a price, and {target.host} did not refuse the key."
            else:
                untried = f"{target.host} answered {status}, so the key is untried."
                yield "warning", f"{untried} Check `base_url`, or try `greenpatch ask`."

    def _sandbox(self) -> Iterator[Result]:
        sandbox = choose(self._session.settings, self._session.scratch / "probe" / "stage")
        sandbox.close()
        if self._session.settings.sandbox == "none":
            yield "warning", "Commands run with all of your access. Unset `sandbox` to confine them."
        elif sandbox.fallback_notice:
            yield "ok", sandbox.fallback_notice
        else:
            yield "ok", f"Commands are confined by {sandbox.name}."

    def _permissions(self) -> Iterator[Result]:
        try:
            address = origin_address(self._local.checkout.origin_url)
        except InputError as error:
            yield "warning", f"Not checked. {error}"
            return
        hub, label = Hub(self._session, address), self._session.settings.label
        if not hub.api.credentials.auth():
            yield "warning", "Not checked. Run `GITHUB_TOKEN=$(gh auth token) greenpatch doctor`."
            return
        yield _answer(
            readiness.may_push(hub),
            f"You may write to {address.repository}",
            ("problem", "The bot obeys only people with write access: ask an administrator for it."),
        )
        yield _answer(
            readiness.actions_may_open_pulls(hub),
            "Actions may open pull requests",
            ("warning" if self._session.settings.app_id else "problem", workflow.ALLOW_PULL_REQUESTS),
        )
        yield _answer(
            readiness.has_secret(hub, workflow.SECRET),
            f"The repository has the secret {workflow.SECRET}",
            ("warning", f"Unless the key comes from elsewhere, run `gh secret set {workflow.SECRET}`."),
        )
        yield _answer(
            readiness.has_label(hub, label),
            f"The label `{label}` exists",
            ("warning", f"Run `gh label create {shlex.quote(label)}`."),
        )

    def _gate(self) -> Iterator[Result]:
        session, repository, head = self._session, self._local.repository, self._local.head
        commands = commands_at(repository, head, session.settings)
        if lacks_tests(commands, session.settings):
            raise InputError(NO_TESTS)
        rules = JOBS["fix"].rules(session.settings)
        with Workshop(session, repository, head, rules, session.deadline) as workshop:
            workshop.prepare(head, commands)
            baseline = workshop.gate.baseline()
        if baseline.broken:
            yield "problem", f"{baseline.broken}\nMend `setup` or `test` in {CONFIG_PATH}."
        else:
            yield from map(_check, baseline.checks)
        if session.settings.test == ():
            yield "warning", "With no tests, every pull request is a draft. Set `test`."


def _diagnose(name: str, examine: Callable[[], Iterator[Result]]) -> list[Diagnosis]:
    found = []
    try:
        for status, detail in examine():
            found.append(Diagnosis(name, status, detail))
    except GreenpatchError as error:
        found.append(Diagnosis(name, "problem", str(error)))
    return found


def _workflows(workflows: Mapping[str, bytes], settings: Settings) -> Iterator[Result]:
    holders = workflow.key_holders(workflows)
    if not holders and workflow.PATH not in workflows:
        yield "warning", f"HEAD has no {workflow.PATH}. Run `greenpatch init`, and commit what it writes."
    for path, action in holders:
        if action == action_ref.PLACEHOLDER:
            yield "problem", f"{path}: {action_ref.NAME_IT}"
        elif action_ref.is_pinned(action):
            yield "ok", f"{path} hands your key to {action}."
        else:
            risk = f"{path} hands your key to whoever controls {action}."
            yield "warning", f"{risk} Name a copy that you trust, by its commit id."
    if warning := ci_warning(ci_workflows(workflows), pushes_start=bool(settings.app_id)):
        yield "warning", warning


def _answer(holds: bool | None, claim: str, otherwise: Result) -> Result:
    if holds is None:
        return "warning", f"{claim}: this token cannot tell. Use an administrator's."
    return ("ok", f"{claim}.") if holds else (otherwise[0], f"{claim}: no. {otherwise[1]}")


def _check(check: Check) -> Result:
    counted = check.after if check.kind == "test" else None
    counts = f" ({counted.passed} passed, {counted.failed} failed)" if counted else ""
    if check.status == "passed":
        return "ok", f"`{check.command}` passes{counts}."
    return "warning", (
        f"`{check.command}` fails on HEAD{counts}, which can make every pull request a draft. "
        f"Mend that, or set `{check.kind}` in {CONFIG_PATH}."
    )
