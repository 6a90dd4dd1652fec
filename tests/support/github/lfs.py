"""Git LFS: the batch API, and the storage at its signed addresses."""

import hashlib

from tests.support.github.wire import Response, as_json


def pointer(content):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{_id(content)}\nsize {len(content)}\n"


def store(github, content):
    """Returns its pointer."""
    github.lfs_objects[_id(content)] = content
    return pointer(content)


def _id(content):
    return hashlib.sha256(content).hexdigest()


def batch(github, request):
    assert request.path.endswith("/objects/batch"), "no such operation"
    operation = request.body["operation"]

    def answer(oid):
        if (oid in github.lfs_objects) == (operation == "download"):
            return {"authenticated": True, "actions": {operation: {"href": f"{github.url}/lfs/{oid}"}}}
        return {"error": {"code": 404, "message": "Object does not exist"}} if operation == "download" else {}

    objects = [each | answer(each["oid"]) for each in request.body["objects"]]
    return as_json(200, {"objects": objects}, {"Content-Type": "application/vnd.git-lfs+json"})


def transfer(github, request):
    assert "Authorization" not in request.headers, "a signed address needs no token"
    oid = request.path.rpartition("/")[2]
    if request.method == "GET":
        return Response(200, github.lfs_objects[oid])
    assert oid in store(github, request.data)
    return Response(200)
