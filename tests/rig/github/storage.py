"""The bare repository behind the fake. All of it is real git."""

import os
import subprocess
import time

from tests.rig import tools

# Refuses what GitHub refuses. The server says through the environment what this pusher may not do.
PRE_RECEIVE = """#!/bin/sh
while read -r old new ref; do
  case " $RULED_OUT " in *" $ref "*)
    echo "error: GH013: Repository rule violations found for $ref."; exit 1
  esac
  case $ref in refs/pull/*) echo "deny updating a hidden ref"; exit 1 ;; esac
  case $new in *[!0]*) ;; *) continue ;; esac
  case " $NO_FORCE " in *" $ref "*)
    case $old in *[!0]*) git merge-base --is-ancestor "$old" "$new" || {
      echo "error: GH013: Cannot force-push to this branch."; exit 1; }
    esac
  esac
  case " $SIGNED_ONLY " in *" $ref "*)
    for commit in $(git rev-list "$new" --not --all); do
      git cat-file commit "$commit" | grep -q '^gpgsig ' || {
        echo "error: GH013: Commits must have verified signatures."; exit 1; }
    done
  esac
  [ -n "$MAY_PUSH_WORKFLOWS" ] && continue
  file=$(git log --format= --name-only "$new" --not --all -- .github/workflows | head -n 1)
  if [ -n "$file" ]; then
    echo "refusing to allow a GitHub App to create or update workflow \\`$file\\`" \\
      "without \\`workflows\\` permission"
    exit 1
  fi
done
"""
ENV = {"PATH": tools.PATH, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments, stdin=b"", env=None, check=True):
    """Git's standard output as bytes; with `check=False`, None if it failed."""
    command = ["git", "-C", folder, *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, env=ENV | (env or {}))
    assert not (check and done.returncode), f"{command} failed: {done.stderr.decode()}"
    return None if done.returncode else done.stdout


def _data(content):
    raw = content.encode() if isinstance(content, str) else content
    return b"data %d\n%s\n" % (len(raw), raw)


class Storage:
    def __init__(self, path):
        self.path = path
        (path / "hooks").mkdir(parents=True)
        git(path, "init", "--bare", "--template=", "--initial-branch=main")
        with (path / "config").open("a") as config:
            config.write("[uploadpack]\nallowAnySHA1InWant\nallowFilter\n[receive]\nautoGc = false\n")
        (path / "hooks/pre-receive").write_text(PRE_RECEIVE)
        (path / "hooks/pre-receive").chmod(0o755)

    def git(self, *arguments, **options):
        output = git(self.path, *arguments, **options)
        return None if output is None else output.decode(errors="replace").rstrip("\n")

    def refs(self):
        return dict(
            line.split()
            for line in self.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        )

    def resolve(self, ref):
        return self.git("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}", check=False)

    def is_ancestor(self, older, newer):
        return self.git("merge-base", "--is-ancestor", older, newer, check=False) is not None

    def read(self, ref, path):
        return git(self.path, "cat-file", "blob", f"{ref}:{path}", check=False)

    def commit(self, ref, parent, files, author, message):
        who = f"{author} <{author}@example.com> {int(time.time())} +0000"
        script = f"commit {ref}\nmark :1\ncommitter {who}\n".encode() + _data(message)
        script += f"from {parent}\n".encode() if parent else b""
        for path, content in files.items():
            if content is None:
                script += f"D {path}\n".encode()
            else:
                script += f"M 100644 inline {path}\n".encode() + _data(content)
        return self.git("fast-import", "--quiet", stdin=script + b"get-mark :1\n")

    def merge(self, base, head, author, message, *, squash=False):
        """A commit that merges `head` into `base`, on no ref; None if they conflict."""
        tree = self.git("merge-tree", "--write-tree", base, head, check=False)
        identity = ["-c", f"user.name={author}", "-c", f"user.email={author}@example.com"]
        parents = ["-p", base] if squash else ["-p", base, "-p", head]
        return tree and self.git(*identity, "commit-tree", tree, *parents, "-m", message)

    def changes(self, base, head):
        """The files that `head` changes since it left `base`, in GitHub's terms."""
        statuses = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}
        span = f"{base}...{head}"
        fields = iter(self.git("diff", "--raw", "--no-abbrev", "-z", span).split("\0")[:-1])
        for header in fields:
            *_, sha, letter = header.split()
            paths = [next(fields) for _ in range(2 if letter[0] == "R" else 1)]
            diff = self.git("--literal-pathspecs", "diff", span, "--", *paths)
            _, found, hunks = diff.partition("\n@@")
            added, deleted = hunks.count("\n+"), hunks.count("\n-")
            yield {
                "sha": sha,
                "filename": paths[-1],
                "status": statuses[letter[0]],
                "additions": added,
                "deletions": deleted,
                "changes": added + deleted,
                **({"patch": "@@" + hunks} if found else {}),
                **({"previous_filename": paths[0]} if letter[0] == "R" else {}),
            }

    def answer_http(self, cgi, body):
        """Hand a request to `git http-backend`; returns its status, headers and body."""
        env = {"GIT_PROJECT_ROOT": str(self.path), "GIT_HTTP_EXPORT_ALL": "1", **cgi}
        output = git(self.path, "http-backend", stdin=body, env=env, check=False)
        if output is None:
            return 500, {}, b""
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200").split()[0]), headers, content
