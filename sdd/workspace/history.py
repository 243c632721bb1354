"""Ranges of commits, and new ones."""

import git

from sdd.core.errors import SddError, ToolError
from sdd.workspace.git import Repository


def merge_base(repo: Repository, ref: str, head: str) -> str:
    fetch = "Fetch the full history: `git fetch --unshallow`, `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab."
    base = repo.resolve(ref)
    if base is None:
        raise SddError(f"`{ref}` is not a commit in this clone. Check the name. {fetch}")
    try:
        return str(git.Git(repo.root).merge_base(base, head))
    except git.GitCommandError:
        raise SddError(f"`{ref}` shares no history with the commit being checked. {fetch}") from None


def commits(repo: Repository, head: str, *excluded: str) -> list[tuple[str, list[str]]]:
    """Each commit that `head` has and `excluded` lack, with its parents, oldest first."""
    command = git.Git(repo.root)
    rows = [
        row.split()
        for row in command.rev_list(
            "--reverse", "--topo-order", "--parents", head, "--not", *excluded, "--"
        ).splitlines()
    ]
    shallow = repo.root / command.rev_parse("--git-path", "shallow")
    if shallow.exists() and {row[0] for row in rows} & set(shallow.read_text().split()):
        raise SddError("This shallow clone lacks some of the commits to check. Run `git fetch --unshallow`.")
    return [(row[0], row[1:]) for row in rows]


def commit_paths(repo: Repository, paths: list[str], message: str) -> str:
    """Commits these paths alone. What else the user has staged stays staged."""
    command = git.Git(repo.root)
    command.update_environment(GIT_LITERAL_PATHSPECS="1")
    try:
        command.add("--intent-to-add", "--", *(path for path in paths if (repo.root / path).exists()))
        command.commit("-q", "--only", "-m", message, "--", *paths)
    except git.GitCommandError as error:
        raise ToolError(f"The task is applied, but `git commit` failed: {error.stderr.strip()}") from None
    return str(command.rev_parse("HEAD"))
