"""Routes that make git objects. As on GitHub, a bot's commit is signed unless it names an author."""

import base64
import tempfile
import time

from tests.rig.github.records import next_id
from tests.rig.github.rest import Refusal, route

WRITE = "contents:write"


def _blob(site, data):
    return site.storage.git("hash-object", "-w", "--stdin", stdin=data)


@route("POST", "/git/blobs", WRITE, status=201)
def create_blob(call):
    content = call.body["content"]
    return {
        "sha": _blob(
            call.site,
            base64.b64decode(content) if call.body.get("encoding") == "base64" else content.encode(),
        )
    }


@route("POST", "/git/trees", WRITE, status=201)
def create_tree(call):
    site, lines = call.site, []
    for entry in call.body["tree"]:
        sha = _blob(site, entry["content"].encode()) if "content" in entry else entry["sha"]
        lines.append(f"{entry['mode'] if sha else 0} {sha or '0' * 40}\t{entry['path']}\0")
    with tempfile.TemporaryDirectory() as folder:
        env = {"GIT_INDEX_FILE": f"{folder}/index"}
        if site.storage.git("read-tree", call.body["base_tree"], env=env, check=False) is None:
            raise Refusal(422, "base_tree is not a valid tree oid")
        site.storage.git("update-index", "-z", "--index-info", stdin="".join(lines).encode(), env=env)
        return {"sha": site.storage.git("write-tree", env=env)}


@route("POST", "/git/commits", WRITE, status=201)
def create_commit(call):
    site, body, user = call.site, call.body, call.site.user(call.token.login)
    if not all(map(site.storage.resolve, body["parents"])):
        raise Refusal(422, "Parent SHA does not exist or is not a commit object")
    is_signed = user.bot and not body.keys() & {"author", "committer", "signature"}
    who = f"{user.login} <{user.id}+{user.login}@users.noreply.github.com> {int(time.time())} +0000"
    lines = [f"tree {body['tree']}", *(f"parent {each}" for each in body["parents"])]
    lines += [f"author {who}", f"committer {who}", *[f"gpgsig made-up-{next_id()}"] * is_signed]
    text = "\n".join([*lines, "", body["message"]])
    return {
        "sha": site.storage.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=text.encode()),
        "verification": {"verified": is_signed, "reason": "valid" if is_signed else "unsigned"},
    }
