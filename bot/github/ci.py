"""What the repository's own workflows say about a commit."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from bot.agent.excerpt import excerpt
from bot.errors import GitError, LimitReached, ServiceError
from bot.github.ci_starts import ci_warning, ci_workflows
from bot.github.clone import Clone
from bot.github.downloads import download
from bot.github.hub import Hub
from bot.github.shapes import Job, Pull, Shape, WorkflowRun
from bot.github.workflow import read_workflows
from bot.report.markup import code, fenced

MOST_LOGS = 3
LOG_TAIL_BYTES = 4_000_000
_TIMESTAMP = re.compile(rb"^(?:\xef\xbb\xbf)?\d{4}-\d\d-\d\dT[\d:.]+Z ", re.MULTILINE)


class _Runs(Shape):
    workflow_runs: list[WorkflowRun]


class _Jobs(Shape):
    jobs: list[Job]


def ci_runs(hub: Hub, commit: str) -> list[WorkflowRun] | None:
    """The latest run of each workflow. None if they cannot be read."""
    try:
        runs = hub.api.get(f"{hub.path}/actions/runs", _Runs, head_sha=commit, per_page=100).workflow_runs
    except (ServiceError, LimitReached):
        return None
    return list({(run.workflow_id, run.event): run for run in reversed(runs) if run.is_ci}.values())


def ci_remark(clone: Clone, commit: str, tree: str, pull: Pull) -> str:
    """For the status comment, on a commit that the bot has put on the pull request's branch."""
    hub, workflows = clone.hub, []
    with suppress(GitError, OSError):  # a full disk must not make an error of a delivery that has arrived
        workflows = ci_workflows(read_workflows(clone.repository, tree), pull.branch, pull.base_branch)
    runs = ci_runs(hub, commit)
    pushed = any(run.event == "push" for run in runs or ())
    on_push = any(each.start == "push" for each in workflows)
    warning = ci_warning(workflows, pushes_start=on_push and (pushed or not hub.has_actions_token()))
    if warning and (runs or any(each.start == "pull_request" for each in workflows)):
        return f"{warning} As for the rest: {ci_report(runs)}"
    return warning or ci_report(runs)


def ci_report(runs: Sequence[WorkflowRun] | None) -> str:
    """Nothing but a finished, successful run is called a pass."""
    if runs is None:
        return "The state of CI could not be read, which takes the permission `actions: read`."
    if not runs:
        return "No CI workflow had started on this commit when this was written."
    if failed := [code(run.name) for run in runs if run.failed]:
        return f"CI failed on this commit: {', '.join(failed)}."
    conclusions = {run.conclusion for run in runs}
    if "action_required" in conclusions:
        return "CI has not run on this commit: it awaits approval by someone with write access."
    if "success" in conclusions and conclusions <= {"success", "skipped", "neutral"}:
        return "CI passed on this commit."
    return "CI had not finished on this commit when this was written."


def failed_logs(hub: Hub, runs: Sequence[WorkflowRun]) -> Iterator[str]:
    """For the model. A log that cannot be had is named, and the work goes on without it."""
    left = MOST_LOGS
    for run in [run for run in runs if run.failed][:MOST_LOGS]:
        try:
            jobs = hub.api.get(f"{hub.path}/actions/runs/{run.id}/jobs", _Jobs, per_page=100).jobs
            for job in [job for job in jobs if job.failed][:left]:
                left -= 1
                yield f"The job {job.name} of the workflow {run.name} failed:\n{fenced(_log(hub, job))}"
        except ServiceError as error:
            yield f"The workflow {run.name} failed, but its log could not be read. {error}"


def _log(hub: Hub, job: Job) -> str:
    url = hub.api.location(f"{hub.path}/actions/jobs/{job.id}/logs")
    log = _TIMESTAMP.sub(b"", download(url, hub.session.deadline, LOG_TAIL_BYTES, tail=True))
    return hub.session.redactor(excerpt(io.BytesIO(log), hub.session.deadline))
