import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from m21nets import M21NetsError, read
from m21nets.readers import examples
from tests.melodies import triples

OPENING = "example:bwv847-opening"
SCORE = b"**kern\n4c\n4d\n*-\n"
SUBJECT = "C5 B4 C5 G4 Ab4 C5 B4 C5 D5 G4 C5 B4 C5 D5 F4 G4 Ab4 G4 F4 Eb4"


def test_the_quotation_has_the_figure_the_subject_and_the_answer():
    assert " ".join(read(OPENING, part="Soprano").note_names()[:8]) == "C5 Eb4 D4 Eb4 C4 Eb4 D4 Eb4"
    assert " ".join(read(OPENING, part="Alto").note_names()[:20]) == SUBJECT
    assert read(OPENING, part=1, bars=7).note_names()[:5] == ["G5", "F#5", "G5", "C5", "Eb5"]


def test_the_quotation_agrees_with_an_edition_note_for_note(shared):
    prelude, fugue = (triples(read(shared / f"data/bwv847/wtc1{kind}02.krn")) for kind in "pf")
    wanted = [note for note in prelude if note[0] < 16]
    wanted += [(onset + 16, length, pitch) for onset, length, pitch in fugue if onset <= 32]
    assert triples(read(OPENING)) == wanted


def test_the_checksums_are_those_of_the_editions(shared):
    for name, checksum in examples.DOWNLOADS.values():
        assert pooch.file_hash(shared / "data/bwv847" / name) == checksum


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Stands in for the publisher, on this machine."""
    (tmp_path / "tune.krn").write_bytes(SCORE)
    httpd = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(examples, "REPOSITORY", f"http://127.0.0.1:{httpd.server_port}/")
    monkeypatch.setitem(examples.DOWNLOADS, "tune", ("tune.krn", hashlib.sha256(SCORE).hexdigest()))
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("M21NETS_DATA", raising=False)
    yield httpd
    stop(httpd)


def stop(httpd):
    httpd.shutdown()
    httpd.server_close()


def test_a_download_is_cached(server):
    assert read("example:tune").note_names() == ["C4", "D4"]
    stop(server)
    assert read("example:tune").note_names() == ["C4", "D4"]


def test_a_changed_download_is_refused_and_not_kept(server, tmp_path):
    (tmp_path / "tune.krn").write_bytes(SCORE.replace(b"d", b"e"))
    with pytest.raises(M21NetsError, match="checksum"):
        read("example:tune")
    assert not list((tmp_path / "cache").iterdir())


def test_offline_the_error_says_so_and_a_folder_serves(server, tmp_path, monkeypatch):
    stop(server)
    with pytest.raises(M21NetsError, match=r"offline.*M21NETS_DATA"):
        read("example:tune")
    monkeypatch.setenv("M21NETS_DATA", str(tmp_path))
    assert len(read("example:tune")) == 2
    with pytest.raises(M21NetsError, match=r"wtc1f02\.krn is not in"):
        read("example:bwv847-fugue")


def test_an_unknown_example_lists_the_known_ones():
    with pytest.raises(M21NetsError, match="bwv847-fugue"):
        read("example:nothing")
