"""One attempt's calls to the model, from the breaker's move to a mended candidate."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sdd.core.model import Request, estimate_tokens
from sdd.core.paths import is_python
from sdd.core.task import Candidate, Task
from sdd.core.text import shorten
from sdd.gates.change import Change
from sdd.pipeline.breaker import Attempt, Move
from sdd.pipeline.budget import Stopped
from sdd.pipeline.caller import Caller
from sdd.pipeline.mend import mended
from sdd.pipeline.spec_tests import free_test_path
from sdd.pipeline.stops import needs_dependency
from sdd.pipeline.workbench import Copy
from sdd.prompt import wording
from sdd.prompt.context import Context
from sdd.prompt.edits import candidate_of
from sdd.prompt.feedback import feedback
from sdd.prompt.masking import Mask
from sdd.prompt.reply import Answer, Unusable, is_complete, read_reply
from sdd.workspace.journal import Log
from sdd.workspace.tree import Tree

_READS = 3  # rounds of reading in one attempt
_SAMPLING = 0.7  # the temperature at which a model that is stuck tries again
_AFRESH = ("rewrite", "restart")
NOTHING = Candidate({})


@dataclass(frozen=True)
class Proposer:
    start: Change
    task: Task
    context: Context
    caller: Caller
    mask: Mask
    temperature: float = 0.0
    sample: int = 0

    @property
    def extra_tests(self) -> str:
        """The new file for tests that close gaps: beside the task's own, which are frozen."""
        return free_test_path(self.start, "more")

    def draft_tests(self, model: str, log: Log) -> Candidate:
        path, tree = free_test_path(self.start, "spec"), self.start.before
        modules = {each: self.start.layout.module_of(each) for each in self.task.writes if is_python(each)}
        request = self._request(wording.first_tests(self.task, self.context, tree, modules, path), 0.0, 0)
        answer = self._answer(model, request, (path,), tree, log)
        return mended(self.start, candidate_of(answer, tree, NOTHING, self.mask), answer, NOTHING, [])

    def _request(self, conversation: wording.Conversation, temperature: float, seed: int) -> Request:
        longest = self.start.hub.settings.max_reply_tokens
        return Request(conversation, longest, max(temperature, self.temperature), seed=1000 * self.sample + seed)

    def propose(self, model: str, move: Move, attempts: Sequence[Attempt], log: Log) -> Candidate:
        """Raises Unusable for a failed attempt, and Stopped if no attempt could help."""
        base = None if move.base is None else attempts[move.base]
        candidate = (base and base.candidate) or NOTHING
        conversation = self._conversation(move, base, attempts)
        writes = (self.extra_tests,) if move.kind == "more-tests" else self.task.writes
        stuck = move.kind in _AFRESH or move.trip or (attempts and attempts[-1].candidate is None)
        temperature = _SAMPLING if stuck else 0.0
        cut_off = any(each.cut_off for each in attempts if each.move.rung == move.rung)
        earlier = candidate
        for piece, paths in self._pieces(writes) if cut_off else [("", writes)]:
            so_far = self._tree(earlier), self._tree(candidate)
            asked = wording.adding(conversation, wording.only(piece, *so_far)) if piece else conversation
            request = self._request(asked, temperature, len(attempts))
            answer = self._answer(model, request, paths, self._tree(candidate), log)
            merged = candidate_of(answer, self.start.before, candidate, self.mask)
            faults = base.verdict.findings if base and not piece else []
            candidate = mended(self.start, merged, answer, candidate if not piece else NOTHING, faults)
        if not candidate.files:
            raise Unusable("no-change", "The reply changed nothing. Write the code that the task asks for.")
        return candidate

    def _tree(self, candidate: Candidate | None) -> Tree:
        return self.start.before.with_files((candidate or NOTHING).files)

    def _problems(self, attempt: Attempt) -> str:
        assert self.start.brief
        homes = (path for path, _ in self.context.symbols)
        sources = [*homes, *self.task.reads, *self.task.writes, *self.start.brief.contracts]
        return feedback(attempt.verdict, self._tree(attempt.candidate), list(filter(is_python, sources)))

    def _conversation(self, move: Move, base: Attempt | None, attempts: Sequence[Attempt]) -> wording.Conversation:
        again = move.kind in _AFRESH or base is not None
        mistakes = self._problems(attempts[-1]) if move.kind == "rewrite" else ""
        conversation = wording.opening(self.task, self.context, again=again, mistakes=mistakes)
        if base and move.kind == "more-tests":
            tree = self._tree(base.candidate)
            conversation = wording.more_tests(self.task, self.context, tree, self.extra_tests, self._problems(base))
        elif base:
            tree = self._tree(base.candidate)
            conversation = wording.repair(conversation, self.start.before, tree, self._problems(base))
        if move.kind in ("repair", "more-tests") and attempts[-1] is not base and not attempts[-1].cut_off:
            conversation = wording.adding(conversation, wording.setback(self._problems(attempts[-1])))
        return conversation

    def _pieces(self, writes: tuple[str, ...]) -> list[tuple[str, tuple[str, ...]]]:
        """After a cut-off, each stub or file is asked for alone."""
        return [
            (f"`{name}` of {path}" if name else f"what changes in {path}", (path,))
            for path in writes
            for name in self.context.stubs.get(path, [""])
        ]

    def _answer(self, model: str, request: Request, writes: tuple[str, ...], tree: Tree, log: Log) -> Answer:
        stubs = self.context.stubs.get(writes[0], []) if len(writes) == 1 else []
        if model.startswith("command:"):
            request, stubs = (
                replace(request, messages=wording.for_agent(request.messages), workbench=Copy(tree, writes)),
                [],
            )
        for _ in range(_READS + 1):
            reply = self.caller.ask(model, request, log, lambda text: is_complete(text, tree.text(writes[0]), stubs))
            if reply.cut_off:
                raise Unusable("cut-off", "The reply was cut off at its token limit.")
            answer = read_reply(reply.text, writes, tree)
            if answer.contradiction:
                said = shorten(answer.contradiction, 600)
                raise Stopped("spec-conflict", f"The model says that the spec cannot be met: {said}\nCorrect the spec.")
            if answer.needs:
                raise needs_dependency(tree, self.start.python, answer.needs)
            if not answer.reads:
                return answer
            shown = "\n\n".join(wording.requested(path, self._readable(path)) for path in answer.reads[:_READS])
            request = wording.continued(request, reply.text, shown)
        raise Unusable("no-code", "You have read enough. Send code.")

    def _readable(self, written: str) -> str | None:
        """An untracked file may be private, even where git does not ignore it."""
        path, tree = posixpath.normpath(written), self.start.before
        if not tree.is_file(path) or path not in self.start.once("tracked", self.start.project.repo.listed):
            return None
        text = tree.text(path)
        if "\0" in text or estimate_tokens(text) > self.start.hub.settings.context_tokens // _READS:
            return None
        self.mask.learn(text, path)
        return text
