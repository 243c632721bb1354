"""Keeps a worker's files the same for every mutant.

This runs inside the sandbox. From outside it, a link that a test had planted could redirect a write or a removal.
"""

from __future__ import annotations

import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

_WRITES = 0xFCE  # every inotify event but those of reading


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    """A folder comes after what is in it."""
    for entry in list(os.scandir(folder)):
        if entry.name != "__pycache__":
            if entry.is_dir(follow_symlinks=False):
                yield from _entries(entry.path)
            yield entry


def _state(entry: os.DirEntry[str]) -> tuple[int, ...]:
    if entry.is_dir(follow_symlinks=False):
        return ()
    status = entry.stat(follow_symlinks=False)
    return status.st_mtime_ns, status.st_size, status.st_mode


def _write(file: str, content: bytes, nanoseconds: int) -> None:
    with open(file, "r+b") as stream:
        stream.write(content)
        stream.truncate()
    os.utime(file, ns=(nanoseconds, nanoseconds))


class _Watch:
    """Linux can say that nothing was written in some folders, which saves looking at every file after each mutant."""

    def __init__(self, folders: list[str]) -> None:
        self._events = -1
        if sys.platform == "linux":
            with suppress(ImportError):
                libc = import_module("ctypes").CDLL(None)
                events = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
                if all(libc.inotify_add_watch(events, os.fsencode(each), _WRITES) >= 0 for each in folders):
                    self._events = events

    def was_quiet(self) -> bool:
        """Since the last call."""
        quiet = self._events >= 0
        with suppress(OSError):
            while os.read(self._events, 1 << 16):
                quiet = False
        return quiet


class Folder:
    def __init__(self, roots: list[str]) -> None:
        self._roots = roots
        self._known = {entry.path: _state(entry) for root in roots for entry in _entries(root)}
        self._originals: dict[str, bytes] = {}
        self._planted: list[str] = []
        self._watch = _Watch([*roots, *(path for path, state in self._known.items() if not state)])

    def original(self, file: str) -> bytes:
        if file not in self._originals:
            with open(file, "rb") as stream:
                self._originals[file] = stream.read()
        return self._originals[file]

    def plant(self, file: str, content: bytes) -> None:
        """Puts an edited `original` on disk, for imports and subprocesses."""
        self._planted.append(file)
        # Python's bytecode cache trusts a file's size and time, so the time must stand for the content.
        _write(file, content, (zlib.crc32(content) >> 2) * 10**9)
        self._watch.was_quiet()

    def tidy(self) -> bool:
        """Takes out the mutant, and whatever the tests left. False if they changed or removed a file."""
        quiet = self._watch.was_quiet()
        try:
            while self._planted:
                file = self._planted.pop()
                _write(file, self._originals[file], self._known[file][0])
            return quiet or self._sweep()
        except OSError:
            return False
        finally:
            self._watch.was_quiet()

    def _sweep(self) -> bool:
        intact = 0
        for entry in (entry for root in self._roots for entry in _entries(root)):
            if entry.path in self._known:
                intact += self._known[entry.path] == _state(entry)
            elif entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry.path)
            else:
                os.unlink(entry.path)
        return intact == len(self._known)
