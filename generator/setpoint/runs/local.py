"""A run on a developer's machine: in scratch trees, ending in a local branch, with no GitHub."""

from collections.abc import Iterator

from msgspec.structs import replace

from setpoint import feedback
from setpoint.agents.prompt import build_prompt
from setpoint.config.load import load_memory
from setpoint.cycle import baseline, blocking_branch, pipeline
from setpoint.cycle.history import gather_history
from setpoint.cycle.job import Job
from setpoint.cycle.pipeline import Progress, run_job, run_jobs
from setpoint.cycle.result import Result
from setpoint.errors import UsageError
from setpoint.ledger.state import BranchHistory, State
from setpoint.ledger.store import Ledger
from setpoint.model.job_values import Plan, Proof, PullContext, Remark, Stop, Work
from setpoint.model.loop import Loop
from setpoint.model.measurement import Selection
from setpoint.model.records import Closed, Run, new_id, now
from setpoint.system import log
from setpoint.system.files import write_whole
from setpoint.system.git import GitError, Repo


class LocalRunner:
    """A loop as a developer's checkout sees it."""

    def __init__(self, loop: Loop, repo: Repo, *, fetch: bool = True) -> None:
        self.loop, self.repo = loop, repo
        self.ledger = Ledger(loop, repo)
        self.state = State(loop, self.ledger.read(fetch=fetch))
        self._endings = list(self._ended_branches())
        self.state.add(self._endings)

    def reported_state(self) -> State:
        """The state to report. A success in this clone does not end the scheduled runs' pause."""
        if self.ledger.shared and not self.state.pause:
            shared = State(self.loop, self.ledger.shared.read(fetch=False))
            return shared if shared.pause else self.state
        return self.state

    def plan(self, *, force: bool = False, review: PullContext | None = None) -> Plan:
        """Like a dispatch, a run by hand ignores the WIP bound and keeps off files that wait for review."""
        head, memory = self.repo.commit_of("HEAD"), load_memory(self.loop)
        for warning in memory.warnings:
            log.warn(f"{self.loop.memory_path}: {warning}")
        paused = self.state.pause if not force else None
        return Plan(
            id=new_id(),
            at=now(),
            mode="none" if paused else "iterate" if review else "cycle",
            reason=paused or "Started by hand.",
            idle="paused",
            commit=head,
            history=gather_history(self.loop, self.repo, head, self.state, () if review else self._busy()),
            baseline=baseline.latest(self.state.runs),
            remembered=tuple(memory.lacking(self.state.remembered.values())),
            review=review,
        )

    def run(self, *, force: bool = False) -> Run:
        """One whole cycle on HEAD. The user's work tree and index are never touched."""
        plan = self.plan(force=force)
        if plan.mode == "none":
            return idle_run(self.loop, plan)
        if blocked := blocking_branch.for_proposals(self.loop, self.repo.branches()):
            return Result(self.loop, plan, Work(), Proof()).record(blocked.stop(plan))
        result = run_jobs(self.loop, self.repo, plan)
        if result.stop:
            return self._record(result, result.stop)
        commits = result.commits(self.repo, plan.base)
        self.repo.run("branch", result.branch, commits[-1])
        return self._record(result, None, commits)

    def iterate(self, text: str, *, force: bool = False) -> Run:
        """Add a verified commit to the current branch. Uncommitted work stays as it is."""
        plan = self.plan(force=force, review=self._review(text))
        if plan.mode == "none":
            return idle_run(self.loop, plan)
        result = run_jobs(self.loop, self.repo, plan)
        if result.stop:
            return self._record(result, result.stop)
        log.say(result.message)
        for entry in result.new_memory:
            log.say(f"Remembered: {entry.text}")
        if not (commits := result.commits(self.repo, plan.base)):
            return self._record(result, Stop("nothing-to-do", "The agent changed nothing."))
        try:
            self.repo.run("merge", "--quiet", "--ff-only", commits[-1])
        except GitError as error:
            self._record(result, None, commits)
            raise GitError(
                error.message, f"commit or stash your work, then `git cherry-pick {commits[-1][:12]}`"
            ) from None
        return self._record(result, None, commits)

    def _review(self, text: str) -> PullContext:
        if not (branch := self.repo.current_branch()):
            raise UsageError(
                "HEAD is not on a branch", "switch to the loop's branch first: `git switch BRANCH`"
            )
        head, history = self.repo.commit_of("HEAD"), self.state.branches.get(branch)
        default, work = self.repo.default_branch(), history.main_proposal if history else None
        starts = [default, f"origin/{default}", *([work.commit] if work else [])]
        origin = self.repo.merge_base(head, *filter(None, map(self.repo.resolve, starts))) or head
        return PullContext(
            branch=branch,
            head=head,
            origin=origin,
            body=work.message if work else "",
            diff=self.repo.diff(origin, head),
            targets=work.targets if work else (),
            commands=(Remark("1", self.repo.user_name(), text),),
        )

    def _record(self, result: Result, stop: Stop | None, commits: list[str] | None = None) -> Run:
        run = result.record(stop, branch=result.branch if commits else None)
        history = self.state.branches.get(result.branch)
        is_new_story = result.plan.policy.new_work or (history and history.is_local)
        proposal = (
            [result.proposal(self.repo, result.plan.base, commits, "")] if commits and is_new_story else []
        )
        records = [*self._endings, *proposal, *result.records_to_keep(stop), run]
        self.ledger.local.append(records)
        self.state.add(records)
        if self.loop.feedback:
            self.ledger.local.append(feedback.report_to_server(self.loop, self.ledger.local.read()))
        if result.work.transcript:
            write_whole(
                self.ledger.local.path.with_suffix(".transcript.txt"), result.work.transcript.encode()
            )
        return run

    def _ended_branches(self) -> Iterator[Closed]:
        for branch, history in self.state.branches.items():
            if history.is_local and not history.closed:
                merged = self._is_merged(history)
                is_current = merged and self.repo.current_branch() == branch
                if (merged and not is_current) or not self.repo.resolve(f"refs/heads/{branch}"):
                    corrected = len(history.proposals) > 1
                    yield Closed(
                        id=f"closed:{branch}",
                        branch=branch,
                        pull=None,
                        merged=merged,
                        by_person=merged,
                        corrected=corrected,
                    )

    def _is_merged(self, history: BranchHistory) -> bool:
        """After a squash or a rebase, HEAD has the branch's files and none of its commits."""
        if self.repo.is_ancestor(history.main_proposal.commits[-1], "HEAD"):
            return True
        if not (tip := self.repo.resolve(history.proposals[-1].commits[-1])):
            return False
        files = set(self.repo.changed(history.main_proposal.commit, tip))
        return bool(files) and files.isdisjoint(self.repo.changed(tip, "HEAD"))

    def _busy(self) -> Iterator[str | None]:
        """Files that a waiting branch changes, unless HEAD has changed them since, as a squash merge does."""
        for history in self.state.branches.values():
            if not history.closed and self.repo.resolve(history.main_proposal.commit):
                moved = set(self.repo.changed(history.main_proposal.commit, "HEAD"))
                if waiting := {path for proposal in history.proposals for path in proposal.files} - moved:
                    yield from waiting | {f.path for f in history.main_proposal.targets if f.path is None}


def run(loop: Loop, repo: Repo, *, force: bool = False) -> Run:
    return LocalRunner(loop, repo).run(force=force)


def idle_run(loop: Loop, plan: Plan) -> Run:
    """The answer of a run that the gate stopped. The ledger does not keep it."""
    return Result(loop, plan, Work(), Proof()).record(Stop(plan.idle, plan.reason))


def dry_run(loop: Loop, repo: Repo, plan: Plan) -> tuple[Run, Selection, str]:
    """How a run would start: its batch and its prompt. Calls no agent and records nothing."""
    prompts = []

    def describe(job: Job, so_far: Progress) -> Progress:
        selection = so_far.selection or Selection([])
        prompts.append(build_prompt(loop, job.tree.path, plan, selection, can_preview=True))
        return replace(so_far, stop=Stop("nothing-to-do", f"A dry run. It would pick {selection.reason}"))

    done = run_job((pipeline.set_up, pipeline.sense, pipeline.control, describe), loop, repo, plan)
    run = Result(loop, plan, done.handed_work(), Proof()).record(done.stop)
    return run, done.selection or Selection([]), "".join(prompts)
