"""Importing this imports libcst's matchers in half the time.

They are 175 dataclasses, of which mutmut's operators use ten, so each is set up only when it is first used.
"""

import dataclasses
from collections.abc import Callable
from importlib import import_module
from typing import Any

_MODULE = "libcst.matchers"
_dataclass = dataclasses.dataclass


def _on_first_use(cls: type | None = None, /, **options: Any) -> type | Callable[[type], type]:
    def decorate(kind: Any) -> Any:
        def first_use(self: object, *values: object, **named: object) -> None:
            del kind.__init__
            _dataclass(**options)(kind).__init__(self, *values, **named)

        if kind.__module__ != _MODULE:
            return _dataclass(**options)(kind)
        kind.__init__ = first_use
        return kind

    return decorate(cls) if cls else decorate


import_module("libcst")
vars(dataclasses)["dataclass"] = _on_first_use
try:
    import_module(_MODULE)
finally:
    vars(dataclasses)["dataclass"] = _dataclass
