import numpy as np
import pytest

from m21nets import M21NetsError
from m21nets.storage import atomic_write, load_arrays, save_arrays


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "a").write_text("old")

    def fill_the_disk():
        with atomic_write(tmp_path / "a") as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(M21NetsError, match="No space"):
        fill_the_disk()
    assert contents(tmp_path) == {"a": "old"}


def test_a_read_only_file_is_not_replaced(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "a").chmod(0o444)
    with pytest.raises(M21NetsError, match="read-only"), atomic_write(tmp_path / "a"):
        pass
    assert contents(tmp_path) == {"a": "old"}


def test_any_damaged_byte_gives_our_error_or_the_same_arrays(tmp_path):
    path, values = tmp_path / "a.npz", np.arange(3000) % 7
    save_arrays(path, "thing", 1, {"name": "x"}, {"values": values})
    sound, refused = path.read_bytes(), 0
    for place in range(len(sound)):
        for flip in (1, 0xFF):
            path.write_bytes(sound[:place] + bytes([sound[place] ^ flip]) + sound[place + 1 :])
            try:
                saved = load_arrays(path, "thing", 1)
            except M21NetsError:
                refused += 1
            else:
                assert saved.details == {"name": "x"}
                assert saved.arrays["values"].tolist() == values.tolist()
    assert refused > len(sound)
