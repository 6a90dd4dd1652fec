"""Runs a repository's workflow under act, on this machine and offline, with the real action."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bot.github import workflow
from tests.support.github import REPOSITORY, TOKEN
from tests.support.model_server import KEY, ModelServer
from tests.support.projects import PATH, make_project
from tests.support.reference import ROOT

ACTION = f"acme/greenpatch@{'a' * 40}"
WHEELS = str(ROOT / ".cache/wheels")
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": WHEELS, "UV_OFFLINE": "1", "UV_FIND_LINKS": WHEELS}
NO_SERVERS = [
    *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-", "--action-offline-mode"),
    *("--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
]
UPLOAD_STUB = """
name: Upload
inputs: {name: {}, path: {}, if-no-files-found: {}}
runs:
  using: composite
  steps:
    - run: cp -R "${{ inputs.path }}" "$ARTIFACTS/${{ inputs.name }}"
      shell: bash
"""
CHECKOUT_STUB = """
name: Checkout
inputs: {ref: {}, persist-credentials: {}}
runs:
  using: composite
  steps:
    - run: git --git-dir "%s" archive "${{ inputs.ref }}" | tar -x
      shell: bash
"""


@dataclass
class Job:
    code: int
    entries: list
    artifacts: list
    model: ModelServer

    @property
    def log(self):
        return "\n".join(entry["msg"].rstrip() for entry in self.entries)

    @property
    def skipped(self):
        return self.code == 0 and not any("step" in entry for entry in self.entries)

    @property
    def outputs(self):
        return {each["name"]: each["arg"] for each in self.entries if each.get("command") == "set-output"}

    @property
    def summary(self):
        return "".join(each["content"] for each in self.entries if each.get("command") == "summary")

    def ended(self, outcome):
        assert self.outputs.get("outcome") == outcome, self.log
        return self


class Actions:
    def __init__(self, folder, source, github):
        self._folder, self._github, self._count = folder, github, 0
        stub = make_project(folder / "upload", {"action.yml": UPLOAD_STUB})
        (upload,) = re.findall(r"actions/upload-artifact@\w+", (source / "action.yml").read_text())
        (checkout,) = re.findall(r"actions/checkout@\w+", (ROOT / workflow.PATH).read_text())
        checking_out = make_project(folder / "checkout", {"action.yml": CHECKOUT_STUB % github.bare})
        self._actions = {ACTION: source, upload: stub, checkout: checking_out}

    def run(self, event, script=(), *, path=workflow.PATH, **variables):
        """As GitHub would start it, with the workflow of the default branch."""
        self._count += 1
        home = self._folder / f"job-{self._count}"
        artifacts = home / "artifacts"
        artifacts.mkdir(parents=True)
        text = self._github.git("show", f"main:{path}").replace("queue: max", "")  # newer than act's schema
        checkout = make_project(home / "checkout", {path: text})
        with ModelServer(script if callable(script) else list(script)) as model:
            runner = self._github.env(event)
            env = {name: value for name, value in runner.items() if name.endswith(("_URL", "_RUN_ID"))}
            env |= model.env() | OFFLINE | {"GITHUB_REPOSITORY": REPOSITORY, "ARTIFACTS": artifacts}
            del env["GREENPATCH_API_KEY"]
            command = ["act", event.name, "--json", "--eventpath", runner["GITHUB_EVENT_PATH"], *NO_SERVERS]
            command += _repeated("--env", env | variables)
            command += _repeated("--secret", {"GITHUB_TOKEN": TOKEN, workflow.SECRET: KEY})
            command += _repeated("--local-repository", self._actions)
            own = {"PATH": PATH, "HOME": str(home), "ACT_DISABLE_VERSION_CHECK": "1"}
            done = subprocess.run(command, cwd=checkout, env=own, capture_output=True, text=True, timeout=600)
        lines = (done.stdout + done.stderr).splitlines()
        entries = [json.loads(line) if line.startswith("{") else {"msg": line} for line in lines]
        return Job(done.returncode, entries, sorted(Path(artifacts).iterdir()), model)


def _repeated(flag, pairs):
    return [word for name, value in pairs.items() for word in (flag, f"{name}={value}")]
