"""`sdd check`: which two trees to compare, and under whose rules."""

import os
from dataclasses import replace

from sdd.core.errors import HubError, SddError
from sdd.core.finding import Finding, GateResult, Outcome, Verdict
from sdd.gates import lineup
from sdd.gates.change import Change, Options
from sdd.gates.syntax import is_oversized
from sdd.hub.dialects import is_checklist
from sdd.hub.goalposts import governing, loosening
from sdd.hub.load import has_hub, load_hub
from sdd.pipeline.head_start import start_mypy
from sdd.pipeline.judge import judge
from sdd.workspace.git import Repository
from sdd.workspace.project import Project
from sdd.workspace.tree import Tree

_ADOPTION_GATES = ("syntax", "secrets")
_ADOPTING = "this change adopts sdd, so only syntax and secrets can block it"
_NO_HUB = "There is no hub, so the built-in sdd:python baseline applies. `sdd init` writes one."


def change_between(project: Project, before: Tree, after: Tree, options: Options) -> Change:
    head = load_hub(after, project.cache)
    try:
        base = load_hub(before, project.cache) if has_hub(before) else head
    except HubError:
        base = head  # the change mends a broken hub
    hub, loosenings = governing(base, head, after)
    if has_hub(before) and not has_hub(after):
        loosenings.append(loosening("rules/baseline.yaml", "removes the baseline"))
    new_gates = frozenset(gate.name for gate in head.gates) - {gate.name for gate in base.gates}
    return Change(project, before, after, hub, options, loosenings=tuple(loosenings), new_gates=new_gates)


def check_trees(
    project: Project, parents: list[Tree], after: Tree, options: Options, *, audit: bool = False
) -> Verdict:
    """A merge answers only for what is in none of its parents."""
    adoption = not audit and (not parents[0].entries or (has_hub(after) and not any(map(has_hub, parents))))
    gates = tuple(name for name in options.gates if not adoption or name in _ADOPTION_GATES)
    why = _ADOPTING
    if "syntax" in gates and _is_too_large(project, parents[0], after):
        gates, why = ("syntax",), "a file is too large to check"
    start_mypy(project, parents[0], after, replace(options, gates=gates))
    change = change_between(project, parents[0], after, replace(options, gates=gates))
    _validate_checklists(change)
    verdict = judge(change)
    for parent in parents[1:]:
        if verdict.findings:
            other = judge(change_between(project, parent, after, change.options))
            verdict = replace(verdict, gates=tuple(map(_common, verdict.gates, other.gates)))
    ran = {gate.name: gate for gate in verdict.gates}
    asked = lineup(replace(change, options=options))
    results = tuple(ran.get(name, GateResult(name, Outcome(skipped=why))) for name in asked)
    if verdict.findings != last_findings(project):
        project.cache.put("last findings", verdict.findings)
    return replace(verdict, gates=results, notes=verdict.notes if has_hub(after) else (*verdict.notes, _NO_HUB))


def _is_too_large(project: Project, before: Tree, after: Tree) -> bool:
    """The other gates would take minutes over such a file. They do once it is waived."""
    large = {path for path in before.differences(after) if is_oversized(after, path)}
    findings = judge(change_between(project, before, after, Options(("syntax",)))).findings if large else ()
    return any(each.path in large for each in findings)


def last_findings(project: Project) -> list[Finding]:
    """Of this work tree's last check, for `sdd allow`."""
    return project.cache.get("last findings") or []


def _validate_checklists(change: Change) -> None:
    if checklists := [path for path in change.paths if is_checklist(path) and change.after.is_file(path)]:
        from sdd.hub.tasks import require_readable

        for path in checklists:
            require_readable(change.before, change.after, path)


def _common(ours: GateResult, theirs: GateResult) -> GateResult:
    shared = {each.fingerprint for each in theirs.outcome.findings}
    findings = tuple(each for each in ours.outcome.findings if each.fingerprint in shared)
    return replace(ours, outcome=replace(ours.outcome, findings=findings), error=ours.error or theirs.error)


def check_uncommitted(project: Project, options: Options, *, staged: bool) -> Verdict:
    repo = project.repo
    head = repo.resolve("HEAD")
    after = repo.index(head) if staged else repo.work_tree(head)
    parents = [repo.commit(sha) for sha in (head, *repo.merging())]
    # Uncommitted files with no commit yet are not a commit that adopts sdd, and are judged in full.
    return check_trees(project, parents, after, options, audit=not staged and head is None and not has_hub(after))


def check_all(project: Project, options: Options) -> Verdict:
    return check_trees(project, [project.repo.empty], project.work_tree(), options, audit=True)


def check_since(project: Project, ref: str, options: Options) -> Verdict:
    from sdd.workspace import history

    repo = project.repo
    head = repo.resolve("HEAD")
    if head is None:
        raise SddError("There are no commits to check yet. Use `sdd check --staged`.")
    base = history.merge_base(repo, ref, head)
    commits = tuple(history.commits(repo, head, base))
    verdict = check_trees(project, [repo.commit(base)], repo.commit(head), replace(options, commits=commits))
    return verdict if commits else replace(verdict, notes=(*verdict.notes, f"HEAD has no commits that `{ref}` lacks."))


def check_push(project: Project, lines: list[str], options: Options) -> Verdict:
    """Judges the commits that no remote is known to have. `lines` are what git gives a pre-push hook."""
    from sdd.workspace import history

    repo, verdicts = project.repo, []
    for local, theirs in _pushed(lines).items():
        tip, replaced = (repo.resolve(name) if name.strip("0") else None for name in (local, theirs))
        if tip and (commits := history.commits(repo, tip, "--remotes", *filter(None, [replaced]))):
            parents = [repo.commit(sha) for sha in _push_bases(repo, commits)] or [repo.empty]
            verdicts.append(check_trees(project, parents, repo.commit(tip), replace(options, commits=tuple(commits))))
            if verdicts[-1].exit_code:
                break
    nothing = Verdict(tuple(GateResult(name, Outcome(skipped="no new commits are pushed")) for name in options.gates))
    return verdicts[-1] if verdicts else nothing


def _pushed(lines: list[str]) -> dict[str, str]:
    """Each commit being pushed, and the one that it replaces. A name of zeros stands for none."""
    updates = {row[1]: row[3] for row in map(str.split, lines) if len(row) == 4}
    if updates or not os.environ.get("PRE_COMMIT"):
        return updates
    # pre-commit and prek read git's input themselves.
    local = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
    return {local: os.environ.get("PRE_COMMIT_FROM_REF", "0")}


def _push_bases(repo: Repository, commits: list[tuple[str, list[str]]]) -> list[str]:
    """The published commits that the new ones build on, or else the new one that adopted sdd or began the history."""
    new, tip = [sha for sha, _ in commits], commits[-1][0]
    parents = dict.fromkeys(parent for _, parents in reversed(commits) for parent in parents)
    published = sorted(parents.keys() - new, key=list(parents).index)
    if published and (any(has_hub(repo.commit(sha)) for sha in published) or not has_hub(repo.commit(tip))):
        return published
    start = next((sha for sha in new if has_hub(repo.commit(sha))), new[0])
    return published if start == tip else [start]
