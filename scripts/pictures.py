"""Make the README's pictures from real output: `.venv/bin/python scripts/pictures.py`.

Needs tmux and Chromium. The interview runs on the demo's sample repository, and the pull request is the one
that the demo's loop opens on the fake GitHub.
"""

import html
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from markdown_it import MarkdownIt
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from setpoint import demo, render

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))
from tests.rig.github import serve  # noqa: E402

SETPOINT = str(Path(sys.executable).with_name("setpoint"))
TERMINAL = """<body style="margin:0;padding:18px;background:#0c0c0c;color:#d9d9d9">
<pre style="margin:0;font:15px/19px 'DejaVu Sans Mono',monospace">{code}</pre>"""
PAGE = """<style>
body {{ margin: 0; padding: 6px 24px; font: 14px/1.5 'DejaVu Sans', sans-serif; color: #1f2328 }}
td {{ border: 1px solid #d1d9e0; padding: 4px 12px }} thead {{ display: none }}
table {{ font-size: inherit; border-collapse: collapse; margin-bottom: 14px }}
hr {{ border: 1px solid #d1d9e0 }}
code {{ background: #eff1f3; padding: 2px 5px; border-radius: 5px; font-size: 13px }}
</style><h2>{title}</h2>{body}"""


def interview(folder):
    """The screen after the first answers."""
    loop = demo.create(folder)
    render.remove(loop.root, loop.name)
    identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"]
    subprocess.run(["git", *identity, "commit", "-qam", "Start with no loop"], cwd=folder, check=True)
    tmux = ["tmux", "-u", "-S", folder.parent / "tmux"]

    def screen():
        return subprocess.check_output([*tmux, "capture-pane", "-p", "-e"], text=True)

    subprocess.run([*tmux, "new", "-d", "-x80", "-y80", "-c", folder, f"{SETPOINT} init"], check=True)
    try:
        for _ in range(20):
            time.sleep(2)
            if "3/7" in screen():
                return screen().rstrip()
            subprocess.run([*tmux, "send-keys", "Enter"], check=True)
        sys.exit(f"the interview did not get to its third part:\n{screen()}")
    finally:
        subprocess.run([*tmux, "kill-server"])


def pull_request(folder):
    loop = demo.create(folder / "shop")
    with serve(folder) as github:
        github.adopt(loop.root)
        env = os.environ | github.env()
        subprocess.run([SETPOINT, "run", loop.name, "--publish"], cwd=loop.root, env=env, check=True)
        return github.pulls[0]


def photograph(page, name, height, folder):
    (folder / "page.html").write_text(f'<meta charset="utf-8">{page}')
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update hide-scrollbars" + " no-sandbox" * (os.geteuid() == 0)
    flags += f" user-data-dir={folder}/profile window-size=770,{height} screenshot={ROOT}/docs/{name}.png"
    argv = [shutil.which("chromium"), *(f"--{flag}" for flag in flags.split()), folder / "page.html"]
    subprocess.run(argv, check=True, capture_output=True)


def main():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shown = re.sub(r"\n\s*\n\s*\n", "\n\n", interview(folder / "sample"))
        console = Console(record=True, width=81, file=io.StringIO())
        console.print(Text.from_ansi("$ setpoint init\n" + shown))
        page = console.export_html(theme=MONOKAI, inline_styles=True, code_format=TERMINAL)
        photograph(page, "interview", 19 * shown.count("\n") + 80, folder)

        pull = pull_request(folder)
        body = MarkdownIt().enable("table").render(pull.body).replace("<details>", "<details open>")
        photograph(PAGE.format(title=html.escape(pull.title), body=body), "pull-request", 790, folder)


if __name__ == "__main__":
    main()
