"""What the model can be told to do, whichever agent is asking."""

import re
from dataclasses import dataclass


@dataclass
class Say:
    text: str
    cut_off: bool = False
    """End as if at the limit of output tokens."""
    model: str | None = None
    """Answer as another model than the one asked for."""


@dataclass
class Fail:
    status: int
    message: str = "scripted failure"


@dataclass
class Call:
    """One agent's own tool, by name."""

    name: str
    arguments: dict


@dataclass
class Shell:
    command: str

    def call(self, kind, request):
        name, arguments = {
            "claude-code": ("Bash", {"command": self.command}),
            "codex": ("exec_command", {"cmd": self.command, "login": False}),
            "opencode": ("bash", {"command": self.command, "description": "Run"}),
            "gemini": ("run_shell_command", {"command": self.command}),
            "copilot": ("bash", {"command": self.command, "description": "Run"}),
        }[kind]
        return Call(name, arguments)


@dataclass
class Write:
    """Make a new file with the agent's editing tool. The path is relative to its working directory."""

    path: str
    content: str

    def call(self, kind, request):
        if kind == "codex":
            lines = "".join(f"+{line}\n" for line in self.content.splitlines())
            return Call("apply_patch", f"*** Begin Patch\n*** Add File: {self.path}\n{lines}*** End Patch\n")
        if kind == "copilot":  # takes only absolute paths
            folder = re.search(r"Current working directory: (.+)", request.text)[1]
            return Call("create", {"path": f"{folder}/{self.path}", "file_text": self.content})
        name, key = {
            "claude-code": ("Write", "file_path"),
            "opencode": ("write", "filePath"),
            "gemini": ("write_file", "file_path"),
        }[kind]
        return Call(name, {key: self.path, "content": self.content})
