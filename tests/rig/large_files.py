"""Git LFS downloads on the fake GitHub, for the tokens that may read its repository."""

import json
import re

from tests.rig.github import server


def serve_large_files(github, project, monkeypatch):
    """The objects are those in the project's own store."""
    answer_git, root = server._answer_git, f"/{github.repository}.git/info/lfs/objects"

    def answer(site, request, headers, body):
        if not (found := re.fullmatch(rf"{root}/(\w+)", request.path)):
            return answer_git(site, request, headers, body)
        if request.token not in site.tokens:
            return 401, {}, b""
        if (name := found[1]) != "batch":
            return 200, {}, (project.path / ".git/lfs/objects" / name[:2] / name[2:4] / name).read_bytes()
        objects = [
            each | {"actions": {"download": {"href": f"{github.url}{root}/{each['oid']}"}}}
            for each in json.loads(body)["objects"]
        ]
        return (
            200,
            {"Content-Type": "application/vnd.git-lfs+json"},
            json.dumps({"objects": objects}).encode(),
        )

    monkeypatch.setattr(server, "_answer_git", answer)
