"""File an incident report as an issue, in a repository that need not be the user's."""

import requests
from github import GithubException

from setpoint.forge.connection import client, explained, given_token
from setpoint.forge.values import ForgeError


def file_issue(repository: str, title: str, body: str) -> str:
    """The new issue's address. Tried once: after a lost answer, a second try could file it twice."""
    if not (token := given_token()):
        raise ForgeError("could not file the issue: GITHUB_TOKEN is not set", "set it")
    try:
        return client(token)[0].get_repo(repository).create_issue(title, body).html_url
    except (GithubException, requests.RequestException) as error:
        raise explained("file the issue", error) from None
