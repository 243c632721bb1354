"""Runs mypy for the types gate. Requests and answers are lines of JSON, and mypy loads while the first is written.

`sdd_mypy.py once` reads mypy's arguments, and then behaves as mypy does.
`sdd_mypy.py serve FLAGS...` keeps the program in memory, and answers until its input ends.
"""

from __future__ import annotations

import gc
import json
import os
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn


def once() -> None:
    from mypy.main import main
    from mypy.version import __version__

    # The phases are internal to mypy, so another version of it is left to run them itself.
    phases = import_module("sdd_phases") if __version__.startswith("2.5.") else None
    if not (request := sys.stdin.readline()):
        return
    folder, os.environ["MYPYPATH"], cache, arguments = json.loads(request)
    os.chdir(folder)
    arguments = [f"--cache-dir={cache}", *_understood(arguments)]
    # Stopped between its phases, mypy leaves a cache that pairs a file's new source with its old errors.
    unfinished = Path(cache, "unfinished")
    if unfinished.exists():
        shutil.rmtree(cache)
    if answer := phases and phases.check(arguments):
        print(flush=True)  # plug-ins print
        sys.stdout.buffer.write(os.fsencode("".join(f"{line}\n" for line in answer[1])))
        _end(answer[0])
    os.makedirs(cache, exist_ok=True)
    unfinished.touch()
    try:
        main(args=["--raise-exceptions", *arguments], clean_exit=True)  # so that a crash leaves the mark
        status = 0
    except SystemExit as ended:
        status = ended.code if isinstance(ended.code, int) else 2
    unfinished.unlink(missing_ok=True)
    _end(status)


def _understood(flags: list[str]) -> list[str]:
    """The project's mypy may be older than 1.14, and it refuses an error code that it does not have."""
    from mypy.errorcodes import error_codes

    return [each for each in flags if each != "--enable-error-code=deprecated" or "deprecated" in error_codes]


def _end(status: int) -> NoReturn:
    """Without freeing the program, which takes long."""
    sys.stdout.flush()
    os._exit(status)


def serve(flags: list[str]) -> None:
    """Ends, with no answer, when a new process would do better. Asked for `null`, it only looks for that."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # plug-ins print
    if TYPE_CHECKING:
        from sdd.gates.guest.sdd_program import Blocked, Outdated, Program
    else:  # sdd is not installed for this interpreter, but this folder is on its path
        from sdd_program import Blocked, Outdated, Program

    program = Program(_understood(flags))
    for count, request in enumerate(sys.stdin):
        try:
            if question := json.loads(request):
                answer = [False, program.check(*question)]
            else:
                program.require_same_libraries()
                answer = [False, ""]
        except Blocked as error:
            answer = [True, str(error)]
        except Outdated:
            os._exit(0)
        print(json.dumps(answer), file=answers, flush=True)
        # Replaced syntax trees are cycles. They are collected here, where no one is waiting, and the first are exempt.
        if count == 0:
            gc.freeze()
        elif count % 16 == 0:
            gc.collect()


if __name__ == "__main__":
    gc.disable()
    if sys.argv[1] == "serve":
        serve(sys.argv[2:])
    else:
        once()
