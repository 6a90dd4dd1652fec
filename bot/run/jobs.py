"""A job is data: its prompts, whether it may change files, and what the gate asks of it."""

from dataclasses import dataclass

from bot.gate.rules import Rules
from bot.run.request import JobName, Request
from bot.settings import Settings


@dataclass(frozen=True)
class Job:
    prompts: tuple[str, ...]
    read_only: bool = False
    keeps_behaviour: bool = False
    revises: bool = False

    def rules(self, settings: Settings, request: Request | None = None) -> Rules:
        most_lines = settings.max_refactor_lines if self.keeps_behaviour else settings.max_changed_lines
        return Rules(
            needs_proof=not self.keeps_behaviour,
            tests_frozen=self.keeps_behaviour,
            max_changed_lines=most_lines,
            old_failures=settings.old_failures,
            protected=settings.protected,
            off_limits=request.off_limits if request else (),
            from_sandbox=request is not None,
            inherited=request.head if request and self.revises else None,
        )


JOBS: dict[JobName, Job] = {
    "fix": Job(("change", "fix")),
    "revise": Job(("change", "revise"), revises=True),
    "refactor": Job(("change", "refactor"), keeps_behaviour=True),
    "ask": Job(("ask",), read_only=True),
    "plan": Job(("plan",), read_only=True),
}
