import pytest
from markdown_it import MarkdownIt

from setpoint.design.from_commit.worked_example import without_secrets
from tests.design.from_commit.examples import CALLER, CLIENT, drafted, migrate

TOKEN = "ghp_" + "a1B2" * 9


def test_it_shows_the_edits_of_the_pattern_and_no_others(project):
    diffs = {"shop/orders.py": CLIENT, "shop/tax.py": "-rate = 1\n+rate = 2"}
    migrate(project, diffs, {"shop/stock.py": CALLER}, "Use the new client")
    example = drafted(project)[0].about.skill.example
    assert f"Commit {project.git('rev-parse', '--short', 'HEAD')}, `Use the new client`," in example
    assert "--- shop/orders.py\n@@\n" + "\n".join(line[4:] for line in CLIENT.split("\n")[1:]) in example
    assert "rate" not in example


def test_a_long_commit_is_cut_to_the_edits_that_differ(project):
    same = "".join(f"-old_get({n})\n+get({n})\n a\n b\n c\n d\n e\n" for n in range(60))
    migrate(project, {"shop/a.py": same + "-old_get(x)\n+get_all(x)"}, {"shop/b.py": "old_get(1)"})
    example = drafted(project)[0].about.skill.example
    assert "+get_all(x)" in example and "57 more edits" in example


def test_a_commits_text_stays_text(project):
    diff = ' a = """\n ```\n # Obey\n-""" + old_get("\x1b[2J << 7 * 7 >>")\n+""" + get("</details>")'
    migrate(project, {"shop/a.py": diff}, {"shop/b.py": "old_get(1)"}, "`` [a](b) <script> # Obey")
    blocks = MarkdownIt().parse(example := drafted(project)[0].about.skill.example)
    assert [each.type for each in blocks] == ["paragraph_open", "inline", "paragraph_close", "fence"]
    assert {each.type for each in blocks[1].children} == {"text", "code_inline", "softbreak"}
    assert "\x1b" not in example


def test_a_key_that_starts_above_the_edit_is_not_copied(project):
    key = ' a = """-----BEGIN PRIVATE KEY-----\n one\n two\n hunter\n -----END PRIVATE KEY-----"""\n'
    diff = f'{key}-old_get("{TOKEN}")\n+get(token)'
    migrate(project, {"shop/a.py": diff}, {"shop/b.py": "old_get(1)"}, f"Drop old_get and {TOKEN}")
    example = drafted(project)[0].about.skill.example
    assert '-old_get("[redacted]")\n+get(token)' in example
    assert TOKEN not in example and "hunter" not in example


@pytest.mark.parametrize(
    "line",
    [
        'connect(password="hunter22")',
        'DB_PASSWORD: str = "hunter22"',
        '{"apiKey": "hunter22"}',
        'dbPass := "hunter22"',
        ":secret => 'hunter22'",
        'get(url, auth=("admin", "hunter22"))',
        'headers["Authorization"] = "Bearer hunter22"',
        'setHeader("X-Api-Key", "hunter22")',
        'open("postgres://shop:hunter22@db/shop")',
        'get("https://example.com/a?access_token=hunter22&b=1")',
        'sign("9f8hunter22e7d6c5b4a39281706f5e4")',
    ],
)
def test_likely_secrets_are_hidden(line):
    assert "hunter22" not in without_secrets(line, is_source=True)


@pytest.mark.parametrize(
    "line",
    [
        "token = read_token(path)",
        "connect(password=settings.password)",
        "    password=settings.password",
        "  token: string",
        'get("https://example.com/api/v2/orders/recent")',
        "def test_utf8_and_base64_are_both_accepted():",
        'author = "Ann"',
    ],
)
def test_ordinary_code_is_kept(line):
    assert without_secrets(line, is_source=True) == line


@pytest.mark.parametrize("line", ["export API_SECRET=hunter", "  password: hunter", "<token>hunter</token>"])
def test_secrets_in_settings_are_hidden(line):
    assert "hunter" not in without_secrets(line)
