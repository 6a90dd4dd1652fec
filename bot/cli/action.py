"""`greenpatch action`. Handles the event of a workflow run."""

import os
from argparse import ArgumentParser, Namespace

from bot.cli.flags import add_settings, settings_from
from bot.cli.output import print_outcome
from bot.github.runner import Runner, record_suffix
from bot.github.triggers import Trigger, read_trigger
from bot.run.outcome import Outcome

FORKS_REVIEW = (
    "A review of a fork's pull request starts a run that has no secrets and cannot reply. "
    "Repeat the command in a comment on the pull request's conversation."
)


def add_arguments(parser: ArgumentParser) -> None:
    add_settings(parser)


def execute(args: Namespace) -> int:
    runner = Runner(os.environ)
    try:
        trigger = read_trigger(runner.event_name, runner.payload(), settings_from(args))
        if trigger and not trigger.in_forks_review:
            return _handle(runner, trigger, args)
    except BaseException:
        _set_outputs(runner, Outcome("error", ""))
        raise
    outcome = Outcome("ignored", FORKS_REVIEW if trigger else "This event is not for Greenpatch.")
    if trigger:
        runner.summarise(outcome.message)
    _set_outputs(runner, outcome)
    if args.json:
        print_outcome(outcome)
    else:
        print(outcome.message)
    return 0


def _handle(runner: Runner, trigger: Trigger, args: Namespace) -> int:
    # Most events are not for the bot, and should not wait for these imports.
    from bot.cli.wiring import conclude, open_session
    from bot.github.handler import handle

    with open_session(args, suffix=record_suffix(runner.run_id)) as session:
        runner.set_outputs({"record": session.record})  # at once, so that a killed run has its artifact
        outcome = handle(session, runner, trigger)
        _set_outputs(runner, outcome)
        return conclude(session, outcome, args)


def _set_outputs(runner: Runner, outcome: Outcome) -> None:
    outputs = {
        "outcome": outcome.ending,
        "verdict": outcome.judgement and outcome.judgement.verdict,
        "pull-request": outcome.pull_request,
        "branch": outcome.branch,
        "commit": outcome.commit,
        "cost-usd": outcome.cost_usd,
    }
    runner.set_outputs(outputs)
