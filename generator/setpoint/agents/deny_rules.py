"""An agent ignores the repository's own settings for it. Their deny rules are kept, or said to be off."""

import json
import re
from pathlib import Path

from setpoint.agents.agent import Agent
from setpoint.agents.events import Event
from setpoint.model.loop import Loop
from setpoint.system import log
from setpoint.system.git import Repo
from setpoint.text.words import some

# A string, which stays; or a comment or a trailing comma, which OpenCode's files may have.
_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*[\s\S]*?\*/')
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[]}])')


def deny_rules(agent: Agent, loop: Loop, tree: Path) -> tuple[Event, ...]:
    """The settings files whose rules the agent is handed. Warns of the rules that it cannot be handed.

    Those beside the loop count as well as the tree's, which a pull request or an earlier try may have edited.
    """
    kept, lost = [], []
    for root in dict.fromkeys([tree, loop.root]):
        for name in (name for name in agent.rules_kept if (root / name).is_file()):
            try:
                kept.append(settings := _parsed((root / name).read_bytes()))
                lost += [f"`{key}` in {name}" for key in agent.lost_rules(settings)]
            except ValueError:
                lost.append(f"{name}, which is not JSON")
    if agent.rules_lost and (tree / ".git").exists():
        lost += Repo(tree).names("ls-files", "-z", "--", *(f":(icase){path}" for path in agent.rules_lost))
    if lost:
        said = f"{agent.title} runs without {some(list(dict.fromkeys(lost)))}: any rule or hook there is off."
        log.warn(said)
    return tuple(kept)


def _parsed(content: bytes) -> Event:
    text = content.decode(json.detect_encoding(content))
    return Event(json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)) or "{}"))
