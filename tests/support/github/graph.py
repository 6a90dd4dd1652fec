"""The GraphQL endpoint, run against an extract of GitHub's schema."""

import functools

import graphql

from tests.support.github.description import FOLDER


@functools.cache
def schema():
    return graphql.build_schema((FOLDER / "schema.graphql").read_text())


def answer(github, login, body):
    def threads(number, _, first, after=None):
        roots = [comment for comment in github.review_comments[number] if "in_reply_to_id" not in comment]
        start = int(after or 0)
        return {
            "nodes": [
                {
                    "isResolved": root["id"] in github.resolved,
                    "comments": {"nodes": [{"id": root["node_id"]}]},
                }
                for root in roots[start : start + first]
            ],
            "pageInfo": {"hasNextPage": start + first < len(roots), "endCursor": str(start + first)},
        }

    def set_draft(draft, _, input):
        (pull,) = (pull for pull in github.pulls.values() if pull["node_id"] == input["pullRequestId"])
        if draft and not github.allows_drafts:
            raise graphql.GraphQLError("Draft pull requests are not supported in this repository.")
        github.edit(pull, draft=draft)
        return {}

    assert not graphql.validate(schema(), graphql.parse(body["query"])), body["query"]
    if not github.allows_graphql:
        return {"errors": [{"type": "FORBIDDEN", "message": "Resource not accessible by integration"}]}
    root = {
        "viewer": {"login": login},
        "repository": {
            "pullRequest": lambda _, number: {"reviewThreads": functools.partial(threads, number)}
        },
        "convertPullRequestToDraft": functools.partial(set_draft, True),
        "markPullRequestReadyForReview": functools.partial(set_draft, False),
    }
    return graphql.graphql_sync(
        schema(), body["query"], root, variable_values=body.get("variables")
    ).formatted
