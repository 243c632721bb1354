"""Jobs that this process shares with forks of itself. Each takes the next job that is left."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

Job = Callable[[], list[str]]
_WIDTH = 4  # bytes of a job's number


class Shared:
    def __init__(self, jobs: Sequence[Job], forks: int, fork: Callable[[], int]) -> None:
        self._jobs = jobs
        self._done: dict[int, list[str]] = {}
        self._queue = TemporaryFile(buffering=0)  # noqa: SIM115 - forks share its position
        self._queue.write(b"".join(at.to_bytes(_WIDTH, "big") for at in range(len(jobs))))
        self._queue.seek(0)
        self._helpers = [self._start_helper(fork) for _ in range(forks)]

    def _start_helper(self, fork: Callable[[], int]) -> tuple[int, IO[str]]:
        parent, results = os.getpid(), TemporaryFile("w+")  # noqa: SIM115 - read in `results`
        if not (child := fork()):
            try:
                while os.getppid() == parent and self.take_one():
                    pass
                print(json.dumps(list(self._done.items())), file=results, flush=True)
            finally:
                os._exit(0)
        return child, results

    def is_in_hand(self) -> bool:
        """Whether the forks have more to take."""
        return bool(self._helpers) and self._queue.tell() < _WIDTH * len(self._jobs)

    def take_one(self) -> bool:
        if taken := self._queue.read(_WIDTH):
            at = int.from_bytes(taken, "big")
            self._done[at] = self._jobs[at]()
        return bool(taken)

    def results(self) -> list[str]:
        """Waits for the forks. A job that none has reported, because it crashed or was killed, is done here."""
        for child, results in self._helpers:
            os.waitpid(child, 0)
            with results, suppress(ValueError):
                results.seek(0)
                self._done.update(json.load(results))
        self._queue.close()
        return [line for at, job in enumerate(self._jobs) for line in (self._done[at] if at in self._done else job())]
