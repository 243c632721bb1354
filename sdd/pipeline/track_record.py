"""Whether showing a model its findings has helped it in this repository. Some small models only repeat themselves."""

from collections import defaultdict, deque

from sdd.workspace.journal import Event, Run

TRIES = 10  # a model that mends one fault in three fails so many in a row about once in sixty times
_RUNS = 20  # older ones are forgotten, so a model gets another chance


class TrackRecord:
    """A listener, so that a run's later tasks learn from its earlier ones."""

    def __init__(self, earlier: list[Run]) -> None:
        self._accepted: dict[str, deque[bool]] = defaultdict(lambda: deque(maxlen=TRIES))
        self._trying: dict[object, str] = {}
        for run in earlier[-_RUNS:]:
            for event in run.events():
                self(event)

    def __call__(self, event: Event) -> None:
        task = event.get("spec"), event.get("task")
        if event["kind"] == "attempt":
            self._trying[task] = event["model"] if event["move"] in ("repair", "rewrite") else ""
        elif event["kind"] == "verdict" and (model := self._trying.pop(task, "")) and event["status"] != "errored":
            self._accepted[model].append(event["status"] == "passed")

    def unhelped(self) -> list[str]:
        return [model for model, tries in list(self._accepted.items()) if len(tries) == TRIES and not any(tries)]
