"""How each agent is installed, and started against a model's address."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

KEY = "dummy-key-for-benchmarks"
ROOT = Path(__file__).parent.parent
Launch = tuple[list[str], dict[str, str]]
"""Arguments and variables."""


@dataclass(frozen=True)
class Agent:
    name: str
    install: Callable[[Path, Path], list[list]]
    """The commands that fill a folder, given an empty cache."""
    program: str
    launch: Callable[[str, str, Path], Launch]
    """From the task, the model's address and an empty home."""
    shell: tuple[str, str] = ("bash", "command")
    farewell: tuple[str, ...] = ()
    """Commands that it takes to end a run."""

    def calls(self, commands: Sequence[str]) -> list[tuple[str, dict]]:
        tool, argument = self.shell
        return [(tool, {argument: command}) for command in (*commands, *self.farewell)]

    def install_cold(self, folder: Path) -> float:
        """Returns the seconds that it took."""
        with tempfile.TemporaryDirectory(dir=folder.parent) as cache:
            commands = self.install(folder, Path(cache))
            began = time.monotonic()
            for command in commands:
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            return time.monotonic() - began


def _uv(package: str | Path, folder: Path, cache: Path) -> list[list]:
    uv = ["uv", "--quiet", "--cache-dir", cache]
    return [
        [*uv, "venv", "--clear", "--python", sys.executable, folder],
        [*uv, "pip", "install", "--compile-bytecode", "--python", folder, package],
    ]


def _npm(package: str, folder: Path, cache: Path) -> list[list]:
    quiet = ["--no-audit", "--no-fund", "--loglevel=error"]
    return [["npm", "install", *quiet, "--cache", cache, "--prefix", folder, package]]


def _wheel(folder: Path, cache: Path) -> list[list]:
    """The wheel is built beforehand, as it would be for an index."""
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", cache / "wheel", ROOT], check=True)
    return _uv(next(cache.glob("wheel/*.whl")), folder, cache)


def settings(url: str) -> dict[str, str]:
    """The default model at its listed price, and the default sandbox. Limits leave room for 500 steps."""
    return {
        "ANTHROPIC_API_KEY": KEY,
        "GREENPATCH_API_KEY": KEY,
        "GREENPATCH_BASE_URL": url,
        "GREENPATCH_SECOND_LOOK": "false",
        "GREENPATCH_MAX_ITERATIONS": "1000",
        "GREENPATCH_MAX_COST_USD": "1000",
    }


def _greenpatch(task: str, url: str, home: Path) -> Launch:
    commands = ["--setup", "none", "--lint", "none", "--test", "true"]
    return ["fix", task, *commands], settings(url)


def _mini(task: str, url: str, home: Path) -> Launch:
    return ["-m", "openai/gpt-4.1", "-t", task, "-y", "--exit-immediately", "-l", "0"], {
        "OPENAI_API_KEY": KEY,
        "OPENAI_API_BASE": f"{url}/v1",
        "MSWEA_CONFIGURED": "true",
        "MSWEA_COST_TRACKING": "ignore_errors",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }


def _pi(task: str, url: str, home: Path) -> Launch:
    model = {"id": "gpt-4.1", "contextWindow": 1_000_000}
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": KEY, "models": [model]}
    (home / ".pi/agent").mkdir(parents=True)
    (home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"mock": provider}}))
    variables = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
    return ["--provider", "mock", "--model", "gpt-4.1", "-p", task], variables


def _codex(task: str, url: str, home: Path) -> Launch:
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f"""
        model = "gpt-5.5"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features = {{ plugins = false, apps = false }}
        [model_providers.mock]
        name = "mock"
        base_url = "{url}/v1"
        env_key = "MOCK_KEY"
        wire_api = "responses"
    """)
    return ["exec", "-s", "danger-full-access", task], {"MOCK_KEY": KEY}


GREENPATCH = Agent("Greenpatch", _wheel, "bin/greenpatch", _greenpatch)
MINI = Agent(
    "mini-swe-agent",
    lambda *folders: _uv("mini-swe-agent==2.4.6", *folders),
    "bin/mini",
    _mini,
    farewell=("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",),
)
PI = Agent(
    "pi", lambda *folders: _npm("@mariozechner/pi-coding-agent@0.73.1", *folders), "node_modules/.bin/pi", _pi
)
CODEX = Agent(
    "Codex",
    lambda *folders: _npm("@openai/codex@0.177.4", *folders),
    "node_modules/.bin/codex",
    _codex,
    shell=("exec_command", "cmd"),
)
PEERS = MINI, PI, CODEX
AGENTS = GREENPATCH, *PEERS
