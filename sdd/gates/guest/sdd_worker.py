"""`sdd_worker.py ROUTE` reads a job, then answers one JSON request a line: do these tests pass with this mutant?

Each request runs in a fork. The route says how late the fork is made, and so how much the mutants share:
  swap    pytest has collected the tests, and the fork swaps new code into the live functions
  refork  pytest has found the test files, and the fork imports the project and collects
  fresh   nothing is loaded, not even pytest. Where there is no fork, the process answers one request and ends
"""

from __future__ import annotations

import gc
import json
import mmap
import os
import signal
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib import import_module
from typing import Any, NoReturn

if sys.platform != "win32":
    import resource

VERDICTS = ("crashed", "passed", "failed", "unsound")


class Server:
    def __init__(self, route: str) -> None:
        self.route, self._pid, self._parent = route, os.getpid(), os.getppid()
        self.request: dict[str, Any] = {}
        self._requests, self._answers = os.fdopen(os.dup(0)), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDWR), 0)
        os.dup2(2, 1)
        self._state = mmap.mmap(-1, 8)  # the last test started, and the verdict: it outlives a fork that is killed
        self._is_alone = False  # while it forks for a request, with no other thread
        self._seeded = False
        if route != "fresh" and hasattr(os, "fork"):
            self._spare_fork_handlers()
            self._watch_seed()
            import_module("sdd_trial")  # while the job is still being worked out
            import_module("_pytest.config").get_config()  # this imports pytest's own plug-ins
        self.job: dict[str, Any] = json.loads(self._requests.readline())

    def _spare_fork_handlers(self) -> None:
        """`threading` and `logging` clear up after the threads that a fork loses, which is dear even with none."""
        usual = os.register_at_fork

        def spared(handler: Callable[[], object]) -> Callable[[], object]:
            return lambda: self._is_alone or handler()

        vars(os)["register_at_fork"] = lambda **given: usual(**{when: spared(given[when]) for when in given})
        import_module("logging")
        os.register_at_fork = usual

    def _watch_seed(self) -> None:
        """A fork reseeds `random`. That would make chance of the tests of a project that sets a seed on import."""
        random: Any = import_module("random")
        usual = random.seed

        @wraps(usual)
        def seed(*arguments: object, **options: object) -> None:
            self._seeded = True
            usual(*arguments, **options)

        random.seed = seed

    def fork(self, prepare: Callable[[dict[str, Any], bytes], None] = lambda *_: None) -> None:
        """Serves until the input ends. Returns only in a child, which has a request to carry out.

        `prepare` gets each mutant and its file's original before the fork, so later children gain from what it keeps.
        """
        folder = import_module("sdd_folder").Folder([os.getcwd(), self.job["temp"]])
        draws = self._seeded and sys.modules["random"].getstate()
        self._kept = folder, prepare, draws  # a child that freed these would have to copy their pages
        gc.freeze()
        self._cap_memory()
        self._say("ready")
        for line in self._requests:
            self.request = json.loads(line)
            struct.pack_into("ii", self._state, 0, -1, 0)
            if mutant := self.request["mutant"]:
                original, (start, end, text) = folder.original(mutant["file"]), mutant["edit"]
                mutant["content"] = original[:start] + text.encode("latin-1") + original[end:]
                prepare(mutant, original)
                folder.plant(mutant["file"], mutant["content"])
            if not hasattr(os, "fork"):
                return
            self._is_alone = len(sys._current_frames()) == 1
            child = os.fork()
            self._is_alone = False
            if not child:
                os.setpgid(0, 0)
                if draws:
                    sys.modules["random"].setstate(draws)
                self._parent, self._pid = self._pid, os.getpid()
                self.allow(self.job["start_seconds"])
                return
            status = os.waitpid(child, 0)[1]
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)
            test, verdict = struct.unpack("ii", self._state)
            timers = {signal.SIGPROF.value: "timeout", signal.SIGALRM.value: "stalled"}
            self._say([timers.get(os.WTERMSIG(status), VERDICTS[verdict]), test, folder.tidy()])
        os._exit(0)

    def begin(self, test: int, timed: bool) -> None:
        """A test that the traced run has not `timed` is allowed as long as the slowest."""
        if os.getppid() != self._parent:
            os._exit(0)  # the check was interrupted
        struct.pack_into("i", self._state, 0, test)
        self.allow(self.job["seconds"][test] if timed else max(self.job["seconds"]))

    def allow(self, usual: float) -> None:
        """An endless loop is stopped by its processor time, which other work on the machine does not stretch."""
        if hasattr(signal, "setitimer"):
            patience = 4 if self.route == "fresh" else 1
            signal.setitimer(signal.ITIMER_PROF, patience * (0.3 + 8 * usual))
            signal.setitimer(signal.ITIMER_REAL, patience * (2 + 20 * usual))

    def finish(self, verdict: str) -> NoReturn:
        if self.request and os.getpid() == self._pid:  # and not a fork that a test made
            struct.pack_into("i", self._state, 4, VERDICTS.index(verdict))
            if not hasattr(os, "fork"):
                self._say([verdict, struct.unpack("ii", self._state)[0], False])
        os._exit(0)

    def _say(self, answer: object) -> None:
        os.write(self._answers, json.dumps(answer).encode() + b"\n")

    def _cap_memory(self) -> None:
        """A mutant that loops often allocates as it goes. Forks inherit the limit."""
        with suppress(OSError, ValueError), open("/proc/self/statm", "rb", 0) as file:
            used = int(file.read().split()[5]) * mmap.PAGESIZE
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (used + (self.job["memory_mb"] << 20), hard))


if __name__ == "__main__":
    server = Server(sys.argv[1])
    try:
        if server.route == "fresh":
            server.fork()
        if server.route == "fresh" or hasattr(os, "fork"):
            import_module("sdd_trial").run(server)
    finally:
        server.finish("failed")  # pytest gave up before it ran the tests
