"""The generated workflow under a company's rules: under act, and step by step in this process."""

import json

from setpoint.system import sign_in
from tests.project import Project
from tests.rig import tools
from tests.rig.github.organization import add_repository
from tests.rig.large_files import serve_large_files
from tests.rig.model import KEY, Say, Shell
from tests.rig.runner import ID_TOKEN
from tests.rig.standins import AWS_SESSION
from tests.rig.website import Website, package_index
from tests.runs.test_workflow_runs import WHOLE, ran
from tests.world import FILES

FILE_TOKEN = "made-up-token-in-a-file"
SIGN_IN = [
    {"uses": "aws-actions/configure-aws-credentials@v6", "with": {"aws-region": "us-east-1"}},
    {  # as google-github-actions/auth does by default
        "env": {"TOKEN": FILE_TOKEN},
        "run": 'echo "Bearer $TOKEN" > gha-creds-1.json\n'
        'echo "GOOGLE_APPLICATION_CREDENTIALS=$PWD/gha-creds-1.json" >> "$GITHUB_ENV"\n',
    },
]
FIX = "sed -i s/print/log/ src/a.py"
ONE_FINDING = {"src/a.py": "print('a')\n", "src/check.sh": "true\n"}
CHECKED = {"commands": ["sh src/check.sh"], "relax": ["instrument"]}


def test_sandbox_under_act(world, model, website, tmp_path):
    """The first try makes the check print without end, so Setpoint kills its sandbox. The second is kept."""
    model.use_https(tmp_path)
    world.github.secrets["AGENT_KEY"] = KEY
    world.start(
        ONE_FINDING,
        rendered=True,
        actuator={"kind": "claude-code", "secret": "AGENT_KEY", "sandbox": True, "sign_in": SIGN_IN},
        verify=CHECKED,
        github={"env": model.variables()},
    )
    # Reversed, so that neither the proxy nor the redaction changes it.
    look = "cat /proc/*/environ | tr '\\0' '\\n' | grep -E '^[A-Z_]*(KEY|TOKEN)' | sort -u | rev"
    model.script(
        Shell(f"{FIX}; curl -s --noproxy '' {website.url}; {look}; echo yes > src/check.sh"),
        Say("Tried."),
        Shell("echo true > src/check.sh"),
        Say("Logged."),
    )

    run = world.workflow()

    assert ran(run) == WHOLE and world.changed() == ["src/a.py"]
    assert "installing @anthropic-ai/sandbox-runtime@" in run.log and "printed more than the cap" in run.log
    assert not website.requests
    assert f"refused `{website.host}`. To allow a host, add it to `actuator.sandbox.allow`." in run.summary
    seen = "".join(request.text for request in model.requests)
    assert "=YEK_SSECCA_TERCES_SWA" in seen and {request.key for request in model.requests} == {KEY}
    assert not [secret for secret in (KEY, ID_TOKEN, *AWS_SESSION.values()) if secret[::-1] in seen]


