"""`sdd check --fix`"""

from sdd.core.text import one_line
from sdd.gates.change import Options
from sdd.gates.fixes import fixed_files
from sdd.pipeline.check import change_between
from sdd.workspace import transaction
from sdd.workspace.project import Project


def fix_work_tree(project: Project, options: Options, *, staged: bool, everything: bool) -> str:
    """Returns what it did. The index is left alone, so a partly staged file stays partly staged."""
    repo = project.repo
    head = repo.resolve("HEAD")
    before = repo.empty if everything else repo.commit(head)
    with transaction.exclusive(project.root):
        chosen = repo.index(head) if staged else project.work_tree()
        after = repo.from_disk(chosen, before.differences(chosen))
        files = fixed_files(change_between(project, before, after, options))
        if not files:
            return "There is nothing to fix."
        transaction.apply_as_run(project.root, "fix", {path: after.get(path) for path in files}, files)
    return (
        f"Fixed {one_line(', '.join(files))}. {'`git add` stages the fixes, and ' * staged}`sdd undo` takes them back."
    )
