"""What a sensor reports, and what the controller picks from it."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from msgspec import UNSET, UnsetType

from setpoint.model.cost import Cost
from setpoint.model.design import Number
from setpoint.model.loop import Loop
from setpoint.model.value import Value

_NAMED = 3
_UNNEEDED_AT_ONCE = 10


class Finding(Value, frozen=True, gc=False):
    id: str
    path: str | None
    line: int | None
    rule: str
    message: str
    weight: Number = 1
    """The size of the defect, where a sensor knows one: lines not covered, lines over the limit."""
    ignored_by: str | UnsetType = UNSET
    """With `sensor.count_ignored`, the entry in the tool's config that hides it."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or "the repository"


class IgnoreEntry(Value, frozen=True):
    """One item of an ignore list in the tool's config."""

    config: str
    pattern: str
    """The files or modules, as the config names them."""
    setting: str
    """What it switches off for them."""
    needed_by: tuple[str, ...] = ()
    """The ids of the findings that it covers."""
    files: int = 0
    is_whole: bool = False
    """The loop measures every file and rule that it covers, so nothing else can need it."""
    allows: int | None = None
    """How many findings it hides at most, where it says so."""

    def __str__(self) -> str:
        return f"{self.config}: {self.pattern} ({self.setting})"


class Excerpt(Value, frozen=True):
    """The start of a list, and its length."""

    first: tuple[str, ...] = ()
    total: int = 0

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        # A file's name may be no text, which the ledger could not hold.
        return cls(tuple(name[-80:].encode(errors="replace").decode() for name in names[:_NAMED]), len(names))

    def __str__(self) -> str:
        more = self.total - len(self.first)
        return ", ".join(self.first) + (f" and {more:,} more" if more else "")


class Uncounted(Value, frozen=True):
    """What a value leaves out, in a form that is small enough to keep with it. False if nothing."""

    ignored: int | None = None
    unmeasured: Excerpt = Excerpt()
    partly_read: Excerpt = Excerpt()
    unplaced: Excerpt = Excerpt()

    def parts(self) -> list[str]:
        """A phrase for each kind of omission."""
        named = {
            "not measured": self.unmeasured,
            "only partly parsed": self.partly_read,
            "reported in no file of the repository": self.unplaced,
        }
        ignored = [f"{self.ignored:,} ignored by the tool's config"] if self.ignored else []
        return ignored + [f"{what}: {names}" for what, names in named.items() if names.total]

    def __bool__(self) -> bool:
        return bool(self.parts())

    def __str__(self) -> str:
        return "; ".join(self.parts())


class Measurement(Value, frozen=True):
    status: Literal["measured", "broken"]
    value: Number | None = None
    gap: Number | None = None
    findings: Sequence[Finding] = ()
    unmeasured: Sequence[str] = ()
    """Files in scope that the tool could not read."""
    reason: str | None = None
    """Why a broken sensor could not measure."""
    tool: str = ""
    """The tool and its version, such as `ruff 0.17.8`."""
    is_count: bool = True
    """Whether the value is the number of findings, and not a figure such as a percentage."""
    ignored: int | None = None
    """Findings that the tool's config hides by file or module. None where the tool cannot tell."""
    ignored_findings: Sequence[Finding] = ()
    """Those findings, with the ids that they would have if they counted."""
    partly_read: Mapping[str, int] = {}
    """For each file, the number of lines that the tool's parser passed over. Findings in the rest count."""
    unplaced: Sequence[str] = ()
    """The places of findings that do not count because there is no such file."""
    cost: Cost = Cost()
    """What measuring cost, if an agent did it."""
    rewrote: Sequence[str] = ()
    """Files beside those measured that the sensor's command changed, such as a stale lock file."""
    readings: Sequence[Number] = ()
    """With `sensor.repeats`, the values of which `value` is the median, in the order taken."""
    ignore_entries: Sequence[IgnoreEntry] | None = None
    """With `sensor.count_ignored`, the tool's ignore lists. What they hide is then in the value."""

    @property
    def partly_measured(self) -> list[str]:
        """The files of `partly_read`, less those of which too little was left to measure."""
        return sorted(self.partly_read.keys() - self.unmeasured)

    @property
    def uncounted(self) -> Uncounted:
        lists = (self.unmeasured, self.partly_measured, self.unplaced)
        return Uncounted(self.ignored if self.ignore_entries is None else 0, *map(Excerpt.of, lists))

    @property
    def unneeded_entries(self) -> list[IgnoreEntry]:
        """Those that hide nothing. One that covers no file may be for a file that a build makes."""
        return [
            each for each in self.ignore_entries or () if each.is_whole and each.files and not each.needed_by
        ]

    def entries_to_remove(self, targets: Sequence[Finding]) -> list[IgnoreEntry]:
        """Those that only the targets need. A few that nothing needs go along."""
        ids = {target.id for target in targets}
        needed = (each for each in self.ignore_entries or () if each.is_whole and each.needed_by)
        return [
            *(e for e in needed if ids.issuperset(e.needed_by)),
            *self.unneeded_entries[:_UNNEEDED_AT_ONCE],
        ]

    @classmethod
    def of(
        cls,
        loop: Loop,
        findings: Sequence[Finding],
        *,
        value: Number | None = None,
        unmeasured: Sequence[str] = (),
        tool: str = "",
    ) -> Self:
        """A successful measurement. Its value is the number of findings unless one is given."""
        number = len(findings) if value is None else value
        gap = loop.set_point.gap(number)
        return cls("measured", number, gap, findings, unmeasured, None, tool, value is None)

    @classmethod
    def broken(cls, reason: str, tool: str = "") -> Self:
        return cls("broken", reason=reason, tool=tool)


class Selection(Value, frozen=True):
    targets: Sequence[Finding]
    reason: str = ""
    entries_to_remove: Sequence[IgnoreEntry] = ()
    """The entries of the tool's ignore lists that nothing needs once the targets are fixed."""
