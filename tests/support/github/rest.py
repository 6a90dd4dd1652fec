"""The REST operations. A method is named after its operation's id."""

import re

import markdown_it

from tests.support.github.state import ACTIONS_BOT, OWNER, user

APP_BOT = "patcher[bot]"
MAX_BODY, MAX_TITLE = 65_536, 256


class Refusal(Exception):
    def __init__(self, status, message, detail=None):
        self.status = status
        self.body = {"message": message} | ({"errors": [{"message": detail}]} if detail else {})


def require(condition, detail):
    if not condition:
        raise Refusal(422, "Validation Failed", detail)


def found(table, key):
    if key not in table:
        raise Refusal(404, "Not Found")
    return table[key]


class Rest:
    def __init__(self, github, login, request):
        self.github, self.login = github, login
        self.query, self.body = request.query, request.body or {}
        self.token = request.secret
        self.wants_html = "full" in request.headers.get("Accept", "")
        require(len(self.body.get("body") or "") <= MAX_BODY, "Body is too long")
        require(len(self.body.get("title") or "") <= MAX_TITLE, "title is too long")

    def rendered(self, record):
        if not self.wants_html:
            return record
        html = markdown_it.MarkdownIt().render(record["body"] or "")
        return record | {"body_html": re.sub(r'(/user-attachments/assets/\d+)"', r'\1?jwt=signed"', html)}

    def users_get_authenticated(self):
        if self.login.endswith("[bot]"):
            raise Refusal(403, "Resource not accessible by integration")
        return user(self.login)

    def apps_get_repo_installation(self):
        return {
            "id": 7,
            "app_slug": APP_BOT.removesuffix("[bot]"),
            "permissions": self.github.app_permissions,
        }

    def apps_create_installation_access_token(self, installation_id):
        granted = self.github.app_permissions
        asked = self.body.get("permissions") or granted
        if any(granted.get(name) not in (level, "write") for name, level in asked.items()):
            raise Refusal(422, "The permissions requested are not granted to this installation.")
        token = f"ghs_7_minted.{self.github.new_id()}.dummydummydummydummydummydummy"
        self.github.tokens[token] = APP_BOT
        self.github.minted[token] = asked
        return {"token": token, "expires_at": "2100-01-01T00:00:00Z", "permissions": asked}

    def apps_revoke_installation_access_token(self):
        del self.github.tokens[self.token]

    def repos_get(self):
        return self.github.repository | {"permissions": {"admin": False, "pull": True, "push": True}}

    def repos_get_collaborator_permission_level(self, username):
        permission = found(self.github.permissions, username)
        return {"permission": permission, "role_name": permission}

    def repos_list_collaborators(self):
        return [
            user(login) | {"permissions": {"pull": True, "push": level != "read", "admin": level == "admin"}}
            for login, level in self.github.permissions.items()
        ]

    def repos_get_branch_rules(self, branch):
        return [
            ({"type": rule} if isinstance(rule, str) else {"type": rule[0], "parameters": rule[1]})
            | {"ruleset_id": 1}
            for rule in self.github.rules
        ]

    def repos_get_repo_ruleset(self, ruleset_id):
        may = "always" if self.login in self.github.bypassers else "never"
        return {"id": ruleset_id, "enforcement": "active", "current_user_can_bypass": may}

    def issues_get(self, issue_number):
        found(self.github.comments, issue_number)
        return self.rendered(self.github.as_issue(issue_number))

    def issues_list_comments(self, issue_number):
        return [self.rendered(comment) for comment in found(self.github.comments, issue_number)]

    def issues_create_comment(self, issue_number):
        if self.github.as_issue(issue_number).get("locked") and self.login not in self.github.permissions:
            raise Refusal(403, "Unable to create comment because issue is locked.")
        comment = self.github.post(self.body["body"], self.login)
        found(self.github.comments, issue_number).append(comment)
        return comment

    def issues_update_comment(self, comment_id):
        every = {comment["id"]: comment for thread in self.github.comments.values() for comment in thread}
        return self.github.edit(found(every, comment_id), **self.body)

    def pulls_list(self):
        pulls = [
            p for p in self.github.pulls.values() if self.query.get("state", "open") in ("all", p["state"])
        ]
        if head := self.query.get("head"):
            pulls = [
                p
                for p in pulls
                if f"{p['head']['repo']['full_name'].split('/')[0]}:{p['head']['ref']}" == head
            ]
        return pulls[::-1]

    def pulls_get(self, pull_number):
        return found(self.github.pulls, pull_number)

    def pulls_create(self):
        github, head, base = self.github, self.body["head"], self.body["base"]
        if self.login == ACTIONS_BOT and not github.allows_pull_requests:
            raise Refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
        draft, branches = self.body.get("draft", False), github.refs()
        require(
            github.allows_drafts or not draft, "Draft pull requests are not supported in this repository."
        )
        require(head in branches and base in branches, "head or base is invalid")
        require(github.git("rev-list", f"{branches[base]}..{branches[head]}"), "No commits between them")
        self.query = {"head": f"{OWNER}:{head}"}
        rivals = [pull for pull in self.pulls_list() if pull["base"]["ref"] == base]
        require(not rivals, f"A pull request already exists for {OWNER}:{head}.")
        text = self.body["title"], self.body.get("body")
        return github.pulls[github.add_pull(*text, self.login, head, branches[head], base, draft)]

    def pulls_update(self, pull_number):
        return self.github.edit(found(self.github.pulls, pull_number), **self.body)

    def pulls_list_reviews(self, pull_number):
        return found(self.github.reviews, pull_number)

    def pulls_list_review_comments(self, pull_number):
        return found(self.github.review_comments, pull_number)

    def pulls_create_reply_for_review_comment(self, pull_number, comment_id):
        comments = found(self.github.review_comments, pull_number)
        found({c["id"]: c for c in comments if "in_reply_to_id" not in c}, comment_id)
        reply = {"body": self.body["body"], "in_reply_to_id": comment_id}
        self.github.add_review(pull_number, "", self.login, "COMMENTED", [reply])
        return comments[-1]

    def pulls_create_review(self, pull_number):
        pull, comments = found(self.github.pulls, pull_number), self.body.get("comments", [])
        for comment in comments:
            span = f"{pull['base']['sha']}...{self.body['commit_id']}"
            diff = self.github.git("diff", span, "--", comment["path"])
            hunks = [(int(a), int(n or 1)) for a, n in re.findall(r"(?m)^@@ \S+ \+(\d+),?(\d*)", diff)]
            first, last = comment.get("start_line", comment["line"]), comment["line"]
            require(any(a <= first <= last < a + n for a, n in hunks), "Line must be part of the diff")
            require("start_line" not in comment or first < last, "start_line must precede line")
        return self.github.add_review(pull_number, self.body.get("body"), self.login, "COMMENTED", comments)

    def git_create_commit(self):
        parents = [word for parent in self.body["parents"] for word in ("-p", parent)]
        sha = self.github.git("commit-tree", self.body["tree"], *parents, "-m", self.body["message"])
        signs = self.login.endswith("[bot]") and not {"author", "committer"} & self.body.keys()
        if signs:
            self.github.signed.add(sha)
        verification = {"verified": signs, "reason": "valid" if signs else "unsigned"}
        return {"sha": sha, "tree": {"sha": self.body["tree"]}, "verification": verification}

    def git_create_ref(self):
        if self.github.git("for-each-ref", self.body["ref"]):
            raise Refusal(422, "Reference already exists")
        return self.move(self.body["ref"])

    def git_update_ref(self, ref):
        if not self.body.get("force") and self.github.git("rev-list", f"{self.body['sha']}..refs/{ref}"):
            raise Refusal(422, "Update is not a fast forward")
        return self.move(f"refs/{ref}")

    def git_delete_ref(self, ref):
        if not self.github.git("for-each-ref", f"refs/{ref}"):
            raise Refusal(422, "Reference does not exist")
        self.github.git("update-ref", "-d", f"refs/{ref}")

    def move(self, ref):
        self.github.git("update-ref", ref, self.body["sha"])
        self.github.follow_branches()
        return {"ref": ref, "object": {"sha": self.body["sha"], "type": "commit"}}

    def actions_list_workflow_runs_for_repo(self):
        runs = [run for run in self.github.runs if self.query.get("head_sha") in (None, run["head_sha"])]
        return {"total_count": len(runs), "workflow_runs": runs[::-1]}

    def actions_list_jobs_for_workflow_run(self, run_id):
        jobs = found(self.github.jobs, run_id)
        return {"total_count": len(jobs), "jobs": jobs}

    def actions_list_workflow_run_artifacts(self, run_id):
        artifacts = self.github.artifacts.get(run_id, [])
        return {"total_count": len(artifacts), "artifacts": artifacts}

    def actions_download_artifact(self, artifact_id, archive_format):
        return f"{self.github.url}/artifacts/{artifact_id}?jwt=signed"

    def actions_download_job_logs_for_workflow_run(self, job_id):
        return f"{self.github.url}/logs/{job_id}?jwt=signed"
