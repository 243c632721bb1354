"""The files that a task names in its sentences."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from sdd.core.errors import HubError
from sdd.core.paths import file_of, is_test
from sdd.hub.reading import inside
from sdd.workspace.tree import Tree

CODE = "py|pyi|ts|tsx|js|jsx|mjs|cjs|vue|svelte|go|rs|java|kt|swift|rb|php|cs|c|h|cpp|hpp|dart|sh|sql"
_OTHER = "md|rst|txt|json|ya?ml|toml|ini|cfg|xml|html|css|scss|csv|proto|graphql|tf|j2|example"
# ASCII, because Chinese and Japanese put no space around a name.
_FILE = re.compile(
    rf"(?<![\w./\\@~$*{{}}\[\]<>-])(?:[\w.-]+[/\\])*(?:[\w.-]*\w\.(?:{CODE}|{_OTHER})|Dockerfile|Makefile)"
    r"(?:::[\w:]*\w)?(?![\w/(-]|\.\w)",
    re.ASCII,
)
_FOLDER = re.compile(r"(?<![\w./:-])(?:[\w.-]+/)+(?![\w.*{<\[-])", re.ASCII)
_CONSULTED = re.compile(
    r"(?i)\b(?:using|per|see|like|against|following|according to|based on|similar to|defined in|described in"
    r"|e\.g\.?,?|or|as in|import(?:ed|s)? .{0,60}from)\W{1,4}(?:the\W+)?$"
)
_PRODUCTS = re.compile(r"[A-Z]\w*\.js")  # Node.js, Next.js and the like


class Mention(NamedTuple):
    path: str
    node: str  # `::test_name`, if it names one test
    consulted: bool  # the task refers to it, and does not change it


class Finder:
    """Completes the names that one checklist uses, from the repository and from what its tasks spell out."""

    def __init__(self, tree: Tree, home: str, spec: str, texts: list[str]) -> None:
        self._tree, self._home, self._spec = tree, home, spec
        names = {posixpath.basename(file_of(name)) for text in texts for name in _names(text)}
        self._by_name: dict[str, list[str]] = {}
        for path in tree:
            if (name := path.rpartition("/")[2]) in names and path.startswith(home):
                self._by_name.setdefault(name, []).append(path)

    def mentions(self, text: str) -> Iterator[Mention]:
        folders = _FOLDER.findall(text)
        spelt_out = {posixpath.basename(name) for name in _names(text) if "/" in name}
        for found in _FILE.finditer(text):
            written, colons, node = found[0].replace("\\", "/").partition("::")
            if written not in spelt_out and (path := self._complete(posixpath.normpath(written), folders)):
                consulted = _CONSULTED.search(text[max(0, found.start() - 80) : found.start()])
                yield Mention(path, colons + node, bool(consulted))

    def unplaced_code(self, text: str) -> list[str]:
        bare = [name for name in _names(text) if is_code(name) and not (is_test(name) or _PRODUCTS.fullmatch(name))]
        return [name for name in bare if not self._complete(name, _FOLDER.findall(text))]

    def _complete(self, written: str, folders: list[str]) -> str:
        beside = [f"{self._spec}/{written}", self._home + written, written]
        if known := next(filter(self._tree.is_file, beside), ""):
            return known
        if "/" not in written and len(folders) == 1 and not _PRODUCTS.fullmatch(written):
            written = folders[0] + written
        namesakes = self._by_name.setdefault(posixpath.basename(written), [])
        matching = [path for path in namesakes if f"/{path}".endswith(f"/{written}")]
        if matching or "/" not in written:
            return matching[0] if len(matching) == 1 else ""
        try:
            namesakes.append(inside(self._tree, self._home + written, ""))
        except HubError:
            return ""
        return namesakes[-1]


def _names(text: str) -> list[str]:
    return [name.replace("\\", "/") for name in _FILE.findall(text)]


def is_code(path: str) -> bool:
    return path.rpartition(".")[2] in CODE.split("|")
