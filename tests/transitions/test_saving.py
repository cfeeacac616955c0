import numpy as np
import pytest

from m21nets import M21NetsError, TRNetwork, tr_network
from m21nets.storage import load_arrays, save_arrays
from m21nets.transitions.saving import KIND, VERSION
from tests.melodies import melody

DAMAGE = {
    "unknown symbol": lambda details, arrays: arrays["numbers"].put(0, 99),
    "early end": lambda details, arrays: arrays["numbers"].put(0, 0),
    "few symbols": lambda details, arrays: arrays.update(numbers=arrays["numbers"][:3]),
    "fractional symbols": lambda details, arrays: arrays.update(numbers=arrays["numbers"] / 2),
    "no lines": lambda details, arrays: arrays.update(lines=arrays["lines"][:0]),
    "few places": lambda details, arrays: arrays.update(
        rows=arrays["rows"][:1], edges=arrays["edges"][:1]
    ),
    "no array": lambda details, arrays: arrays.pop("notes"),
    "doubled symbol": lambda details, arrays: details["symbols"].append(details["symbols"][0]),
    "bad fraction": lambda details, arrays: details["symbols"].append(["fraction", "1/0"]),
    "unknown viewpoint": lambda details, arrays: details["viewpoint"][0].append("timbre"),
    "no pieces": lambda details, arrays: details.update(pieces=[]),
}


@pytest.mark.parametrize("viewpoint", ["interval", "chord"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_file_whose_arrays_do_not_fit_is_refused_as_it_is_opened(damage, viewpoint, tmp_path):
    path = tmp_path / "network.npz"
    tr_network(melody("C4 D4 E4 C4 G4"), viewpoint).save(path)
    assert len(TRNetwork.load(path).sequences()) == 1
    saved = load_arrays(path, KIND, VERSION)
    arrays = {name: np.array(array) for name, array in saved.arrays.items()}
    DAMAGE[damage](saved.details, arrays)
    save_arrays(path, KIND, VERSION, saved.details, arrays)
    with pytest.raises(M21NetsError, match=r"network\.npz: .* damaged"):
        TRNetwork.load(path)
