"""Training every network from scratch, and measuring every claim."""

from typing import NamedTuple

from m21nets.api.expectations import measured_keys
from m21nets.api.sources import Sources
from m21nets.composites.patterns import in_every_key, training_set
from m21nets.composites.profiles import ALBRECHT_SHANAHAN
from m21nets.errors import InputError, OptionError, check_count
from m21nets.numeric.arrays import Floats
from m21nets.reproduction.autoassociator_claims import autoassociator_claims, learn_major_keys
from m21nets.reproduction.claims import Claim
from m21nets.reproduction.scale_claims import scale_claims
from m21nets.reproduction.transition_claims import transition_claims
from m21nets.scales.network import ValueUnitNetwork
from m21nets.scales.tasks import mode_task

MAX_SEEDS = 10_000


class Reproduction(NamedTuple):
    """Every claim, and the scale mode network of each seed."""

    claims: list[Claim]
    mode_networks: list[ValueUnitNetwork]


def reproduce(*, seeds: int = 200, scores: Sources | None = None) -> Reproduction:
    """Train every network from scratch, and measure each published claim.

    Parameters
    ----------
    seeds
        How many networks of each kind to train.
    scores
        Music whose keys the autoassociator learns, besides listeners' ratings; by default, Albrecht
        and Shanahan's measurements.

    Returns
    -------
    Reproduction
        The `claims`, and the `mode_networks`, one for each seed.

    Examples
    --------
    >>> len(reproduce(seeds=2).claims)
    15
    """
    check_count("seeds", seeds)
    if seeds > MAX_SEEDS:
        raise OptionError(f"seeds is {seeds}: give at most {MAX_SEEDS:,}")
    if scores is None:
        source, measured = "scores", in_every_key({"major": ALBRECHT_SHANAHAN[0]})
    else:
        source, measured = "your scores", _major_keys_in(scores)
    learned = [
        learn_major_keys("ratings", training_set("major-keys"), seeds),
        learn_major_keys(source, measured, seeds),
    ]
    networks = ValueUnitNetwork().fit_seeds(*mode_task(), seeds)
    claims = autoassociator_claims(learned, seeds) + scale_claims(networks)
    return Reproduction(claims + transition_claims(seeds), networks)


def _major_keys_in(scores: Sources) -> dict[str, Floats]:
    keys = {name: key for name, key in measured_keys(scores).items() if name.endswith("major")}
    if not keys:
        raise InputError("none of the scores is in a major key: add some that are")
    return keys
