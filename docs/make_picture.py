"""Prints the README's picture, of a real run on the pricing example: `make_picture.py MODEL > docs/run.svg`."""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from sdd.workspace.git import start_repository
from sdd.workspace.installation import shipped

if __name__ == "__main__":
    command = ["sdd", "generate", "--model", sys.argv[1]]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(shipped("examples") / "pricing", folder, dirs_exist_ok=True)
        start_repository(Path(folder))
        env = os.environ | {"VIRTUAL_ENV": sys.prefix, "FORCE_COLOR": "1", "TTY_INTERACTIVE": "0"}
        done = subprocess.run(
            command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True
        )
    console = Console(record=True, width=110, file=io.StringIO())
    console.print(Text(f"$ {' '.join(command)}", "bold"), Text.from_ansi(done.stdout.decode().rstrip()), sep="\n")
    print(re.sub(r"(?s)@font-face \{.*?\}\s*", "", console.export_svg(title="sdd")))  # so that it fetches nothing
