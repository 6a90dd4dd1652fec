"""One repository on GitHub and what people do there. Records have the REST API's own shape."""

import io
import itertools
import json
import zipfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tests.support.projects import commit, git, make_project

OWNER, NAME = "acme", "calc"
REPOSITORY = f"{OWNER}/{NAME}"
ACTIONS_BOT = "github-actions[bot]"
APP_PERMISSIONS = ("actions", "administration", "contents", "issues", "pull_requests")
_run_ids = itertools.count(9000)


@dataclass
class Event:
    """A webhook event and the workflow run that it starts. To handle it again is to re-run that run."""

    name: str
    payload: dict
    run_id: int = field(default_factory=lambda: next(_run_ids))
    attempt: int = 1


def user(login):
    return login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


class State:
    url: str

    def __init__(self, folder, files):
        self.folder = folder
        self.work = make_project(folder / "work", files)
        self.bare = folder / "git" / f"{REPOSITORY}.git"
        git(folder, "clone", "--quiet", "--bare", self.work, self.bare)
        self.permissions = {"alice": "write", "bob": "admin", "reporter": "read", "stranger": "read"}
        """Anyone else's lookup gives 404."""
        self.issues, self.pulls = {}, {}
        self.comments, self.reviews, self.review_comments = {}, {}, {}
        """By the number of the issue or pull request."""
        self.resolved = set()
        self.runs, self.jobs, self.downloads = [], {}, {}
        self.rules = []
        """Of one ruleset for all branches: each a type, or a type and its parameters."""
        self.bypassers, self.readers = set(), set()
        """Accounts that the ruleset exempts, and those whose tokens lack `contents: write`."""
        self.artifacts, self.lfs_objects = {}, {}
        self.signed = set()
        self.app_permissions = dict.fromkeys(APP_PERMISSIONS, "write")
        self.requests_left = 1000
        self.allows_drafts = self.allows_pull_requests = self.allows_graphql = True
        self._ticks = itertools.count(100)

    def new_id(self):
        return next(self._ticks)

    def now(self):
        """Each reading is a second after the last."""
        moment = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=self.new_id())
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

    @property
    def repository(self):
        return {"full_name": REPOSITORY, "name": NAME, "owner": user(OWNER), "default_branch": "main"}

    # Git

    def git(self, *arguments):
        return git(self.bare, *arguments)

    def refs(self, prefix="refs/heads/"):
        lines = self.git("for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
        return dict(line.removeprefix(prefix).split() for line in lines)

    def push(self, branch, files, message="Change", start="main"):
        """A person's commit on `branch` (or a full ref), which begins at `start` if it is new."""
        ref = branch if branch.startswith("refs/") else f"refs/heads/{branch}"
        git(self.work, "fetch", "--quiet", self.bare, ref if self.git("for-each-ref", ref) else start)
        git(self.work, "checkout", "--quiet", "--detach", "FETCH_HEAD")
        made = commit(self.work, files, message)
        git(self.work, "push", "--quiet", self.bare, f"HEAD:{ref}")
        self.follow_branches()
        return made

    def follow_branches(self):
        heads = self.refs() if self.pulls else {}
        for number, pull in self.pulls.items():
            head = pull["head"]
            follows = pull["state"] == "open" and head["repo"]["full_name"] == REPOSITORY
            if follows and heads.get(head["ref"], head["sha"]) != head["sha"]:
                head["sha"] = heads[head["ref"]]
                self.git("update-ref", f"refs/pull/{number}/head", head["sha"])

    def reject_pushes(self, message, when="true"):
        """To branches, as a rule or a hook would. `when` is a shell's test of the commit `$new`."""
        hook = self.bare / "hooks" / "pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.with_name("message").write_text(f"{message}\n")
        hook.write_text(
            "#!/bin/sh\nread old new ref\n"
            f"case $ref in refs/heads/*) if {when}; then cat hooks/message; exit 1; fi; esac\n"
        )
        hook.chmod(0o755)

    def guard_workflows(self):
        """Refuse the bot a branch whose workflows are not those of `main`."""
        refusal = "refusing to allow a GitHub App to create or update workflow without `workflows` permission"
        differ = "! git diff --quiet main $new -- .github/workflows"
        self.reject_pushes(refusal, f'[ -n "$REMOTE_USER" ] && [ -z "$MAY_CHANGE_WORKFLOWS" ] && {differ}')

    # Records

    def post(self, body, by, **more):
        identifier, now = self.new_id(), self.now()
        return {
            "id": identifier,
            "node_id": f"NODE_{identifier}",
            "user": user(by),
            "body": body,
            "created_at": now,
            "updated_at": now,
            "author_association": "NONE",
            "html_url": f"{self.url}/{REPOSITORY}#{identifier}",
            **more,
        }

    def edit(self, record, **changes):
        record.update(changes, updated_at=self.now())
        return record

    def open_issue(self, title="add() subtracts", body="`add(1, 2)` gives -1.", by="reporter"):
        number = len(self.comments) + 1
        address = f"{self.url}/{REPOSITORY}/issues/{number}"
        self.issues[number] = self.post(body, by, number=number, title=title, state="open", html_url=address)
        self.comments[number] = []
        return number

    def add_pull(self, title, body, by, branch, sha, base="main", draft=False, repository=REPOSITORY):
        number = len(self.comments) + 1
        self.git("update-ref", f"refs/pull/{number}/head", sha)
        self.pulls[number] = self.post(body, by, number=number, title=title, state="open", draft=draft) | {
            "html_url": f"{self.url}/{REPOSITORY}/pull/{number}",
            "merged_at": None,
            "head": {"ref": branch, "sha": sha, "repo": {"full_name": repository}},
            "base": {"ref": base, "sha": self.git("rev-parse", base), "repo": {"full_name": REPOSITORY}},
        }
        self.comments[number], self.reviews[number], self.review_comments[number] = [], [], []
        return number

    def open_pull(self, files, branch="feature", title="A feature", body="Adds it.", by="bob", fork=False):
        sha = self.push(f"refs/forks/{self.new_id()}" if fork else branch, files)
        return self.add_pull(title, body, by, branch, sha, repository=f"{by}/{NAME}" if fork else REPOSITORY)

    def close(self, number, merged=False):
        self.edit(self.pulls[number], state="closed", merged_at=self.now() if merged else None)

    def as_issue(self, number):
        if number in self.issues:
            return self.issues[number]
        pull = self.pulls[number]
        shared = {key: pull[key] for key in pull.keys() - {"head", "base", "merged_at"}}
        return shared | {"pull_request": {"html_url": pull["html_url"]}}

    def add_review(self, number, body, by, state, comments):
        """`comments` hold `body`, with `path` and `line` or with `in_reply_to_id`."""
        review = self.post(body or "", by, state=state, commit_id=self.pulls[number]["head"]["sha"])
        del review["created_at"], review["updated_at"]
        known = {comment["id"]: comment for comment in self.review_comments[number]}
        for given in comments:
            place = known.get(given.get("in_reply_to_id"), given)
            where = {"path": place["path"], "line": place["line"], "diff_hunk": "@@ -1 +1 @@"}
            self.review_comments[number].append(
                self.post("", by, pull_request_review_id=review["id"], **where) | given
            )
        review["submitted_at"] = self.now()
        self.reviews[number].append(review)
        return review

    def attach(self, data):
        """The address of an uploaded image, which has no extension."""
        path = f"/user-attachments/assets/{self.new_id()}"
        self.downloads[path] = data
        return self.url + path

    def upload(self, event, folder):
        """As the action's last step does."""
        archive, identifier = io.BytesIO(), self.new_id()
        with zipfile.ZipFile(archive, "w") as files:
            for path in folder.glob("[!.]*"):
                files.write(path, path.name)
        self.downloads[f"/artifacts/{identifier}"] = archive.getvalue()
        about = {"id": identifier, "name": "greenpatch-AbCd1234", "size_in_bytes": archive.tell()}
        self.artifacts.setdefault(event.run_id, []).append(about | {"expired": False})

    # What people and workflows do. Each returns the event that GitHub would send.

    def event(self, name, by, **payload):
        whole = {**payload, "repository": self.repository, "sender": user(by)}
        return Event(name, json.loads(json.dumps(whole)))

    def label(self, number, name="greenpatch", by="alice"):
        issue = self.edit(self.issues[number], labels=[{"name": name}])
        return self.event("issues", by, action="labeled", issue=issue, label={"name": name})

    def assign(self, number, assignee, by="alice"):
        issue = self.edit(self.issues[number])
        return self.event("issues", by, action="assigned", issue=issue, assignee=user(assignee))

    def comment(self, number, body, by="alice", **more):
        self.comments[number].append(self.post(body, by, **more))
        return self.commented(number)

    def commented(self, number):
        """The event of the latest comment, whoever wrote it."""
        comment = self.comments[number][-1]
        by = comment["user"] and comment["user"]["login"]
        return self.event("issue_comment", by, action="created", issue=self.as_issue(number), comment=comment)

    def review(self, number, body=None, comments=(), state="COMMENTED", by="alice"):
        """A list: the review's event, then one for each inline comment."""
        review = self.add_review(number, body, by, state, comments)
        shared = {"by": by, "pull_request": self.pulls[number]}
        submitted = review | {"state": state.lower(), "body": body}
        return [self.event("pull_request_review", action="submitted", review=submitted, **shared)] + [
            self.event("pull_request_review_comment", action="created", comment=comment, **shared)
            for comment in self.review_comments[number]
            if comment["pull_request_review_id"] == review["id"]
        ]

    def finish_ci(self, number, conclusion="failure", log="FAILED", event="pull_request", **more):
        """A workflow ends at a pull request's head. `action_required` is one that awaits approval."""
        head, run_id, job_id = self.pulls[number]["head"], self.new_id(), self.new_id()
        ended = {"status": "completed", "conclusion": conclusion}
        run = ended | {"id": run_id, "name": "CI", "event": event, "updated_at": self.now()}
        run |= {"head_branch": head["ref"], "head_sha": head["sha"], "head_repository": head["repo"]}
        run |= {"workflow_id": 1, "actor": user(ACTIONS_BOT), **more}
        self.runs.append(run)
        self.jobs[run_id] = [ended | {"id": job_id, "name": "test"}]
        self.downloads[f"/logs/{job_id}"] = log.encode()
        return self.event("workflow_run", run["actor"]["login"], action="completed", workflow_run=run)

    def schedule(self):
        return Event("schedule", {"schedule": "0 4 * * 1"})

    def dispatch(self, by="alice", **inputs):
        return self.event("workflow_dispatch", by, inputs=inputs or None, ref="refs/heads/main")
