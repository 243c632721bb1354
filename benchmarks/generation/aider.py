"""aider, with its analytics, update checks and downloads off."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.environments import environment
from benchmarks.generation.loops import REPLY_TOKENS, SOURCE, Problem, Result
from sdd.evals.suite import write_files
from sdd.models import addresses

SECONDS = 300
_QUIET = (
    "--no-analytics --no-check-update --no-show-release-notes --no-show-model-warnings --no-detect-urls "
    "--disable-playwright --no-suggest-shell-commands --no-git --map-tokens 0 --yes-always --no-stream --no-pretty"
)


def command(model: str, home: Path) -> tuple[list[str], dict[str, str]]:
    """For an `ollama:` model, through its OpenAI endpoint. aider keeps its files in `home`."""
    name = f"openai/{model.removeprefix('ollama:')}"
    about = {"max_input_tokens": 8192, "max_output_tokens": REPLY_TOKENS, "litellm_provider": "openai", "mode": "chat"}
    (home / "meta.json").write_text(json.dumps({name: about | {"input_cost_per_token": 0, "output_cost_per_token": 0}}))
    (home / "settings.yml").write_text(json.dumps([{"name": name, "extra_params": {"max_tokens": REPLY_TOKENS}}]))
    program = environment("aider", "aider-chat==0.86.*") / "bin" / "aider"
    files = [f"--model-metadata-file={home / 'meta.json'}", f"--model-settings-file={home / 'settings.yml'}"]
    variables = {
        "HOME": str(home),
        "OPENAI_API_BASE": f"{addresses.ollama().rstrip('/')}/v1",
        "OPENAI_API_KEY": "none",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "BROWSER": "true",
    }
    return [str(program), f"--model={name}", "--edit-format=whole", *files, *_QUIET.split()], variables


def as_model(model: str, home: Path) -> str:
    """aider as one of sdd's `command:` models."""
    words, variables = command(model, home)
    settings = (f"{name}={value}" for name, value in variables.items())
    return "command:" + shlex.join(["env", *settings, *words, "--message-file", "{prompt_file}", "{files}"])


def aider(problem: Problem) -> Result:
    """It exits 0 whatever happened, which counts as a claim of done. A run that is stopped counts as blocked."""
    with TemporaryDirectory() as scratch:
        folder, log = Path(scratch, "repo"), Path(scratch, "log")
        write_files(folder, problem.case.repo)
        words, variables = command(problem.model_name, Path(scratch))
        tests = f"--test-cmd={shlex.quote(sys.executable)} -m pytest -q -x"
        words += ["--auto-test", tests, f"--message=Implement the function in {SOURCE}.", SOURCE]
        with log.open("w") as output:
            try:
                env = os.environ | variables | {"PYTHONUNBUFFERED": "1"}
                subprocess.run(words, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, timeout=SECONDS)
                finished = True
            except subprocess.TimeoutExpired:
                finished = False
        counts = re.findall(r"Tokens: ([\d.]+k?) sent, ([\d.]+k?) received", log.read_text())
        problem.calls = len(counts)
        problem.tokens = sum(round(float(each.replace("k", "e3"))) for pair in counts for each in pair)
        return problem.done((folder / SOURCE).read_text()) if finished else problem.blocked()
