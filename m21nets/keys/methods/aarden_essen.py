"""Correlation with the Aarden-Essen profiles."""

from m21nets.composites.profiles import AARDEN_ESSEN
from m21nets.keys.evidence import Evidence, LocalEvidence, local_profile_evidence, profile_evidence
from m21nets.score.piece import Piece


def weigh(piece: Piece) -> Evidence:
    return profile_evidence(piece, AARDEN_ESSEN)


def follow(piece: Piece) -> LocalEvidence:
    return local_profile_evidence(piece, AARDEN_ESSEN)
