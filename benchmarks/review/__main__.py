"""`python -m benchmarks.review --model M`: one commit for each labelled change, and then `sdd eval review`."""

import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import click
from ruamel.yaml import YAML

from sdd.workspace.git import start_repository

_HUB = {
    "pyproject.toml": '[project]\nname = "sample"\nversion = "1"\n\n[tool.sdd]\nmax-reply-tokens = 128\n',
    "rules/baseline.yaml": "extends: [sdd:python]\n",
}


def build(root: Path, count: int | None) -> Path:
    """Returns the labels. The model is not shown the names of the branches."""

    def git(*arguments: str) -> str:
        command = ["git", "-c", "user.name=sdd", "-c", "user.email=sdd@localhost", *arguments]
        return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout.strip()

    cases = YAML().load(Path(__file__).with_name("changes.yaml"))[:count]
    names = [case["header"].partition("(")[0] for case in cases]
    tasks = [f"- [x] {case['task']}\n  - writes: {name}.py\n" for case, name in zip(cases, names, strict=True)]
    for path, text in {**_HUB, "specs/sample/tasks.md": "".join(tasks)}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    start_repository(root)
    base, labels = git("rev-parse", "HEAD"), []
    for case, name in zip(cases, names, strict=True):
        for label in ("good", "faulty"):
            (root / f"{name}.py").write_text(f"def {case['header']}:\n{textwrap.indent(case[label], '    ')}\n")
            git("add", "-A")
            git("commit", "-m", f"Add {name}")
            git("branch", f"{name}-{label}")
            git("reset", "--hard", base)
            labels.append({"commit": f"{name}-{label}", "label": label})
    YAML().dump({"changes": labels}, root / "labels.yaml")
    return root / "labels.yaml"


@click.command()
@click.option("--model", required=True, metavar="PROVIDER:NAME")
@click.option("--tasks", type=click.IntRange(1), help="Only the first so many tasks. Each has two changes.")
def main(model: str, tasks: int | None) -> None:
    """Measure a reviewing model on 20 model-labelled changes."""
    with tempfile.TemporaryDirectory() as folder:
        labels = build(Path(folder), tasks)
        command = [sys.executable, "-m", "sdd", "eval", "review", str(labels), "--model", model]
        sys.exit(subprocess.run(command, cwd=folder).returncode)


if __name__ == "__main__":
    main()
