import pytest

from m21nets.composites.expectation import default_listener, train_default_listener


def test_the_shipped_listener_is_what_training_gives():
    assert default_listener().weights == pytest.approx(train_default_listener().weights)
