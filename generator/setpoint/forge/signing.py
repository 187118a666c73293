"""Make a commit again through GitHub's API, which signs it for GITHUB_TOKEN and for an App."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress

from setpoint.forge.connection import Connection
from setpoint.forge.values import ForgeError

UNSIGNABLE = (
    "`flow.sign` is on, and GitHub signs no commit for a personal token",
    "publish with GITHUB_TOKEN or an App's token, or switch `flow.sign` off",
)
_MOST_INLINE_BYTES = 100_000


def signed_copy(forge: Connection, tree: str, parents: Sequence[str], message: str) -> str:
    """A commit with this local tree, fetched and on no branch yet. GitHub must have the parents."""
    repo = forge.remote.repo
    # From the last parent, so that a merge uploads the branch's few files, and not the base's many.
    start = repo.tree_of(parents[-1])
    if tree != start:
        entries = list(_entries(forge, start, tree))
        if (
            forge.request("upload the change", "POST", "git/trees", base_tree=start, tree=entries)["sha"]
            != tree
        ):
            raise ForgeError("GitHub built another tree than the verified one", "switch `flow.sign` off")
    # With an author or a committer, GitHub would not sign it.
    made = forge.request(
        "make the commit", "POST", "git/commits", message=message, tree=tree, parents=parents
    )
    if not made["verification"]["verified"]:
        raise ForgeError(f"GitHub did not sign the commit ({made['verification']['reason']})", UNSIGNABLE[1])
    forge.remote.recover(made["sha"])
    return str(made["sha"])


def _entries(forge: Connection, old: str, new: str) -> Iterator[dict[str, str | None]]:
    raw = forge.remote.repo.names("diff-tree", "-r", "-z", "--no-renames", old, new)
    for fields, path in zip(raw[::2], raw[1::2], strict=True):
        old_mode, mode, _, blob, change = fields[1:].split()
        entry = {"path": path, "mode": old_mode if change == "D" else mode}
        if change == "D" or mode == "160000":
            kind = "commit" if entry["mode"] == "160000" else "blob"
            yield {**entry, "type": kind, "sha": None if change == "D" else blob}
        else:
            yield {
                **entry,
                "type": "blob",
                **_content(forge, forge.remote.repo.run("cat-file", "blob", blob)),
            }


def _content(forge: Connection, data: bytes) -> dict[str, str]:
    """Text goes with the tree, since each upload of its own counts against the rate limit."""
    with suppress(UnicodeDecodeError):
        if 0 < len(data) < _MOST_INLINE_BYTES and b"\0" not in data:
            return {"content": data.decode()}
    content = b64encode(data).decode()
    return {
        "sha": forge.request("upload a file", "POST", "git/blobs", content=content, encoding="base64")["sha"]
    }
