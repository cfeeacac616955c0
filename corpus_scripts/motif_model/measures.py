"""Whether an entry is found, and two layers of the three-layer F1 of ``mir_eval.pattern``."""

import numpy as np


def agreements(found, true):
    """Whether each found entry (rows) shares half the notes of the longer with each true one."""
    agree = [2 * len(np.intersect1d(a, b)) >= max(len(a), len(b)) for a in found for b in true]
    return np.array(agree, bool).reshape(len(found), len(true))


def occurrence_f1(found, true):
    """The F1 of the notes of each found occurrence (rows) against each true one (columns)."""
    size = 1 + max(int(np.concatenate(found).max()), int(np.concatenate(true).max()))
    member = np.zeros((size, len(true)), np.uint8)
    true_sizes, found_sizes = (np.array([len(rows) for rows in side]) for side in (true, found))
    member[np.concatenate(true), np.repeat(np.arange(len(true)), true_sizes)] = 1
    starts = np.cumsum(found_sizes) - found_sizes
    shared = np.add.reduceat(member[np.concatenate(found)], starts, dtype=np.uint16)
    return (2 * shared).astype(np.float32) / (found_sizes[:, None] + true_sizes).astype(np.float32)


def _harmonic_mean(precision, recall):
    return 2 * precision * recall / np.maximum(precision + recall, 1e-9)


def pattern_f1(found, true):
    """The F1 of the occurrences of each found pattern (rows) against each true one (columns)."""
    scores = occurrence_f1(
        *([rows for pattern in side for rows in pattern] for side in (found, true))
    )
    found_sizes, true_sizes = (
        np.array([len(pattern) for pattern in side]) for side in (found, true)
    )
    down, across = np.cumsum(found_sizes) - found_sizes, np.cumsum(true_sizes) - true_sizes
    precision = np.add.reduceat(np.maximum.reduceat(scores, across, axis=1), down)
    recall = np.add.reduceat(np.maximum.reduceat(scores, down), across, axis=1)
    return _harmonic_mean(precision / found_sizes[:, None], recall / true_sizes)
