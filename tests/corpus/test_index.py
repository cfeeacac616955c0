import shutil
import tarfile
from pathlib import Path

import pytest

from m21nets import M21NetsError, analyze_corpus, search
from m21nets.corpus.index import files as index
from m21nets.corpus.similarity.similar import similar

HEAD = "C5 B4 C5 G4 Ab4"


def run(folder):
    return analyze_corpus("example:bwv847-opening", folder, only="patterns", progress=False)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return run(tmp_path_factory.mktemp("sound")).folder


@pytest.fixture
def results(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "results")


def index_files(results):
    private = results / "m21nets-store"
    return [private / "index.json", *sorted(private.glob("index-*/*"))]


def damaged(data, count=40):
    """Cut short, and with a bit or a byte changed, at places all through."""
    for at in sorted({*range(0, len(data), -(-len(data) // count)), len(data) - 1}):
        yield data[:at]
        for bits in (1, 255):
            yield data[:at] + bytes([data[at] ^ bits]) + data[at + 1 :]


def test_any_damage_is_named(results):
    assert len(search(HEAD, results)) == 2
    for path in index_files(results):
        original = path.read_bytes()
        for data in damaged(original):
            path.write_bytes(data)
            index._verify.cache_clear()  # as in a new process
            with pytest.raises(M21NetsError, match=r"index is damaged.*m21nets corpus"):
                search(HEAD, results)
        path.write_bytes(original)


@pytest.mark.parametrize("which", [0, 1])
def test_the_next_run_says_so_and_repairs_it(results, which):
    matches, path = search(HEAD, results), index_files(results)[which]
    data = bytearray(path.read_bytes())
    data[-5] ^= 1
    path.write_bytes(data)
    with pytest.raises(M21NetsError, match="damaged"):
        search(HEAD, results)
    with pytest.warns(UserWarning, match="index is damaged"):
        assert run(results).analyzed == 0
    assert search(HEAD, results) == matches


def test_a_large_index_checks_what_it_reads(results, monkeypatch):
    monkeypatch.setattr(index, "CHECKED_WHOLE", 0)
    path = index_files(results)[1]
    path.write_bytes(path.read_bytes()[:-40])  # the melodies come last
    assert len(search(HEAD, results)) == 2
    with pytest.raises(M21NetsError, match="damaged"):
        similar("example:bwv847-opening", results)


@pytest.fixture
def first_format(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "release/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "corpus"


def test_an_index_of_the_first_format_forgives_too(first_format):
    def found(where, **options):
        return [m[3:11] for m in search("C5 B4 C5 G4 A4 C5", where, **options)]

    scores = first_format.with_name("scores")
    for options in ({"errors": 1}, {"steps": True}):
        assert (
            [m[1:] for m in found(first_format, **options)]
            == [m[1:] for m in found(scores, **options)]
            != []
        )
    assert not index.has_index(first_format / "m21nets-store")


def test_damage_to_the_first_format_is_named_or_loses_no_match(first_format):
    count = len(search(HEAD, first_format))
    for path in index_files(first_format):
        original = path.read_bytes()
        for data in damaged(original, 15):
            path.write_bytes(data)
            try:
                assert len(search(HEAD, first_format)) == count
            except M21NetsError as error:
                assert "damaged" in str(error)  # noqa: PT017
        path.write_bytes(original)
