"""Fill the templates. `<< value >>` and `<% block %>` leave Actions' `${{ }}` alone."""

from functools import cache
from typing import TYPE_CHECKING

from setpoint.system.files import templates_dir
from setpoint.text import markdown, words

if TYPE_CHECKING:
    from jinja2 import Environment


def fill(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # `verify` seldom needs it

    environment = Environment(
        loader=FileSystemLoader(templates_dir()),
        undefined=StrictUndefined,
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "prose": markdown.prose,
        "inline": markdown.inline,
        "code": markdown.code,
        "cell": lambda text: markdown.code(text).replace("|", r"\|"),
        "fenced": markdown.fenced,
        "defuse": markdown.defuse,
    }
    environment.globals["figure"] = words.figure
    return environment
