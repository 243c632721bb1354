"""`python -m benchmarks.conformance mcp|a2a`: a real server, behind a relay that suits the conformance suites.

Neither suite can send a token, so the relay adds it. Both ask for their own sample agent's tools and tasks by name,
so where sdd has one of the same kind, the relay asks for that. In answers it changes only the server's address.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import click
import httpx
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from benchmarks.environments import CHECKOUT
from sdd.workspace.git import start_repository

_PER_CONNECTION = ("content-length", "transfer-encoding", "connection")
_TO_FINISH = re.compile(r"tck-(complete-task|artifact|stream)|test-resubscribe")
_STAND_INS: dict[str, dict[str, Any]] = {
    "test_simple_text": {"name": "rules", "arguments": {"path": "src/shop/billing/pricing.py"}},
    "test_error_handling": {"name": "next_task", "arguments": {"task": "T9"}},
    "test_tool_with_progress": {"name": "generate", "arguments": {}},
    "test://static-text": {"uri": "sdd:///rules/baseline.yaml"},
}


def _in_sdds_terms(body: bytes, headers: dict[str, str]) -> bytes:
    with suppress(ValueError, LookupError, TypeError, AttributeError):  # the suites send bad requests on purpose
        request = json.loads(body)
        params = request.get("params", request)
        if stand_in := _STAND_INS.get(params.get("name") or params.get("uri")):
            if headers.get("mcp-name") in _STAND_INS:
                headers["mcp-name"] = stand_in.get("name") or stand_in["uri"]
            params |= stand_in
        elif (message := params["message"])["messageId"] and message["parts"]:
            message["messageId"] += f"-{uuid4()}"  # its tests share IDs, and sdd would run them all as one
            message["parts"] += [{"data": {"spec": "pricing"}}] if _TO_FINISH.match(message["messageId"]) else []
        return json.dumps(request).encode()
    return body


def _relay(server: str, own: str, token: str) -> Starlette:
    client = httpx.AsyncClient(timeout=600, trust_env=False)

    async def forward(request: Request) -> Response:
        headers = {name: value for name, value in request.headers.items() if name not in _PER_CONNECTION}
        headers["authorization"] = f"Bearer {token}"
        body = _in_sdds_terms(await request.body(), headers)
        url = f"{server}{request.url.path}?{request.url.query}".rstrip("?")
        sent = httpx.Request(request.method, url, headers=httpx.Headers(headers, "latin-1"), content=body)
        answer = await client.send(sent, stream=True)

        async def content() -> AsyncIterator[bytes]:
            try:
                async for chunk in answer.aiter_raw():
                    yield chunk.replace(server.encode(), own.encode())
            finally:
                await answer.aclose()

        kept = {name: value for name, value in answer.headers.items() if name not in _PER_CONNECTION}
        return StreamingResponse(content(), answer.status_code, kept)

    return Starlette(routes=[Route("/{path:path}", forward, methods=["GET", "POST", "PUT", "PATCH", "DELETE"])])


@click.command()
@click.argument("protocol", type=click.Choice(["mcp", "a2a"]))
@click.option("--port", default=8700, help="The relay's, on loopback.")
def main(protocol: str, port: int) -> None:
    """Serve the pricing example until Ctrl-C. Its model is `true`, an agent that changes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(CHECKOUT / "examples/pricing", folder, dirs_exist_ok=True))
        if protocol == "a2a":  # with no open task, a run completes at once
            checklist = root / "specs/pricing/tasks.md"
            checklist.write_text(checklist.read_text().replace("- [ ]", "- [x]"))
        start_repository(root)
        command = [sys.executable, "-m", "sdd", "serve", protocol, "--port", "0", "--model", "command:true"]
        with subprocess.Popen(command, cwd=root, stderr=subprocess.STDOUT, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                address = re.search(r"http://[\d.:]+", said := server.stdout.readline())
                if not address:
                    raise click.ClickException(said)
                app = _relay(address[0], f"http://127.0.0.1:{port}", (root / ".sdd/token").read_text())
                uvicorn.run(app, port=port, log_level="warning", server_header=False, date_header=False)
            finally:
                server.terminate()
                click.echo(server.stdout.read(), err=True, nl=False)


if __name__ == "__main__":
    main()
