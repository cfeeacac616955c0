import numpy as np


def entry_counts(case, found):
    """For a fugue's first motif: is it the subject, has it the right length, and its entries."""
    subject = case.patterns["S"]
    entries = subject + case.other_entries
    agree = np.array(
        [[len(np.intersect1d(o, e)) >= 0.5 * max(len(o), len(e)) for e in entries] for o in found]
    )
    opening = min(range(len(subject)), key=lambda index: subject[index][0])
    first = agree[:, opening].any()
    exact = any(np.array_equal(o, subject[opening]) for o in found)
    recalled = agree[:, : len(subject)].any(axis=0).sum()
    return np.array([first, exact, recalled, len(subject), agree.any(axis=1).sum(), len(found)])
