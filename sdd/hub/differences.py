"""How a contract has changed, and whether that breaks those who rely on the old version.

A change that admits less breaks whoever sends the data, and one that admits more breaks whoever reads it. So the
verdict depends on whether a schema is used in requests or in responses. One that no operation uses counts as both.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches

from sdd.core.survey import Difference
from sdd.core.text import shorten
from sdd.hub.shapes import LOWER_BOUNDS, RESTRICTIONS, UPPER_BOUNDS, Operation, Schema, Shapes, merged, names_in


@dataclass(frozen=True)
class _Use:
    sent: bool = True
    read: bool = True


def differences(old: Shapes, new: Shapes) -> list[Difference]:
    comparison, found = _Comparison(old, new), list[Difference]()
    sent, read = (_reached(old, side) for side in ("request", "responses"))
    for name in sorted(old.schemas.keys() | new.schemas.keys()):
        if name not in new.schemas:
            found.append(Difference(name, "is removed", True, (name,)))
        elif name not in old.schemas:
            found.append(Difference(name, "is new", False))
        else:
            use = _Use(name in sent, name in read) if name in sent or name in read else _Use()
            found += comparison.schemas(name, old.schemas[name], new.schemas[name], use)
    for key in sorted(old.operations.keys() | new.operations.keys()):
        if key not in new.operations:
            found.append(Difference(old.operations[key].title, "is removed", True))
        elif key not in old.operations:
            found.append(Difference(new.operations[key].title, "is new", False))
        else:
            found += comparison.operations(old.operations[key], new.operations[key])
    return sorted(dict.fromkeys(found), key=lambda each: not each.breaking)


def _reached(shapes: Shapes, side: str) -> set[str]:
    parts = (part for each in shapes.operations.values() for part in getattr(each, side).values())
    found = {name for part in parts for name in names_in(part)}
    waiting = list(found)
    while waiting:
        waiting += (more := names_in(shapes.schemas[waiting.pop()]) - found)
        found |= more
    return found


def _essence(schema: Schema) -> str:
    return json.dumps({key: value for key, value in schema.items() if key != "description"}, sort_keys=True)


def _listed(values: Iterable[str]) -> str:
    return shorten(", ".join(values), 300)


def _kinds(schema: Schema) -> set[str]:
    kinds = schema.get("type") or ["object"] * ("properties" in schema)
    return {kinds} if isinstance(kinds, str) else set(kinds)


def _admits(kinds: set[str], others: set[str]) -> bool:
    return not kinds or (bool(others) and others <= kinds | {"integer" if "number" in kinds else ""})


def _label(schema: Schema) -> str:
    return ", ".join(sorted(names_in({"$ref": schema.get("$ref", "")}) or _kinds(schema))) or "another form"


class _Comparison:
    def __init__(self, old: Shapes, new: Shapes) -> None:
        self._old, self._new = old.schemas, new.schemas
        self._open: set[tuple[str, str]] = set()  # a schema may hold itself

    def operations(self, old: Operation, new: Operation) -> Iterator[Difference]:
        if new.needs_body and not old.needs_body:
            yield Difference(new.title, "now requires a body", True)
        elif old.request.keys() != new.request.keys():
            yield Difference(new.title, f"{'now' if 'body' in new.request else 'no longer'} takes a body", False)
        for name in sorted(old.places.keys() & new.places.keys()):
            if left := old.places[name] - new.places[name]:
                what = f"is now in the {_listed(sorted(new.places[name]))}, and not the {_listed(sorted(left))}"
                yield Difference(f"{new.title} parameters.{name}", what, True, (name,))
        for part in sorted(old.request.keys() & new.request.keys()):
            yield from self.schemas(f"{new.title} {part}", old.request[part], new.request[part], _Use(read=False))
        for status in sorted(old.responses.keys() | new.responses.keys()):
            if status in old.responses and status in new.responses:
                was, now = old.responses[status], new.responses[status]
                yield from self.schemas(f"{new.title} {status}", was, now, _Use(sent=False))
            else:
                is_gone = status in old.responses
                what = f"{'no longer answers' if is_gone else 'may now answer'} {status}"
                yield Difference(new.title, what, is_gone and status.startswith("2"))

    def schemas(self, subject: str, old: Schema, new: Schema, use: _Use) -> Iterator[Difference]:
        """A named schema that both refer to is compared once, under its own name."""
        pair = _essence(old), _essence(new)
        if pair[0] == pair[1] or pair in self._open:
            return
        self._open.add(pair)
        if {"anyOf", "oneOf"} & {*old, *new} and not {"properties", "allOf"} & {*old, *new}:
            yield from self._variants(subject, old, new, use)
        else:
            was, now = merged(old, self._old), merged(new, self._new)
            yield from _values(subject, was, now, use)
            yield from self._fields(subject, was, now, use)
            yield from self._contents(subject, was, now, use)
        self._open.remove(pair)

    def _contents(self, subject: str, old: Schema, new: Schema, use: _Use) -> Iterator[Difference]:
        if {"anyOf", "oneOf"} & {*old, *new}:
            yield from self._variants(subject, {"anyOf": _variants(old, [{}])}, {"anyOf": _variants(new, [{}])}, use)
        for key in ("items", "additionalProperties"):
            was, now = old.get(key, {}), new.get(key, {})
            if (was is False) != (now is False):
                refuses = now is False
                yield Difference(subject, f"{'refuses' if refuses else 'admits'} other fields", refuses and use.sent)
            elif was is not False:
                yield from self.schemas(f"{subject}[]", {} if was is True else was, {} if now is True else now, use)
        if any(old.get(key) != new.get(key) for key in ("prefixItems", "patternProperties", "discriminator")):
            yield Difference(subject, "has another structure", True)

    def _variants(self, subject: str, old: Schema, new: Schema, use: _Use) -> Iterator[Difference]:
        was, now = ({_essence(part): part for part in _variants(each, [each])} for each in (old, new))
        gone, added = [was[key] for key in was if key not in now], [now[key] for key in now if key not in was]
        if len(gone) == len(added):
            for before, after in zip(gone, added, strict=True):
                yield from self.schemas(subject, before, after, use)
            return
        if gone:
            yield Difference(subject, f"can no longer be {_listed(map(_label, gone))}", use.sent)
        if added:
            yield Difference(subject, f"can now be {_listed(map(_label, added))}", use.read)

    def _fields(self, subject: str, old: Schema, new: Schema, use: _Use) -> Iterator[Difference]:
        was, now = old.get("properties", {}), new.get("properties", {})
        needed, needs = old.get("required", ()), new.get("required", ())
        undescribed: dict[str, Schema] = {name: {} for name in (*needed, *needs) if name not in was and name not in now}
        was, now = was | undescribed, now | undescribed
        added = [name for name in now if name not in was]
        for name, schema in was.items():
            place, own = f"{subject}.{name}", _use_of(now.get(name, schema), use)
            if name in now:
                if (name in needed) != (name in needs):
                    what, breaking = ("required", own.sent) if name in needs else ("optional", own.read)
                    yield Difference(place, f"is now {what}", breaking)
                yield from self.schemas(place, schema, now[name], own)
                continue
            alike = [each for each in added if _essence(now[each]) == _essence(schema)]
            alike = [each for each in alike if (each in needs) == (name in needed)]
            is_only_pair = len(alike) == len(was.keys() - now.keys()) == 1
            if twin := alike if is_only_pair else get_close_matches(name, alike, n=1, cutoff=0.5):
                added.remove(twin[0])
                yield Difference(place, f"is renamed to `{twin[0]}`", True, (name,), _note(now[twin[0]]))
            else:
                yield Difference(place, "is removed", True, (name,))
        for name in added:
            what = f"is a new {'required' if name in needs else 'optional'} field"
            breaking = name in needs and _use_of(now[name], use).sent
            yield Difference(f"{subject}.{name}", what, breaking, note=_note(now[name]))


def _note(schema: Schema) -> str:
    return shorten(str(schema.get("description", "")), 400)


def _variants(schema: Schema, otherwise: list[Schema]) -> list[Schema]:
    return [*schema.get("anyOf", ()), *schema.get("oneOf", ())] or otherwise


def _use_of(field: Schema, use: _Use) -> _Use:
    return replace(use, sent=use.sent and not field.get("readOnly"), read=use.read and not field.get("writeOnly"))


def _values(subject: str, old: Schema, new: Schema, use: _Use) -> Iterator[Difference]:
    def difference(what: str, *, narrows: bool, widens: bool) -> Difference:
        return Difference(subject, what, (narrows and use.sent) or (widens and use.read))

    if (was := _kinds(old)) != (now := _kinds(new)):
        what = f"changes from {' or '.join(sorted(was)) or 'anything'} to {' or '.join(sorted(now)) or 'anything'}"
        yield difference(what, narrows=not _admits(now, was), widens=not _admits(was, now))
    before, after = ([json.dumps(each, ensure_ascii=False) for each in side.get("enum", ())] for side in (old, new))
    if ("enum" in old) != ("enum" in new):
        what = f"is now limited to {_listed(after)}" if "enum" in new else "is no longer limited to a list of values"
        yield difference(what, narrows="enum" in new, widens="enum" in old)
    else:
        if gone := [each for each in before if each not in after]:
            yield Difference(
                subject, f"can no longer be {_listed(gone)}", use.sent, tuple(each.strip('"') for each in gone)
            )
        if added := [each for each in after if each not in before]:
            yield difference(f"can now be {_listed(added)}", narrows=False, widens=True)
    for key in (*LOWER_BOUNDS, *UPPER_BOUNDS, *RESTRICTIONS, "default"):
        first, second = old.get(key), new.get(key)
        if first != second:
            narrows, widens = second is not None, first is not None
            if key not in RESTRICTIONS and isinstance(first, int | float) and isinstance(second, int | float):
                narrows = (second > first) == (key in LOWER_BOUNDS)
                widens = not narrows
            if key == "default":
                narrows, widens = first is not None, False  # whoever leaves the field out now gets something else
            what = (
                f"no longer has a `{key}`" if second is None else f"now has `{key}` {shorten(json.dumps(second), 200)}"
            )
            yield difference(what, narrows=narrows, widens=widens)
