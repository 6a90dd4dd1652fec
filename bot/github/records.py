"""Run records on GitHub: commits under `refs/greenpatch/runs/`, which ordinary clones do not fetch."""

from dataclasses import dataclass

from bot.github.address import Address
from bot.github.clone import Clone
from bot.report.pages import TRANSCRIPT, write_pages
from bot.run.outcome import Outcome
from bot.run.record import PATCH, RESULT, TRAJECTORY, load_outcome

REFS = "refs/greenpatch/runs"
LONGEST_PUSH_S = 40
SHARE_BESIDE_A_CHANGE = 0.5


@dataclass(frozen=True)
class Saved:
    outcome: Outcome
    patch: bytes
    trajectory: bytes


def push_record(clone: Clone, outcome: Outcome) -> str:
    session, repository = clone.hub.session, clone.repository
    write_pages(session.record, outcome, session.events.history)
    paths = [session.record / name for name in (RESULT, TRAJECTORY, TRANSCRIPT)]
    paths += session.record.glob("*.patch")
    tree = repository.write(None, {path.name: path.read_bytes() for path in paths if path.exists()})
    commit = repository.commit(tree, (), f"Record of run {session.record.name}")
    seconds = session.deadline.remaining * (SHARE_BESIDE_A_CHANGE if outcome.publishable else 1)
    clone.push(commit, f"{REFS}/{session.record.name}", session.deadline.within(min(LONGEST_PUSH_S, seconds)))
    return commit


def fetch_record(clone: Clone, commit: str) -> Saved:
    fetched = clone.fetch(commit)
    result, patch, trajectory = (
        clone.repository.read(fetched, name) or b"" for name in (RESULT, PATCH, TRAJECTORY)
    )
    return Saved(load_outcome(result), patch, trajectory)


def record_url(address: Address, commit: str | None) -> str | None:
    """By commit id, since GitHub's pages know no refs but branches and tags."""
    return commit and f"{address.url}/tree/{commit}"
