"""Regenerates `descriptions/` from GitHub's npm packages: `python -m tests.support.github.extract`."""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

import graphql

OPENAPI = "@octokit/openapi@24.0.0"
GRAPHQL = "@octokit/graphql-schema@16.0.0"
FOLDER = Path(__file__).with_name("descriptions")
OPERATIONS = {
    "actions/download-artifact",
    "actions/download-job-logs-for-workflow-run",
    "actions/list-jobs-for-workflow-run",
    "actions/list-workflow-run-artifacts",
    "actions/list-workflow-runs-for-repo",
    "apps/create-installation-access-token",
    "apps/get-repo-installation",
    "apps/revoke-installation-access-token",
    "git/create-commit",
    "git/create-ref",
    "git/delete-ref",
    "git/update-ref",
    "issues/create-comment",
    "issues/get",
    "issues/list-comments",
    "issues/update-comment",
    "pulls/create",
    "pulls/create-reply-for-review-comment",
    "pulls/create-review",
    "pulls/get",
    "pulls/list",
    "pulls/list-review-comments",
    "pulls/list-reviews",
    "pulls/update",
    "repos/get",
    "repos/get-branch-rules",
    "repos/get-collaborator-permission-level",
    "repos/get-repo-ruleset",
    "repos/list-collaborators",
    "users/get-authenticated",
}
FIELDS = {
    "Query": "viewer repository",
    "Mutation": "convertPullRequestToDraft markPullRequestReadyForReview",
    "User": "login",
    "Repository": "pullRequest",
    "PullRequest": "reviewThreads",
    "PullRequestReviewThreadConnection": "nodes pageInfo",
    "PullRequestReviewThread": "isResolved comments",
    "PullRequestReviewCommentConnection": "nodes",
    "PullRequestReviewComment": "id",
    "PageInfo": "hasNextPage endCursor",
    "ConvertPullRequestToDraftInput": "pullRequestId",
    "ConvertPullRequestToDraftPayload": "clientMutationId",
    "MarkPullRequestReadyForReviewInput": "pullRequestId",
    "MarkPullRequestReadyForReviewPayload": "clientMutationId",
}
KEYWORDS = {"type", "enum", "required", "minimum", "maximum", "maxLength", "minItems", "maxItems"}


def unpack(package, *names):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            return [archive.extractfile(f"package/{name}").read().decode() for name in names]


class OpenApi:
    """Keeps the operations in use as JSON Schema, without prose and examples."""

    def __init__(self, document):
        self.document = document
        self.schemas = {}

    def follow(self, node):
        if "$ref" not in node:
            return node
        *_, kind, name = node["$ref"].split("/")
        return self.document["components"][kind][name]

    def schema(self, node):
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            if name not in self.schemas:
                self.schemas[name] = {}  # some schemas refer to themselves
                self.schemas[name] = self.schema(self.follow(node))
            return {"$ref": f"#/$defs/{name}"}
        kept = {key: value for key, value in node.items() if key in KEYWORDS}
        if "properties" in node:
            kept["properties"] = {name: self.schema(value) for name, value in node["properties"].items()}
        if "items" in node:
            kept["items"] = self.schema(node["items"])
        for key in sorted({"allOf", "anyOf", "oneOf"} & node.keys()):
            # GitHub's `oneOf` choices overlap, and rely on a discriminator that JSON Schema lacks.
            kept[key.replace("one", "any")] = [self.schema(part) for part in node[key]]
        return {"anyOf": [{"type": "null"}, kept]} if node.get("nullable") else kept

    def body(self, node):
        content = self.follow(node).get("content", {}).get("application/json")
        return content and self.schema(content["schema"])

    def extract(self):
        operations = {}
        for path, methods in self.document["paths"].items():
            for method, operation in methods.items():
                if operation.get("operationId") not in OPERATIONS:
                    continue
                parameters = map(self.follow, operation.get("parameters", []))
                status = min(operation["responses"])
                operations[operation["operationId"]] = {
                    "method": method.upper(),
                    "path": path,
                    "query": {p["name"]: self.schema(p["schema"]) for p in parameters if p["in"] == "query"},
                    "request": self.body(operation.get("requestBody", {})),
                    "status": int(status),
                    "reply": self.body(operation["responses"][status]),
                }
        return {"operations": operations, "$defs": self.schemas}


def graphql_extract(text):
    schema = graphql.build_schema(text, assume_valid=True)
    for name, wanted in FIELDS.items():
        kind = schema.type_map[name]
        yield f"{'input' if graphql.is_input_object_type(kind) else 'type'} {name} {{\n"
        for key in wanted.split():
            field = kind.fields[key]
            arguments = ", ".join(f"{n}: {a.type}" for n, a in getattr(field, "args", {}).items())
            yield f"  {key}{arguments and f'({arguments})'}: {field.type}\n"
        yield "}\n"


def lines(table):
    return ",\n".join(f"{json.dumps(k)}:{json.dumps(v, separators=(',', ':'))}" for k, v in table.items())


if __name__ == "__main__":
    rest, rest_licence = unpack(OPENAPI, "generated/api.github.com.json", "LICENSE")
    schema, schema_licence = unpack(GRAPHQL, "schema.graphql", "LICENSE.md")
    parts = ",\n".join(f'"{k}":{{\n{lines(v)}\n}}' for k, v in OpenApi(json.loads(rest)).extract().items())
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "rest.json").write_text(f"{{{parts}}}\n")
    (FOLDER / "schema.graphql").write_text("".join(graphql_extract(schema)))
    (FOLDER / "LICENSE").write_text(
        f"rest.json is an extract of {OPENAPI}:\n\n{rest_licence}\n\n"
        f"schema.graphql is an extract of {GRAPHQL}:\n\n{schema_licence}"
    )
