import pytest

from m21nets import M21NetsError
from m21nets.storage import atomic_folder, atomic_write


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


def test_a_folder_gets_all_its_new_files_or_none(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").mkdir()

    def write_both():
        with atomic_folder(tmp_path) as draft:
            for name in "ab":
                (draft / name).write_text("new")

    with pytest.raises(M21NetsError, match="in the way"):
        write_both()
    assert contents(tmp_path) == {"a": "old", "b": False}
    (tmp_path / "b").rmdir()
    write_both()
    assert contents(tmp_path) == {"a": "new", "b": "new"}
