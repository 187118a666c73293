"""What a preset knows about fixing its kind of finding. It becomes the body of the loop's skill."""

from setpoint.model.value import Value


class SkillText(Value, frozen=True):
    """Prose is Markdown, and the three examples are code. Every part may be left out."""

    why: str = ""
    """Why the finding matters."""
    how: str = ""
    """How to fix one."""
    language: str = ""
    """The examples' language, as a Markdown code fence names it."""
    before: str = ""
    """Code that has the finding."""
    after: str = ""
    """The same code, fixed well."""
    fake: str = ""
    """The same code, changed so that it only looks fixed."""
    why_fake: str = ""
    not_a_fix: str = ""
    """What would only look like a fix."""
    skip: str = ""
    """When to leave a finding alone."""
    example: str = ""
    """A worked example from the repository, such as a commit."""
