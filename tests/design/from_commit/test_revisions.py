import pytest

from setpoint.design.from_commit import check_revision
from setpoint.errors import UsageError
from setpoint.system.git import Repo
from tests.design.from_commit.examples import CALLER, CLIENT, drafted, migrate, side


@pytest.fixture
def wanted(project):
    return migrate(project, {"shop/orders.py": CLIENT}, {"shop/stock.py": CALLER})


@pytest.mark.parametrize("revision", ["HEAD~1", "HEAD~2..HEAD", "HEAD~2..", "HEAD~2...main", " v1 ", "v1^!"])
def test_any_way_to_name_the_change(project, wanted, revision):
    project.git("tag", "--annotate", "--message", "One", "v1")
    project.commit({"notes.txt": "later\n"})
    assert drafted(project, revision)[1] == wanted


def test_a_merge_stands_for_its_branch(project, wanted):
    project.git("branch", "topic")
    project.git("reset", "--hard", "HEAD~1")
    project.commit({"shop/tax.py": "rate = 1\n"})
    project.git("merge", "--no-ff", "--message", "Merge pull request #1", "topic")
    assert drafted(project)[1] == wanted


def test_an_unmerged_commit_leaves_its_own_findings_and_says_so(project, wanted, capsys):
    project.git("branch", "topic")
    project.git("reset", "--hard", "HEAD~1")
    project.commit({"shop/tax.py": "rate = 1\n"})
    assert drafted(project, "main..topic")[1] == wanted | {("shop/orders.py", 1), ("shop/orders.py", 3)}
    assert "HEAD does not hold this commit" in capsys.readouterr().err


def test_findings_are_those_of_today(project, wanted):
    project.commit({"shop/stock.py": side(CLIENT, "+"), "shop/new.py": side(CLIENT, "-")})
    assert drafted(project, "HEAD~1")[1] == {("shop/new.py", 1), ("shop/new.py", 3)}


@pytest.mark.parametrize(
    ("revision", "said"),
    [
        ("nope", '"nope" is not a commit here'),
        ("HEAD..nope", '"nope" is not a commit here'),
        ("--all", '"--all" is not a commit here'),
        ("HEAD:shop", "is not a commit here"),
        ("^HEAD", "is not a commit here"),
        ("", "names no commit"),
        ("HEAD~1", "is the first commit"),
        ("HEAD..HEAD~1", "holds no commit"),
    ],
)
def test_bad_revisions(project, wanted, revision, said):
    with pytest.raises(UsageError, match=said):
        check_revision(project.repo, revision)


@pytest.mark.parametrize("revision", ["HEAD", "HEAD~1"])
def test_a_shallow_clone_is_told_to_fetch(project, wanted, tmp_path, revision):
    project.git("clone", "--depth=1", project.path.as_uri(), str(tmp_path / "shallow"))
    with pytest.raises(UsageError, match="clone is shallow") as error:
        check_revision(Repo(tmp_path / "shallow"), revision)
    assert "git fetch" in error.value.help


def test_an_empty_commit(project, wanted):
    project.commit()
    with pytest.raises(UsageError, match="shows no pattern: it changes nothing"):
        drafted(project)
