"""The only code that changes a user's source files: all of them or none, and never over someone else's edit.

Each write is logged first, with the old content, as `<run>/writes/<n>.pending`. The log is renamed to `.done` once
every file is in place, and removed once it is taken back. The next run rolls back whatever is still pending.
"""

import base64
import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sdd import __version__
from sdd.core.errors import SddError
from sdd.workspace.files import drafted, write_atomically
from sdd.workspace.journal import FORMAT, Run, data_folder, runs

Files = Mapping[str, bytes | None]


class Conflict(SddError):
    """A file is not as sdd last saw it."""


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Held by every command that writes."""
    lock = FileLock(data_folder(root) / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise SddError("Another sdd command is changing this work tree. Wait for it to finish.") from None
    try:
        for log in root.glob(".sdd/runs/*/writes/*.pending"):
            _roll_back(root, log)
        yield
    finally:
        lock.release()


def on_disk(root: Path, path: str) -> bytes | None:
    file = root / path
    if file.resolve() != root.resolve() / path:
        raise Conflict(f"{path} is reached through a symbolic link, and sdd does not write through one.")
    return file.read_bytes() if file.exists() else None


def apply_as_run(root: Path, command: str, expected: Files, files: Files) -> None:
    """For a command that only writes, so that `sdd undo` takes it back."""
    run = Run.start(root)
    run.record("run", format=FORMAT, command=command, sdd=__version__)
    apply(root, run, expected, files)


def apply(root: Path, run: Run, expected: Files, files: Files) -> None:
    """Every file is drafted before any is replaced, so a full disk stops it while there is nothing to take back."""
    _require_unedited(root, expected, files)
    folders = {str(parent) for path in files for parent in Path(path).parents if not (root / parent).exists()}
    entries = {
        path: {
            "before": _pack(expected[path]),
            "after": _pack(data),
            "mode": None if expected[path] is None else (root / path).stat().st_mode & 0o7777,
        }
        for path, data in files.items()
    }
    log = run.folder / "writes" / f"{len(list(run.folder.glob('writes/*'))):05}.pending"
    record = {"files": entries, "folders": sorted(folders, reverse=True)}
    write_atomically(log, json.dumps(record).encode(), 0o600, durable=True)
    try:
        with ExitStack() as stack:
            drafts = {
                path: stack.enter_context(drafted(root / path, data, durable=True))
                for path, data in files.items()
                if data is not None
            }
            _require_unedited(root, expected, files)
            for path in files:
                if path in drafts:
                    drafts[path].replace(root / path)
                else:
                    (root / path).unlink(missing_ok=True)
        log.rename(log.with_suffix(".done"))
    except BaseException:
        if log.exists():
            _roll_back(root, log)
        raise


def _require_unedited(root: Path, expected: Files, files: Files) -> None:
    if edited := [path for path in files if on_disk(root, path) != expected[path]]:
        raise Conflict(f"{', '.join(edited)} changed while sdd was working, so nothing was written.")


def undo(root: Path) -> tuple[Run, list[str]]:
    """Takes back the latest run that still has changes in the work tree."""
    for run in reversed(runs(root)):
        if logs := sorted(run.folder.glob("writes/*.done"), reverse=True):
            break
    else:
        raise SddError("There is nothing to undo: no run has changes left in this work tree.")
    state: dict[str, bytes | None] = {}
    for log in logs:
        for path, entry in json.loads(log.read_bytes())["files"].items():
            if state.setdefault(path, on_disk(root, path)) not in (_unpack(entry["after"]), _unpack(entry["before"])):
                raise Conflict(
                    f"{path} was edited after run {run.id}. Undoing would lose that edit, so nothing was changed."
                )
            state[path] = _unpack(entry["before"])
    for log in logs:
        _roll_back(root, log.rename(log.with_suffix(".pending")))
    run.record("undone")
    return run, sorted(state)


def _roll_back(root: Path, log: Path) -> None:
    record = json.loads(log.read_bytes())
    for path, entry in record["files"].items():
        for draft in (root / path).parent.glob(".*.sdd-tmp"):
            draft.unlink()
        if on_disk(root, path) == _unpack(entry["after"]):
            _put(root / path, _unpack(entry["before"]), entry["mode"])
    for folder in record["folders"]:
        with suppress(OSError):
            (root / folder).rmdir()
    log.unlink()


def _put(file: Path, data: bytes | None, mode: int | None) -> None:
    if data is None:
        file.unlink(missing_ok=True)
    else:
        write_atomically(file, data, mode, durable=True)


def _pack(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()


def _unpack(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)
