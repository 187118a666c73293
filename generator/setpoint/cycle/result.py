"""A finished run: its commits, and what the ledger keeps of it."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from setpoint import feedback
from setpoint.agents.message_data import cited_by_writer
from setpoint.config.typed_yaml import decode_text
from setpoint.model.cost import Cost
from setpoint.model.job_values import Plan, Proof, Stop, Work
from setpoint.model.loop import Loop
from setpoint.model.measurement import Finding
from setpoint.model.memory import Entry, Memory
from setpoint.model.records import AnyRecord, Correction, Parked, Proposal, Remembered, Run
from setpoint.system.git import Repo
from setpoint.text import commit_message
from setpoint.text.markdown import one_line, prose, without_proof
from setpoint.text.words import count, figure

MOST_TARGETS = 2000
_REASON_CHARACTERS = 6000


@dataclass(frozen=True)
class Result:
    loop: Loop
    plan: Plan
    work: Work
    proof: Proof

    @property
    def stop(self) -> Stop | None:
        return self.work.stop or self.proof.stop

    @property
    def cost(self) -> Cost:
        return self.work.cost + self.proof.cost

    @property
    def branch(self) -> str:
        """The same name however often the run is published."""
        if self.plan.review:
            return self.plan.review.branch
        places = (PurePosixPath(finding.path).stem for finding in self.proof.targets if finding.path)
        topic = (
            re.sub(r"[^a-z0-9]+", "-", next(places, "").lower()) if self.plan.policy.picks else self.plan.mode
        )
        tag = hashlib.sha256(f"{self.plan.id} {self.work.digest}".encode()).hexdigest()[:7]
        return self.loop.branch_prefix + f"{topic[:30].strip('-')}-{tag}".lstrip("-")

    @property
    def proposal_id(self) -> str:
        return f"{self.plan.id}:proposal"

    @property
    def title(self) -> str:
        return self._title(self.proof.targets)

    @property
    def message(self) -> str:
        return prose("\n\n".join(increment.message for increment in self.work.increments), 45_000)

    @cached_property
    def new_memory(self) -> list[Entry]:
        """What the agent proposed to remember and a writer's remark vouches for."""
        review = self.plan.review
        # Nothing is remembered without a reply that says so.
        is_replied = self.plan.policy.appends and review and review.commands
        proposed = [entry for increment in self.work.increments for entry in increment.report.entries]
        return cited_by_writer(proposed, [*review.commands, *review.remarks]) if review and is_replied else []

    def commits(self, repo: Repo, onto: str) -> list[str]:
        """A commit for each increment, the last with the new memory. A repeat gives the same commits."""
        moment = self.plan.at.isoformat()
        repo = repo.with_env(GIT_AUTHOR_DATE=moment, GIT_COMMITTER_DATE=moment)
        commits = [onto]
        for number, (increment, targets) in enumerate(
            zip(self.work.increments, self.proof.batches, strict=True), 1
        ):
            tree = repo.applied(commits[-1], increment.patch)
            if number == len(self.work.increments):
                tree = self._with_memory(repo, tree)
            if tree != repo.tree_of(commits[-1]):
                message = self.commit_message(repo, self._title(targets), increment.message)
                commits.append(repo.commit(tree, commits[-1], message))
        return commits[1:]

    def commit_message(self, repo: Repo, title: str, body: str = "") -> str:
        """For a commit by the repository's configured author."""
        author = repo.attempt("var", "GIT_AUTHOR_IDENT").stdout.decode() if self.loop.flow.sign_off else ""
        return commit_message.message(title, body, "".join(author.rpartition(">")[:2]))

    def proposal(self, repo: Repo, onto: str, commits: list[str], author: str) -> Proposal:
        files = tuple(repo.changed(onto, commits[-1]))
        return Proposal(
            id=self.proposal_id,
            branch=self.branch,
            title=self.title,
            message=self.message,
            author=author,
            mode=self.plan.mode,
            commit=self.plan.base,
            commits=tuple(commits),
            remembered=(*self.plan.remembered, *self.new_memory) if self.loop.memory_path in files else (),
            files=files,
            targets=self.proof.targets[:MOST_TARGETS],
            verdict=self.proof.verdict,
            cost=self.cost,
            reason=self.proof.reason,
            url=self.plan.url,
        )

    def records_to_keep(self, stop: Stop | None) -> list[AnyRecord]:
        """What later runs must know: skipped findings, new guidance, corrections and repairs."""
        id, failed = self.plan.id, bool(stop and stop.outcome != "nothing-to-do")
        skips = [] if failed else [*self.work.skipped, *self.proof.skipped][:MOST_TARGETS]
        return [
            *(
                Parked(
                    id=f"{id}:parked:{s.finding.id}",
                    finding=s.finding,
                    reason=f"Skipped: {one_line(s.reason, 500)}",
                )
                for s in skips
            ),
            *(Remembered(id=f"{id}:{entry.id}", entry=entry) for entry in self.new_memory if not failed),
            *self._corrections(),
            *(repair for repair in self.work.repairs if not stop or repair.result == "failed"),
        ]

    def record(self, stop: Stop | None, *, branch: str | None = None, pull: int | None = None) -> Run:
        """`stop` is None for a run that proposed its change."""
        verdict, outcome = self.proof.verdict, stop.outcome if stop else "proposed"
        moved = f": {figure(verdict.before)} to {figure(verdict.after)}" if verdict.after is not None else ""
        moved += f" ({verdict.uncounted})" if verdict.uncounted else ""
        return Run(
            id=f"{self.plan.id}:{outcome}",
            mode=self.plan.mode,
            outcome=outcome,
            reason=stop.reason[:_REASON_CHARACTERS] if stop else f"Verified{moved}.",
            commit=self.plan.base,
            before=stop.before if stop and stop.before is not None else verdict.before,
            after=stop.after if stop else verdict.after,
            uncounted=stop.uncounted if stop and stop.before is not None else verdict.uncounted,
            targets=(self.proof.targets or self.work.targets)[:MOST_TARGETS],
            violations=stop.violations[:50] if stop else (),
            attention=verdict.attention,
            review=verdict.review,
            branch=branch,
            pull=pull,
            cost=self.cost,
            failure=stop.failure if stop else None,
            checkpoints=self.work.checkpoints,
            baseline=self.work.baseline,
            acted_at=self.work.acted_at,
            feedback_scope=feedback.reporting_scope(self.loop),
            url=self.plan.url,
        )

    def _corrections(self) -> list[Correction]:
        if not (review := self.plan.review) or self.plan.policy.replays:
            return []
        judged = [each for increment in self.work.increments for each in increment.report.judgements]
        output = f"{without_proof(review.body)}\n\n{review.diff}".strip()
        return feedback.corrections(self.loop, [*review.commands, *review.remarks], output, judged)

    def _title(self, targets: tuple[Finding, ...]) -> str:
        fixed = [f for f in targets if f.path and f.id in self.proof.verdict.fixed]
        if self.plan.policy.title:
            return commit_message.title(self.loop, self.plan.policy.title)
        if not fixed:
            return commit_message.title(self.loop, f"Move toward the set point ({self.loop.set_point})")
        paths, what = sorted({f.path or "" for f in fixed}), f"Fix {count(len(fixed), 'finding')}"
        places = (paths[0], PurePosixPath(paths[0]).name) if len(paths) == 1 else (count(len(paths), "file"),)
        return commit_message.title(self.loop, *(f"{what} in {place}" for place in places), what)

    def _with_memory(self, repo: Repo, tree: str) -> str:
        path = self.loop.memory_path
        listed = repo.text("--literal-pathspecs", "ls-tree", tree, "--", path)
        # A link, or a file yet to be committed, is not ours to replace. The ledger has the entries.
        if not listed.startswith("100") and (listed or (self.loop.root / path).exists()):
            return tree
        memory = Memory(decode_text(repo.read(tree, path) or b""))
        grown = memory.with_entries([*self.plan.remembered, *self.new_memory])
        return tree if grown == memory else repo.with_files(tree, {path: grown.text.encode()})
