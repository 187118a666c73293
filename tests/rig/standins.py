"""Stand-ins for the hosted actions that workflows use, and for installing an agent with npm.

Steps run it as a script (see runner.py): `standins.py OWNER/ACTION`, or `standins.py npm ARGUMENT...`.
"""

import base64
import glob
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ENV = os.environ
ACTIONS = {}
AWS_SESSION = {
    "AWS_ACCESS_KEY_ID": "made-up-aws-key-id",
    "AWS_SECRET_ACCESS_KEY": "made-up-aws-secret",
    "AWS_SESSION_TOKEN": "made-up-aws-session",
}


def action(name, inputs, outputs=""):
    """`inputs` are all that the real action declares; a stand-in ignores those that make no odds offline."""

    def register(function):
        ACTIONS[name] = (function, inputs.split(), outputs.split())
        return function

    return register


def output(name, value):
    with Path(ENV["GITHUB_OUTPUT"]).open("a") as file:
        file.write(f"{name}={value}\n")


def put_on_path(program):
    link = Path(ENV["RIG_BIN"], program.name)
    link.unlink(missing_ok=True)
    link.symlink_to(program)


@action(
    "actions/checkout",
    """repository ref token ssh-key ssh-known-hosts ssh-strict ssh-user persist-credentials path clean filter
    sparse-checkout sparse-checkout-cone-mode fetch-depth fetch-tags show-progress lfs submodules
    set-safe-directory github-server-url allow-unsafe-pr-checkout""",
)
def checkout(inputs):
    folder, server = Path(inputs.get("path", ".")), ENV["GITHUB_SERVER_URL"]
    credentials = base64.b64encode(f"x-access-token:{inputs['token']}".encode()).decode()
    key, header = f"http.{server}/.extraheader", f"AUTHORIZATION: basic {credentials}"

    def git(*arguments):
        if subprocess.run(["git", "--no-pager", *arguments], cwd=folder).returncode:
            sys.exit(f"git {arguments[0]} failed")

    ref, depth = inputs.get("ref", ENV["GITHUB_REF"]), inputs.get("fetch-depth", "1")
    is_commit = len(ref) == 40 and not ref.strip("0123456789abcdef")
    branch = None if is_commit or ref.startswith("refs/pull/") else ref.removeprefix("refs/heads/")
    source = inputs.get("ref", ENV["GITHUB_SHA"])
    local = f"refs/remotes/origin/{branch}" if branch else ref.replace("refs/", "refs/remotes/")
    everything = ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"]
    if depth == "0":
        wanted = everything + ([] if branch else [source if is_commit else f"+{source}:{local}"])
    else:
        wanted = [f"--depth={depth}", source if is_commit else f"+{source}:{local}"]

    folder.mkdir(parents=True, exist_ok=True)
    git("init", "--quiet")
    git("config", "remote.origin.url", f"{server}/{inputs.get('repository', ENV['GITHUB_REPOSITORY'])}")
    git("config", "remote.origin.fetch", everything[0])
    git("config", key, header)
    git("fetch", "--quiet", "--no-tags", "origin", *wanted)
    target = local if "ref" in inputs else source
    if inputs.get("lfs") == "true":  # for this commit alone
        git("lfs", "install", "--local")
        git("lfs", "fetch", "origin", target)
    else:
        ENV["GIT_LFS_SKIP_SMUDGE"] = "1"
    git("checkout", "--quiet", "--force", *(["-B", branch] if branch else []), target)
    if (submodules := inputs.get("submodules", "false")) != "false":
        options = ["--recursive"] * (submodules == "recursive") + [f"--depth={depth}"] * (depth != "0")
        git("-c", f"{key}={header}", "submodule", "update", "--init", "--force", *options)
    if inputs.get("persist-credentials") == "false":
        git("config", "--unset", key)
    if "sparse-checkout" in inputs:
        cone = "--no-cone" if inputs.get("sparse-checkout-cone-mode") == "false" else "--cone"
        git("sparse-checkout", "set", cone, *inputs["sparse-checkout"].splitlines())


@action("aws-actions/configure-aws-credentials", "role-to-assume aws-region role-duration-seconds")
def assume_role(inputs):
    if "ACTIONS_ID_TOKEN_REQUEST_TOKEN" not in ENV:
        sys.exit("Could not load credentials from any providers. Did you set the `id-token` permission?")
    with Path(ENV["GITHUB_ENV"]).open("a") as file:
        file.writelines(f"{name}={value}\n" for name, value in AWS_SESSION.items())
        file.write(f"AWS_REGION={inputs['aws-region']}\n")


def stored_artifacts():
    """Each artifact's folder, by id. The folder's own name is the artifact's."""
    return {folder.parent.name: folder for folder in sorted(Path(ENV["RIG_ARTIFACTS"]).glob("*/*"))}


