"""Contracts that live on an MCP server. Each is mirrored in a file, so the gates and CI need no server.

A repository names a server. Only the user's own settings say how to reach it, as that runs a program or sends a key.
"""

import os
from pathlib import Path

from platformdirs import user_config_path
from pydantic import BaseModel, Field, ValidationError

from sdd.core import limits
from sdd.core.errors import SddError, ToolError, suggest
from sdd.core.extras import require_extra
from sdd.core.paths import is_settings
from sdd.core.settings import McpContract
from sdd.core.text import decode, shorten
from sdd.hub.bundle import is_document
from sdd.hub.contracts import validate_contract
from sdd.hub.documents import read_settings
from sdd.hub.reading import hub_text, inside
from sdd.workspace import transaction
from sdd.workspace.project import Project

_SECONDS = 60
_PLACE = "pyproject.toml, in [[tool.sdd.mcp-contracts]]"


class _Server(BaseModel):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}


class _Servers(BaseModel):
    servers: dict[str, _Server] = Field(alias="mcpServers")


def servers_file() -> Path:
    return Path(os.environ.get("SDD_MCP_CONFIG") or user_config_path("sdd") / "mcp.json")


def refresh_contracts(project: Project) -> list[str]:
    """Returns the mirrors that changed. That is a run of its own, which `sdd undo` takes back."""
    settings = project.root / "pyproject.toml"
    if not settings.is_file() or b"mcp-contracts" not in (data := settings.read_bytes()):
        return []
    tree, head = project.work_tree(), project.repo.commit(project.repo.resolve("HEAD"))
    old: dict[str, bytes | None] = {}
    new: dict[str, bytes] = {}
    for contract in read_settings(data).mcp_contracts:
        path = inside(tree, contract.path, _PLACE)
        if is_settings(path) or path.startswith("rules/"):
            raise SddError(f"{_PLACE}: {path} holds rules or settings, which no server may write. Choose another.")
        now, fetched = transaction.on_disk(project.root, path), _fetch(contract).encode()
        if now is not None and decode(path, now) == decode(path, fetched):
            continue
        if now is not None and decode(path, now) != head.text(path):
            raise SddError(f"{path} is neither what `{contract.server}` has nor committed. Commit it, or delete it.")
        old[path], new[path] = now, fetched
    for path in new:
        if is_document(path):
            validate_contract(tree.with_files(new), path)
    if new:
        transaction.apply_as_run(project.root, "contracts", old, new)
    return list(new)


def _server(name: str) -> _Server:
    file = servers_file()
    form = '{"mcpServers": {"NAME": {"command": "...", "args": []}}}, or with `url` and `headers`'
    if not file.is_file():
        raise SddError(f"A contract comes from the MCP server `{name}`. Describe it in {file}, as {form}.")
    try:
        servers = _Servers.model_validate_json(hub_text(str(file), file.read_bytes())).servers
    except ValidationError as error:
        raise SddError(f"{file}: {error.errors()[0]['msg']}. Write it as {form}.") from None
    if name not in servers:
        raise SddError(f"{file} has no server `{name}`. {suggest(name, list(servers)) if servers else 'Add it.'}")
    if bool(servers[name].command) == bool(servers[name].url):
        raise SddError(f"{file}: give `{name}` either a `command` or a `url`.")
    return servers[name]


def _fetch(contract: McpContract) -> str:
    require_extra("mcp", "A contract from an MCP server", "mcp")
    import anyio

    server = _server(contract.server)
    try:
        texts = anyio.run(_read, server, contract.uri)
    except Exception as error:  # the SDK passes on whatever its transports raise, in groups
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        cause = shorten(str(error) or type(error).__name__, 300)
        raise ToolError(f"The MCP server `{contract.server}` did not give {contract.uri}: {cause}") from None
    if len(texts) != 1 or texts[0] is None or len(texts[0]) > limits.HUB_FILE_BYTES:
        raise ToolError(f"{contract.uri} of `{contract.server}` must be one text of up to 2 MB, to be a contract.")
    return texts[0]


async def _read(server: _Server, uri: str) -> list[str | None]:
    import anyio
    import httpx2
    from mcp import Client, StdioServerParameters
    from mcp.client.streamable_http import streamable_http_client

    with anyio.fail_after(_SECONDS):
        async with httpx2.AsyncClient(headers=server.headers, timeout=_SECONDS) as http:
            program = StdioServerParameters(command=server.command, args=server.args, env=server.env)
            async with Client(
                streamable_http_client(server.url, http_client=http) if server.url else program
            ) as client:
                return [getattr(each, "text", None) for each in (await client.read_resource(uri)).contents]