def test_private_sources_and_a_sign_in_under_act(world, monkeypatch, tmp_path):
    tools.need("git-lfs")
    github, project = world.github, world.project
    library, inner = add_repository(github, "acme/library"), Project(tmp_path / "library")
    pinned = inner.commit({"shared.txt": "from the submodule\n"})
    library.adopt(inner.path)
    project.git("lfs", "install", "--local", "--skip-repo")
    project.write({".gitmodules": f'[submodule "lib"]\npath = lib\nurl = {library.clone_url}\n'})
    project.git("clone", "--quiet", str(inner.path), "lib")
    serve_large_files(github, project, monkeypatch)
    reader = github.token("maintainer", contents="read")
    github.secrets |= {"READER": reader, "INDEX_PASSWORD": "made-up-index-password"}
    no_credentials = "! env | grep -E 'made-up-(aws|index|token)|CREDENTIALS=' && ! ls gha-creds*"
    checks = ["grep -q submodule lib/shared.txt", "grep -qx 'the real content' data.bin", no_credentials]
    world.actuator.does(
        'fix; test "$AWS_SESSION_TOKEN"; cp "$GOOGLE_APPLICATION_CREDENTIALS" ' + f"{tmp_path}/read"
    )
    (tmp_path / "empty").mkdir()
    online = {"UV_OFFLINE": "0", "UV_FIND_LINKS": tmp_path / "empty", "UV_CACHE_DIR": tmp_path / "cache"}

    with Website(package_index(tools.WHEELS), login="ci:made-up-index-password") as index:
        world.start(
            FILES | {".gitattributes": "*.bin filter=lfs -text\n", "data.bin": "the real content\n"},
            rendered=True,
            actuator=world.actuator.settings | {"sign_in": SIGN_IN},
            verify={"commands": checks},
            github={
                "checkout": {"lfs": True, "submodules": "recursive", "token": "READER"},
                "index": {"url": f"http://ci@{index.host}/simple", "secret": "INDEX_PASSWORD"},
            },
        )
        run = world.workflow(env=online)

    assert ran(run) == WHOLE and world.changed() == ["src/legacy/c.py"]
    assert "| Before | 6 |\n| After | **4** |" in world.pull.body
    assert "git-lfs" in github.file("main", "data.bin") and project.repo.submodules() == {"lib": pinned}
    assert {request.token for request in github.requests if "/library" in request.path} == {reader}
    assert any(path.endswith(".whl") for path, _ in index.requests)
    assert FILE_TOKEN in (tmp_path / "read").read_text()


def test_what_cannot_work_in_the_sandbox_is_left_to_the_verify_job(world, website, capsys):
    needs_host = f"curl -sf --noproxy '' {website.url}"
    world.start(
        ONE_FINDING,
        actuator={"kind": "command", "run": FIX, "sandbox": True},
        setup=[needs_host],
        verify={"commands": [needs_host]},
    )

    assert world.run().outcome == "proposed"

    said = capsys.readouterr().err
    assert "`setup` fails in the sandbox" in said and "validation fails in the sandbox" in said
    assert said.count("Running the actuator") == 1


def test_pull_requests_head_runs_only_in_the_sandbox_where_the_key_is(world, website, tmp_path):
    (script := tmp_path / "act.sh").write_text(
        f"{FIX}; echo \"curl -s --noproxy '' {website.url}\" >> src/check.sh"
    )
    world.start(
        ONE_FINDING,
        actuator={"kind": "command", "run": f"sh {script}", "sandbox": True},
        setup=["sh src/check.sh"],
        verify=CHECKED,
    )
    assert world.run().outcome == "proposed"
    script.write_text("echo '# logs' >> src/a.py")
    world.github.comment(1, "maintainer", "/iterate say what it does")
    website.requests.clear()

    act = world.work(world.gate("comment", 1)).act

    assert act.outputs["changed"] == "true"
    assert len(website.requests) == 2  # from `setup` and the check, in the verify job
    assert f"refused `{website.host}`" in (act.temp / "summary").read_text()


def test_credential_that_the_agent_copies_into_the_patch_is_rejected(project, monkeypatch, tmp_path):
    copy = 'cat "$GOOGLE_APPLICATION_CREDENTIALS" | cut -c8- | sed "s/^/# /" >> src/a.py'
    loop = project.add_loop(
        actuator={"kind": "command", "run": f"{FIX}; {copy}", "sign_in": SIGN_IN, "repairs": 0}
    )
    project.commit(ONE_FINDING)
    monkeypatch.setenv("SETPOINT_SIGN_IN", "")  # so that it is undone
    sign_in.note_variables(loop, tmp_path / "job")
    project.write({"gha-creds-1.json": f"Bearer {FILE_TOKEN}\n"})
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(project.path / "gha-creds-1.json"))
    sign_in.take_credentials(loop, project.repo, tmp_path / "job")

    result = project.setpoint("run", "no-print", "--json")

    assert project.git("status", "--short") == ""
    assert result.json["outcome"] == "rejected" and "secrets" in json.dumps(result.json)
    assert FILE_TOKEN not in result.out + result.err
