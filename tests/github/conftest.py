import argparse
import json
import signal

import pytest

from bot.cli import action, signals
from bot.github import api, clone
from tests.github.scenario import FILES, Run
from tests.support.github import GitHub
from tests.support.model_server import ModelServer


@pytest.fixture
def github(tmp_path):
    with GitHub(tmp_path / "github", FILES) as stand_in:
        yield stand_in


@pytest.fixture
def act(github, tmp_path, monkeypatch, capsys):
    """Runs `greenpatch action --json` in this process. Keywords are settings, or variables in capitals."""
    monkeypatch.setattr(api, "FIRST_PAUSE_S", 0.01)
    monkeypatch.setattr(clone, "PAUSES_S", (0.01, 0.01))
    handlers = {number: signal.getsignal(number) for number in signals.SIGNALS}

    def run(event, script=(), *, on=github, **settings):
        parser = argparse.ArgumentParser()
        action.add_arguments(parser)
        parser.set_defaults(json=True)
        given = {k if k.isupper() else f"GREENPATCH_{k.upper()}": str(v) for k, v in settings.items()}
        with (
            ModelServer(script if callable(script) else list(script)) as model,
            monkeypatch.context() as patch,
        ):
            env = on.env(event) | model.env() | {"GREENPATCH_RUNS_DIR": str(tmp_path / "runs")} | given
            for name, value in env.items():
                patch.setenv(name, value)
            code = action.execute(parser.parse_args([]))
        out, err = capsys.readouterr()
        return Run(code, json.loads(out), err, model, env)

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)
