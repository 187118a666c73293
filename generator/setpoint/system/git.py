"""The one module that runs git."""

import os
import re
import subprocess
import tempfile
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from setpoint.errors import OutsideError, UsageError
from setpoint.system import log

# Hooks and monitors are programs that the repository, or an agent, may have planted.
_SETTINGS = ("core.hooksPath=" + os.devnull, "core.fsmonitor=false", "core.quotePath=false", "gc.auto=0")
# Set when Setpoint itself runs inside a hook; they would point every call at that one repository.
LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
# The same diff whatever the user has configured.
PLAIN_DIFF = ("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
_TIMEOUT_SECONDS = 600
_MOST_ARGUMENTS = 200
_UPGRADE = "install git 2.38 or later"


class GitError(OutsideError):
    pass


@dataclass(frozen=True)
class Repo:
    path: Path
    env: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def around(cls, folder: Path) -> "Repo":
        """The repository that holds the folder. It must have a commit."""
        cls(folder)._check_version()
        done = cls(folder).attempt("rev-parse", "--show-toplevel", "--verify", "--quiet", "HEAD^{commit}")
        if not done.stdout:
            said = done.stderr.decode(errors="replace").strip()
            if "not a git repository" not in said:
                raise UsageError(
                    f"git cannot work in {folder}: {said}", "run Setpoint in a checkout that git accepts"
                )
            raise UsageError(
                f"{folder} is not a git repository", "run Setpoint inside one, or name it with `-C DIR`"
            )
        if done.returncode:
            raise UsageError(
                "this repository has no commits yet", "commit your code first: `git add . && git commit`"
            )
        root, _commit = os.fsdecode(done.stdout).removesuffix("\n").rsplit("\n", 1)
        return cls(Path(root))

    def attempt(self, *args: str, input: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run git and leave the exit code to the caller."""
        env = {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}
        env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **self.env}
        argv = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *args]
        try:
            return subprocess.run(
                argv, cwd=self.path, env=env, input=input, capture_output=True, timeout=_TIMEOUT_SECONDS
            )
        except FileNotFoundError as error:
            raise GitError(f"cannot run git: {error}", _UPGRADE) from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git {args[0]} timed out", "check the network, then try again") from None

    def run(self, *args: str, input: bytes = b"") -> bytes:
        done = self.attempt(*args, input=input)
        if done.returncode:
            said = (done.stderr or done.stdout).decode(errors="replace").strip()
            raise GitError(f"git {args[0]} failed: {said}", "fix what git reports, then try again")
        return done.stdout

    def text(self, *args: str, input: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, input=input)).strip()

    def names(self, *args: str) -> list[str]:
        """The NUL-separated output of a command that was given `-z`."""
        return [name for name in os.fsdecode(self.run(*args)).split("\0") if name]

    def with_env(self, **variables: str) -> "Repo":
        return Repo(self.path, {**self.env, **variables})

    def signed_in(self, server_url: str, token: str) -> "Repo":
        """Sends the token to that server alone, and stores it nowhere."""
        key = f"http.{server_url.rstrip('/')}/.extraheader"
        header = "AUTHORIZATION: basic " + b64encode(f"x-access-token:{token}".encode()).decode()
        # The empty value drops a header that a checkout stored; GitHub refuses two.
        settings = {"KEY_0": key, "VALUE_0": "", "KEY_1": key, "VALUE_1": header, "COUNT": "2"}
        return self.with_env(**{f"GIT_CONFIG_{name}": value for name, value in settings.items()})

    def as_author(self, name: str, email: str) -> "Repo":
        return self.with_env(
            GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=email, GIT_COMMITTER_NAME=name, GIT_COMMITTER_EMAIL=email
        )

    @cached_property
    def git_dir(self) -> Path:
        """The directory that all work trees of the repository share."""
        return self.path / self.text("rev-parse", "--git-common-dir")

    def resolve(self, revision: str) -> str | None:
        done = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}")
        found = done.stdout.decode().strip()
        return found if found.isalnum() else None  # git also answers for `A..B` and `^A`

    def commit_of(self, revision: str) -> str:
        """Resolve a revision that the user typed."""
        if commit := self.resolve(revision):
            return commit
        raise UsageError(
            f'"{revision}" is not a commit here', "name a branch, tag or commit; fetch it first if need be"
        )

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", ancestor, descendant).returncode == 0

    def merge_base(self, commit: str, *others: str) -> str | None:
        return self.attempt("merge-base", commit, *others).stdout.decode().strip() or None

    def conflicts(self, one: str, other: str) -> bool:
        """Whether merging the two would conflict. A git older than 2.38 cannot tell, and says no."""
        return self.attempt("merge-tree", "--write-tree", one, other).returncode == 1

    def branches(self, under: str = "refs/heads/") -> list[str]:
        return [
            ref.removeprefix(under) for ref in self.text("for-each-ref", "--format=%(refname)", under).split()
        ]

    def current_branch(self) -> str:
        """Empty when HEAD is detached."""
        return self.text("branch", "--show-current")

    def default_branch(self) -> str:
        """As the remote named it when it was cloned; failing that a usual name, or the current branch."""
        if named := self.attempt("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").stdout:
            return os.fsdecode(named).strip().removeprefix("refs/remotes/origin/")
        names = {*self.branches(), *self.branches("refs/remotes/origin/")}
        current = self.current_branch()
        usual = [name for name in ("main", "master", "trunk") if name in names]
        return current if current in usual or not usual else usual[0]

    def user_name(self) -> str:
        return self.attempt("config", "user.name").stdout.decode(errors="replace").strip() or "a maintainer"

    def files(self) -> list[str]:
        """Tracked files and new ones that git does not ignore. Some may be links, submodules or deleted."""
        return sorted(
            dict.fromkeys(self.names("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        )

    def tracked_files(self) -> list[str]:
        return list(dict.fromkeys(self.names("ls-files", "-z", "--cached")))  # one in conflict comes thrice

    def submodules(self) -> dict[str, str]:
        """The commit that the index has for each."""
        entries = (entry.split("\t", 1) for entry in self.names("ls-files", "-z", "--stage"))
        return {name: details.split()[1] for details, name in entries if details.startswith("160000")}

    def new_files(self) -> list[str]:
        return self.names("ls-files", "-z", "--others", "--exclude-standard")

    def read(self, revision: str, path: str) -> bytes | None:
        done = self.attempt("cat-file", "blob", f"{revision}:{path}")
        return None if done.returncode else done.stdout

    def changed(self, old: str, new: str) -> list[str]:
        """Every path that differs between two commits or trees; both names of a renamed file."""
        return (
            [] if old == new else self.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)
        )

    def blobs(self, old: str, new: str) -> dict[str, str]:
        """For each path that differs, what `new` has there: all zeros for nothing."""
        return {path: fields[3] for path, fields in self._differences(old, new)}

    def patch(self, old: str, new: str) -> bytes:
        """Everything that `applied` needs to turn one commit or tree into another."""
        return self.run(
            "diff-tree", "-r", "-p", "--binary", "--full-index", "--no-renames", *PLAIN_DIFF, old, new
        )

    def diff(self, old: str, new: str) -> str:
        """The difference, for reading."""
        return self.run("diff-tree", "-r", "-p", "--find-renames", *PLAIN_DIFF, old, new).decode(
            errors="replace"
        )

    def tree_of(self, revision: str) -> str:
        return self.text("rev-parse", revision + "^{tree}")

    def snapshot(self) -> str:
        """The work tree, new files included, as a tree object. Leaves the index alone."""
        index = self.path / self.text("rev-parse", "--git-path", "index")
        with self._own_index() as repo:
            if index.is_file():  # its timestamps spare git from reading every file
                copy = Path(repo.env["GIT_INDEX_FILE"])
                copy.write_bytes(index.read_bytes())
                os.utime(copy, ns=(0, index.stat().st_mtime_ns))
            repo.run("add", "--all")
            return repo.text("write-tree")

    def applied(self, base: str, patch: bytes) -> str:
        """The tree that results from a patch. Touches neither the work tree nor the index."""
        with self._own_index(base) as repo:
            if patch:
                repo.run("apply", "--cached", "--whitespace=nowarn", input=patch)
            return repo.text("write-tree")

    def with_files(self, base: str | None, files: Mapping[str, bytes]) -> str:
        """The tree of `base`, or an empty one, with these plain files written into it."""
        with self._own_index(base) as repo:
            for path, content in files.items():
                blob = repo.text("hash-object", "-w", "--stdin", input=content)
                repo.run("update-index", "--add", "--cacheinfo", "100644", blob, path)
            return repo.text("write-tree")

    def restored(self, tree: str, base: str, paths: Collection[str]) -> str:
        """The tree, with these paths as they are in `base`."""
        lines = (f"{f[0]} {f[2]}\t{path}\0" for path, f in self._differences(base, tree) if path in paths)
        with self._own_index(tree) as repo:
            repo.run("update-index", "-z", "--index-info", input=os.fsencode("".join(lines)))
            return repo.text("write-tree")

    def unedited(self, base: str, head: str) -> set[str]:
        """Paths that differ only as they would after a checkout and `git add`, such as in their line ends."""
        paths = [path for path, f in self._differences(base, head) if f[0] == f[1] and f[0].startswith("100")]
        if not paths:
            return set()
        with self._own_index(base) as repo, tempfile.TemporaryDirectory(prefix="setpoint-") as folder:
            self.export(base, paths, Path(folder))
            elsewhere = Repo(Path(folder), repo.env).with_env(GIT_DIR=str(self.git_dir), GIT_WORK_TREE=folder)
            elsewhere.run("update-index", "-z", "--stdin", input=os.fsencode("\0".join([*paths, ""])))
            return set(paths).difference(self.changed(repo.text("write-tree"), head))

    def export(self, revision: str, paths: Iterable[str], folder: Path) -> None:
        """Write some files of a commit or tree into a folder."""
        if not (wanted := {os.fsencode(path) for path in paths}):
            return
        # An index of just these files: reading a large tree into one takes many times as long.
        narrowed = map(os.fsdecode, wanted) if len(wanted) <= _MOST_ARGUMENTS else ()
        entries = self.run("--literal-pathspecs", "ls-tree", "-r", "-z", revision, "--", *narrowed).split(
            b"\0"
        )
        listed = b"".join(entry + b"\0" for entry in entries if entry.partition(b"\t")[2] in wanted)
        with self._own_index() as repo:
            repo.run("update-index", "-z", "--index-info", input=listed)
            repo.run("checkout-index", "--force", "--all", f"--prefix={folder}/")

    def commit(self, tree: str, parent: str | None, message: str) -> str:
        """A commit that no branch points to yet."""
        known = self.attempt("var", "GIT_COMMITTER_IDENT").returncode == 0
        repo = self if known else self.as_author("Setpoint", "setpoint@localhost")
        parents = ("-p", parent) if parent else ()
        text = message.replace("\0", "").encode(errors="replace")
        return repo.text("commit-tree", "--no-gpg-sign", *parents, tree, input=text)

    def _check_version(self) -> None:
        found = re.search(r"(\d+)\.(\d+)[.\d]*", self.text("--version"))
        if not found or (version := (int(found[1]), int(found[2]))) >= (2, 38):
            return
        if version < (2, 31):  # it would ignore the settings that carry the token
            raise GitError(f"git {found[0]} is too old for Setpoint", _UPGRADE)
        log.warn(f"git {found[0]} is too old to tell whether a pull request conflicts; {_UPGRADE}")

    def _differences(self, old: str, new: str) -> Iterator[tuple[str, list[str]]]:
        """Each path, with its old mode, new mode, old blob and new blob."""
        raw = self.names("diff-tree", "-r", "-z", "--no-renames", old, new)
        return ((path, fields[1:].split()) for fields, path in zip(raw[::2], raw[1::2], strict=True))

    @contextmanager
    def _own_index(self, start: str | None = None) -> Iterator["Repo"]:
        with tempfile.TemporaryDirectory(prefix="setpoint-index-") as folder:
            repo = self.with_env(GIT_INDEX_FILE=f"{folder}/index")
            if start:
                repo.run("read-tree", start)
            yield repo
