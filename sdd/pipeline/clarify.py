"""The answer to a gap in a spec goes into the spec, so that every later run and reader has it too."""

from sdd.core.text import decode, encode_like, printable
from sdd.workspace import transaction
from sdd.workspace.diff import patch
from sdd.workspace.project import Project
from sdd.workspace.secrets import redact


def clarify(project: Project, spec: str, task: str, answer: str) -> str:
    """Returns the change as a patch. It is a run of its own, which `sdd undo` takes back."""
    path = f"{spec}/spec.md"
    quoted = "".join(f"> {line}".rstrip() + "\n" for line in map(printable, redact(answer).strip().splitlines()))
    with transaction.exclusive(project.root):
        old = transaction.on_disk(project.root, path)
        text = decode(path, old or b"")
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        new = encode_like(path, f"{text}{gap}## Clarification of {task}\n\n{quoted}", old)
        transaction.apply_as_run(project.root, "clarify", {path: old}, {path: new})
    before, after = (project.repo.empty.with_files({path: data}) for data in (old, new))
    return redact(patch(before, after).decode(errors="replace"))