@action(
    "actions/upload-artifact",
    "name path if-no-files-found retention-days compression-level overwrite include-hidden-files archive",
    outputs="artifact-id",
)
def upload_artifact(inputs):
    name, stored = inputs.get("name", "artifact"), stored_artifacts()
    if set(name) & set('":<>|*?\\/\r\n'):
        sys.exit(f"The artifact name is not valid: {name}")
    if any(folder.name == name for folder in stored.values()) and inputs.get("overwrite") != "true":
        sys.exit("(409) Conflict: an artifact with this name already exists on the workflow run")
    patterns = [Path(line.strip()).absolute() for line in inputs["path"].splitlines() if line.strip()]
    matches = [Path(match) for pattern in patterns for match in glob.glob(str(pattern))]  # noqa: PTH207
    root = Path(os.path.commonpath([each if each.is_dir() else each.parent for each in patterns]))
    files = [
        file.relative_to(root) for match in matches for file in [match, *match.rglob("*")] if file.is_file()
    ]
    if inputs.get("include-hidden-files") != "true":
        files = [file for file in files if not any(part.startswith(".") for part in file.parts)]
    if not files:
        print(f"No files were found with the provided path: {inputs['path']}")
        sys.exit(inputs.get("if-no-files-found") == "error")
    artifact_id = str(7001 + len(stored))
    for file in files:
        copy = Path(ENV["RIG_ARTIFACTS"], artifact_id, name, file)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / file, copy)  # file modes are lost, as in the real archive
    output("artifact-id", artifact_id)


@action(
    "actions/download-artifact",
    """name artifact-ids path pattern merge-multiple github-token repository run-id skip-decompress
    digest-mismatch""",
)
def download_artifact(inputs):
    stored = stored_artifacts()
    if "artifact-ids" in inputs:
        chosen = [
            stored[each] for each in map(str.strip, inputs["artifact-ids"].split(",")) if each in stored
        ]
    else:  # which takes everything, when it names nothing
        chosen = [
            each for each in stored.values() if each.match(inputs.get("name", inputs.get("pattern", "*")))
        ]
    if not chosen and inputs.keys() & {"artifact-ids", "name"}:
        sys.exit(f"No artifact was found for {inputs}")
    target = Path(inputs.get("path", "."))
    merge = len(chosen) == 1 or inputs.get("merge-multiple") == "true"
    for folder in chosen:
        shutil.copytree(folder, target if merge else target / folder.name, dirs_exist_ok=True)


@action(
    "actions/create-github-app-token",
    """client-id app-id private-key owner repositories skip-token-revoke github-api-url permission-actions
    permission-checks permission-contents permission-issues permission-metadata permission-pull-requests
    permission-statuses permission-workflows""",
    outputs="token app-slug",
)
def create_app_token(inputs):
    if "private-key" not in inputs or not inputs.keys() & {"client-id", "app-id"}:
        sys.exit("The 'client-id' and 'private-key' inputs must be set to non-empty strings")
    print(f"::add-mask::{ENV['RIG_APP_TOKEN']}")
    output("token", ENV["RIG_APP_TOKEN"])
    output("app-slug", ENV["RIG_APP_SLUG"])


@action(
    "astral-sh/setup-uv",
    """version version-file python-version activate-environment venv-path no-project working-directory
    github-token enable-cache cache-dependency-glob restore-cache save-cache cache-suffix cache-local-path
    prune-cache cache-python ignore-nothing-to-cache ignore-empty-workdir tool-dir tool-bin-dir manifest-file
    python-arch download-from-astral-mirror quiet add-problem-matchers resolution-strategy checksum""",
)
def setup_uv(inputs):
    for name in ("uv", "uvx"):
        put_on_path(Path(ENV["RIG_VENV"], "bin", name))


@action(
    "actions/setup-node",
    """node-version node-version-file architecture check-latest registry-url scope token cache
    package-manager-cache cache-dependency-path mirror mirror-token""",
)
@action(
    "actions/setup-python",
    """python-version python-version-file cache architecture check-latest token cache-dependency-path
    update-environment allow-prereleases freethreaded pip-version""",
)
@action(
    "actions/setup-go",
    "go-version go-version-file check-latest token cache cache-dependency-path architecture",
)
def use_the_installed_toolchain(inputs):
    for name, file in inputs.items():
        if name.endswith("-version-file") and not Path(file).exists():
            sys.exit(f"The specified version file at: {file} does not exist")


def npm(arguments):
    """A global install yields the pinned copy under .tools, and no other version. The rest is real npm."""
    if not ({"--global", "-g"} & set(arguments) and {"install", "i"} & set(arguments)):
        os.execv(ENV["RIG_NPM"], ["npm", *arguments])
    for wanted in [each for each in arguments if not each.startswith("-")][1:]:
        name, _, version = wanted.rpartition("@")
        manifests = Path(ENV["RIG_TOOLS"]).glob(f"npm/*/node_modules/{name or wanted}/package.json")
        packages = [json.loads(manifest.read_text()) for manifest in manifests]
        if not (package := next((each for each in packages if each["version"] == version), None)):
            sys.exit(f"npm error notarget No matching version found for {wanted} in scripts/programs.toml")
        for program in package["bin"]:
            put_on_path(Path(ENV["RIG_TOOLS"], "bin", program))


if __name__ == "__main__":
    if sys.argv[1] == "npm":
        npm(sys.argv[2:])
    else:
        given = json.loads(ENV["RIG_INPUTS"])
        ACTIONS[sys.argv[1]][0]({name: value for name, value in given.items() if value})
