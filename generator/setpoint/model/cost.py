"""What an agent's work cost."""

from setpoint.model.reply import Reply
from setpoint.model.value import Value


class Cost(Value, frozen=True):
    usd: float | None = None
    input_tokens: int = 0
    output_tokens: int = 0

    @classmethod
    def of(cls, reply: Reply) -> "Cost":
        return cls(reply.cost_usd, reply.input_tokens or 0, reply.output_tokens or 0)

    def __add__(self, other: "Cost") -> "Cost":
        known = [cost.usd for cost in (self, other) if cost.usd is not None]
        tokens = (self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens)
        return Cost(round(sum(known), 6) if known else None, *tokens)

    def __str__(self) -> str:
        parts = [f"${self.usd:,.2f}"] if self.usd is not None else []
        if self.input_tokens or self.output_tokens:
            parts.append(f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out")
        return ", ".join(parts) or "none reported"
