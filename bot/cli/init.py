"""`greenpatch init`. Writes the workflow and the configuration, and says what is left to do."""

import json
import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import get_args

from bot.cli.flags import add_settings, settings_from
from bot.cli.installation import installed_from
from bot.cli.local import Local
from bot.cli.progress import json_text, log, log_text
from bot.cli.wiring import open_session
from bot.errors import InputError
from bot.gate.commands import Command, Kind
from bot.github import action_ref, workflow
from bot.github.ci_starts import ci_warning, ci_workflows
from bot.models.providers import full_name
from bot.run.workshop import NO_TESTS, commands_at, lacks_tests
from bot.settings import CONFIG_PATH, Settings, load, scope

KINDS: tuple[Kind, ...] = get_args(Kind)
HEADING = "# Greenpatch reads this from the default branch. Commands that are left out are discovered."
RESULTS = {
    "written": "Wrote {}",
    "unchanged": "{} is up to date",
    "kept": "Kept your {}, which differs from what init would write. --force replaces it.",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--action-ref",
        metavar="OWNER/NAME@REF",
        help="The copy of the action that gets your key. Default: the one that this was installed from.",
    )
    parser.add_argument("--force", action="store_true", help="Replace files that exist.")
    add_settings(parser)


def execute(args: Namespace) -> int:
    flagged = {name: value for name, value in settings_from(args) if getattr(args, name, None)}
    settings = load(flagged, environ={})  # this shell's variables do not belong in the repository
    if settings.model:
        full_name(settings.model)
    action = _action(args.action_ref)
    with open_session(args, keep_record=False) as session:
        local = Local.open(session, Path.cwd())
        commands = commands_at(local.repository, local.head, settings)
        ci = ci_workflows(workflow.read_workflows(local.repository, local.head))
    if action_ref.is_local(action) and not (local.checkout.root / action / "action.yml").is_file():
        raise InputError(
            f"{action} holds no action.yml. Copy Greenpatch there, or name it as OWNER/NAME@REF."
        )
    watched = dict.fromkeys(each.name for each in ci)
    texts = {
        workflow.PATH: workflow.render(action, settings, [*filter(scope, flagged)], watched),
        CONFIG_PATH: _configuration(commands, settings, [name for name in flagged if not scope(name)]),
    }
    files = {path: _write(local.checkout.root / path, text, args.force) for path, text in texts.items()}
    steps = [NO_TESTS] * (lacks_tests(commands, settings) and files[CONFIG_PATH] != "kept")
    steps += _on_the_key(local.checkout.root / workflow.PATH, action)
    steps += filter(None, [ci_warning(ci, pushes_start=bool(settings.app_id))])
    steps += _steps(settings.label)
    if args.json:
        print(json_text({"files": files, "steps": steps}))
    else:
        lines = [*(RESULTS[result].format(path) for path, result in files.items()), "", "Left to do:"]
        print(log_text("\n".join([*lines, *(f"{n}. {step}" for n, step in enumerate(steps, 1))])))
    return 0


def _action(given: str | None) -> str:
    chosen = given or installed_from()
    if not chosen and sys.stdin and sys.stdin.isatty():
        log("Which copy of Greenpatch on GitHub may have your key? Write OWNER/NAME@COMMIT, or nothing.")
        chosen = sys.stdin.readline().strip()
    return action_ref.validated(chosen) if chosen else action_ref.PLACEHOLDER


def _configuration(commands: Sequence[Command], settings: Settings, flagged: Collection[str]) -> str:
    values = {name: getattr(settings, name) for name in flagged}
    for kind in KINDS:
        if lines := [command.line for command in commands if command.kind == kind]:
            values[kind] = lines
        elif kind in values:
            values[kind] = ["none"]
    order = dict.fromkeys([*KINDS, *values])
    return "\n".join([HEADING, *(f"{name} = {_toml(values[name])}" for name in order if name in values), ""])


def _toml(value: object) -> str:
    """JSON's numbers, booleans and strings are TOML's too."""
    if not isinstance(value, list | tuple):
        return json.dumps(value, ensure_ascii=False)
    if len(value) == 1 and len(value[0].splitlines()) == 1:
        return _toml(value[0])
    return "\n".join(["[", *(f"    {_toml(item)}," for item in value), "]"])


def _write(path: Path, text: str, force: bool) -> str:
    content = text.encode()
    if path.is_file() and path.read_bytes().splitlines() == content.splitlines():
        return "unchanged"
    if os.path.lexists(path) and not force:
        return "kept"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # a link is replaced, not followed
    path.write_bytes(content)
    return "written"


def _on_the_key(path: Path, action: str) -> Iterator[str]:
    """By the file as it stands, which may have been kept."""
    content = path.read_bytes() if path.is_file() else b""
    holders = [holder for _, holder in workflow.key_holders({workflow.PATH: content})]
    for holder in holders:
        if holder == action_ref.PLACEHOLDER:
            yield action_ref.NAME_IT
        elif not action_ref.is_local(holder):
            yield f"The workflow hands your key to {holder}. Check that you trust it."
    if action not in (*holders, action_ref.PLACEHOLDER):
        yield f"The workflow that was kept does not use {action}. Edit its `uses:`, or pass --force."


def _steps(label: str) -> Iterator[str]:
    yield "Read both files, commit them, and push them to the default branch. Mind the weekly `schedule`."
    yield f"Store your model key: gh secret set {workflow.SECRET}"
    yield workflow.ALLOW_PULL_REQUESTS
    yield f"Create the label: gh label create {shlex.quote(label)}"
    yield "Run `greenpatch doctor`, then label an issue."
