"""Correlation with the Albrecht-Shanahan profiles."""

from m21nets.composites.profiles import ALBRECHT_SHANAHAN
from m21nets.keys.evidence import Evidence, LocalEvidence, local_profile_evidence, profile_evidence
from m21nets.score.piece import Piece


def weigh(piece: Piece) -> Evidence:
    return profile_evidence(piece, ALBRECHT_SHANAHAN)


def follow(piece: Piece) -> LocalEvidence:
    return local_profile_evidence(piece, ALBRECHT_SHANAHAN)
