"""Reaching a model through a company's cloud with no stored key: what to ask, and what goes into loop.yml.

Each sign-in ends in short-lived variables and leaves no file, so the sandbox can hold stand-ins for them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from setpoint.model.actions import pinned

ENVIRONMENT = "setpoint"
"""Without one, the token's subject is the same as that of a deployment from the default branch."""
_GUID = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_Settings = tuple[list[dict[str, Any]], dict[str, str]]


class Field(NamedTuple):
    key: str
    label: str
    example: str
    pattern: str
    """What the whole answer must match."""
    default: str = ""


@dataclass(frozen=True)
class Cloud:
    title: str
    fields: tuple[Field, ...]
    trust: str
    """What the administrator must do for the subject `repo:OWNER/REPO:environment:setpoint`."""
    settings: Callable[[Mapping[str, str]], _Settings]
    kinds: tuple[str, ...] = ("claude-code",)

    def changes(self, answers: Mapping[str, str]) -> dict[str, Any]:
        """By dotted key of loop.yml. `github.env` adds to what is there."""
        steps, env = self.settings(answers)
        return {"actuator.sign_in": steps, "github.env": env, "github.environment": ENVIRONMENT}


def _bedrock(answers: Mapping[str, str]) -> _Settings:
    inputs = {"role-to-assume": answers["role"], "aws-region": answers["region"]}
    steps = [{"uses": pinned("aws-actions/configure-aws-credentials"), "with": inputs}]
    return steps, {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": answers["region"]}


def _vertex(answers: Mapping[str, str]) -> _Settings:
    inputs = {
        "workload_identity_provider": answers["provider"],
        "service_account": answers["account"],
        "token_format": "access_token",
        "create_credentials_file": False,  # it would hold the means to ask for any other token
    }
    steps: list[dict[str, Any]] = [
        {"id": "google", "uses": pinned("google-github-actions/auth"), "with": inputs},
        {
            "env": {"TOKEN": "${{ steps.google.outputs.access_token }}"},
            "run": _export("ANTHROPIC_AUTH_TOKEN") + "\n",
        },
    ]
    return steps, {
        "CLAUDE_CODE_USE_VERTEX": "1",
        "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1",
        "ANTHROPIC_VERTEX_PROJECT_ID": answers["project"],
        "CLOUD_ML_REGION": answers["region"],
    }


def _foundry(answers: Mapping[str, str]) -> _Settings:
    inputs = {"client-id": answers["client"], "tenant-id": answers["tenant"], "allow-no-subscriptions": True}
    # The login can be turned into a token for five minutes only.
    lines = (
        "TOKEN=$(az account get-access-token --resource https://cognitiveservices.azure.com"
        " --query accessToken --output tsv)",
        'echo "::add-mask::$TOKEN"',
        _export("ANTHROPIC_FOUNDRY_AUTH_TOKEN"),
        "az account clear",
    )
    steps: list[dict[str, Any]] = [
        {"uses": pinned("azure/login"), "with": inputs},
        {"run": "\n".join(lines) + "\n"},
    ]
    return steps, {"CLAUDE_CODE_USE_FOUNDRY": "1", "ANTHROPIC_FOUNDRY_RESOURCE": answers["resource"]}


def _export(variable: str) -> str:
    return f'echo "{variable}=$TOKEN" >> "$GITHUB_ENV" # zizmor: ignore[github-env]'


CLOUDS = {
    "bedrock": Cloud(
        "Amazon Bedrock",
        (
            Field("role", "IAM role", "arn:aws:iam::123456789012:role/setpoint", r"arn:\S+:\d{12}:role/\S+"),
            Field("region", "Region", "us-east-1", r"[a-z]{2}(-[a-z]+)+-\d", "us-east-1"),
        ),
        "Let the role trust GitHub's OIDC provider",
        _bedrock,
    ),
    "vertex": Cloud(
        "Google Vertex AI",
        (
            Field(
                "provider",
                "Workload identity provider",
                "projects/123456789/locations/global/workloadIdentityPools/github/providers/github",
                r"projects/\d+/locations/global/workloadIdentityPools/[\w-]+/providers/[\w-]+",
            ),
            Field(
                "account",
                "Service account",
                "setpoint@acme.iam.gserviceaccount.com",
                r"\S+@\S+\.gserviceaccount\.com",
            ),
            Field("project", "Project ID", "acme-models", r"[a-z][a-z0-9.:-]+"),
            Field("region", "Region", "us-east5", r"[a-z][a-z0-9-]+", "global"),
        ),
        "Let the workload identity pool act as the service account",
        _vertex,
    ),
    "foundry": Cloud(
        "Microsoft Foundry",
        (
            Field("client", "Client ID", "00000000-0000-0000-0000-000000000000", _GUID),
            Field("tenant", "Tenant ID", "00000000-0000-0000-0000-000000000000", _GUID),
            Field("resource", "Resource name", "acme-models", r"[A-Za-z0-9][A-Za-z0-9-]+"),
        ),
        "Give the application a federated credential",
        _foundry,
    ),
}
