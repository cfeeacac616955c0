"""A claim, the checks that it rests on, and the one rule that gives every verdict."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

HOLDS, IN_PART, FAILS = "holds", "holds in part", "does not hold"
_RELIABLE = 0.9  # of the seeds, for a check to hold
_USUAL = 0.5  # for it to hold in part


class Check(NamedTuple):
    """One measurement. `value` is what `ours` puts in words; a count of seeds is a share."""

    what: str
    published: str
    ours: str
    value: float | str
    verdict: str


class Claim(NamedTuple):
    """A published claim. It holds if all of its checks do, and fails if all of them fail."""

    number: str
    statement: str
    checks: list[Check]
    note: str = ""

    @property
    def verdict(self) -> str:
        verdicts = {check.verdict for check in self.checks}
        return verdicts.pop() if len(verdicts) == 1 else IN_PART


def exactly(what: str, published: int | str, ours: int | str) -> Check:
    """A value that must equal the published one."""
    return Check(what, str(published), str(ours), ours, HOLDS if ours == published else FAILS)


def over_seeds(what: str, published: str, outcomes: Iterable[object], detail: str = "") -> Check:
    """Something that is true or false of each seed's network."""
    passed = np.array([bool(outcome) for outcome in outcomes])
    share = float(passed.mean())
    verdict = HOLDS if share >= _RELIABLE else IN_PART if share >= _USUAL else FAILS
    ours = f"{passed.sum()} of {len(passed)} seeds" + (f"; {detail}" if detail else "")
    return Check(what, published, ours, share, verdict)


def yes_or_no(what: str, found: object) -> Check:
    """Something that is published as true, and depends on no seed."""
    return exactly(what, "yes", "yes" if found else "no")
