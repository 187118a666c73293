"""A skill for the tests to break."""

FOLDER = ".claude/skills/no-print"
MAIN = f"{FOLDER}/SKILL.md"
FRONT = '---\nname: no-print\ndescription: Replace prints.\nmetadata:\n  version: "1.2.9"\n---\n'
SKILL = FRONT + "\nFollow `docs/style.md`.\n"
FILES = {MAIN: SKILL, "docs/style.md": "Log, and never print.\n"}
