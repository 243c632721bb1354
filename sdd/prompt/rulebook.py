"""Which rules a prompt spells out. The gates enforce the rest all the same, and a broken one comes back in full."""

import re

from sdd.core.rules import Rule

SPELLED_OUT = 25
_COMMON = {"this", "that", "with", "these", "have", "been", "from", "into", "does", "more", "than", "they", "python",
           "code", "every", "what", "whatever", "return", "function", "names", "list", "strings", "text"}  # fmt: skip


def words(text: str) -> set[str]:
    """Lower-cased, with identifiers split into their parts."""
    return {each.lower() for each in re.findall(r"[A-Z]?[^\W\d_A-Z]{3,}|[A-Z]{3,}", text)} - _COMMON


def _relevance(rule: Rule, subject: set[str]) -> int:
    named = words(" ".join((rule.id, *rule.ban)))
    return 2 * len(named & subject) + len(words(rule.advice) & subject)


def rulebook(rules: tuple[Rule, ...], about: str, *, index_packs: bool, typing: bool) -> str:
    """A team's own rules come before a built-in pack's, and those that no gate checks are never left out.

    For a small task, the packs' index and their typing rule would be half of the prompt.
    """
    subject = words(about)
    own = [rule for rule in rules if rule.enforced and not rule.origin.startswith("sdd:")]
    chosen = {
        *(rule for rule in rules if not rule.enforced or (rule.check == "strict-typing" and typing)),
        *sorted(own, key=lambda rule: -_relevance(rule, subject))[:SPELLED_OUT],
        *(rule for rule in rules if rule.origin.startswith("sdd:") and _relevance(rule, subject) > 2),
    }
    lines = [_line(rule) for rule in rules if rule in chosen]
    if rest := [rule.id for rule in rules if rule not in chosen and (index_packs or rule in own)]:
        lines.append(f"- Also checked: {', '.join(rest)}.")
    return "\n".join(lines)


def _line(rule: Rule) -> str:
    banned = f" Never use {', '.join(rule.ban)}." if rule.ban else ""
    where = f" (in {', '.join(rule.paths)})" if rule.paths else ""
    return f"- {rule.advice}{banned}{where}"
