import gc
import weakref

import pytest

import m21nets
from m21nets.cli.sources import Batch

CHORALE = "corpus:bach/bwv269"


@pytest.fixture(autouse=True)
def _no_automatic_collection():
    """Commands and workers run for long without one."""
    gc.disable()
    yield
    gc.enable()


def test_a_piece_is_freed_before_the_next_though_its_graph_has_cycles():
    seen, alive = [], []

    def job(piece):
        alive.append(sum(earlier() is not None for earlier in seen))
        seen.append(weakref.ref(piece))
        assert m21nets.transition_map(piece).edges

    Batch([CHORALE] * 3).run(job)
    assert alive == [0, 0, 0]


@pytest.mark.parametrize("name", ["local_keys", "cadences", "find_motifs", "find_form"])
def test_an_analysis_leaves_nothing_that_holds_its_piece(name):
    piece = m21nets.read(CHORALE)
    getattr(m21nets, name)(piece)
    reference = weakref.ref(piece)
    del piece
    assert reference() is None
