"""The scripts that fit and measure forms, on a folder laid out like the real collections."""

import json
import re

import pytest

from corpus_scripts.form_model import dataset, evaluate, fit_boundaries
from m21nets.form import boundaries

STRAINS = {
    "A": "c e g e f a g g c e g e d B c c",
    "B": "gg ee cc ee dd b g g ff dd b dd ee dd cc cc",
}
MEASURES = "mc\tkeysig\trepeats\n" + "".join(
    f"{bar}\t0\t{'end' * (bar == 8)}\n" for bar in range(1, 17)
)


def kern(fermatas=False, labels=False):
    lines = ["**kern", "*M4/4"]
    for number, pair in enumerate(re.findall(r"\w+ \w+", " ".join(STRAINS.values())), 1):
        first, second = pair.split()
        label = [f"*>Label>{'Verse' if number < 9 else 'Chorus'}"] * (labels and number % 8 == 1)
        pause = ";" * (fermatas and number % 4 == 0)
        lines += [f"={number}", *label, f"2{first}", f"2{second}{pause}"]
    return "\n".join([*lines, "==", "*-"])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    analysis = "".join(
        f"{bar},1,{'Part' * (bar % 8 == 1)},,{'X' * (bar % 4 == 1)}\n" for bar in range(1, 17)
    )
    features = {
        "duration": [0.25] * 32,
        "onsettick": list(range(32)),
        "beatstrength": [1, 0.25, 0.5, 0.25] * 8,
        "midipitch": [60, 62, 64, 65, 67, 64, 62, 60] * 4,
        "phrase_end": ([False] * 15 + [True]) * 2,
    }
    songs = [
        {"tunefamily": f"{n // 2}", "freemeter": False, "features": features} for n in range(6)
    ]
    notes = "mc\tmn\tquarterbeats\tduration\tmc_onset\ttimesig\tstaff\tvoice\tmidi\ttpc\n"
    notes += "".join(f"{n + 1}\t{n + 1}\t{4 * n}\t1\t0\t4/4\t1\t1\t60\t0\n" for n in range(16))
    files = {
        "patterns/form/forms.tsv": "score\tform\tstarts\ttolerance\n"
        + "".join(f"any/{n}.krn\tsonata\tdevelopment:9\t2\n" for n in range(3)),
        "patterns/MTC-ANN/songs.jsonl": "\n".join(map(json.dumps, songs)),
        "keys/ABC/notes/1.notes.tsv": notes,
        "keys/ABC/measures/1.measures.tsv": MEASURES,
        "formats/kern/wtc1/wtc1f01.krn": kern(),
    }
    for n in range(3):
        files |= {f"patterns/form/any/{n}.krn": kern(), f"patterns/form/any/{n}.form.csv": analysis}
        files[f"keys/billboard/{n}.hum"] = kern(labels=True)
    files |= {f"formats/kern/chorales/{n}.krn": kern(fermatas=True) for n in range(7)}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def test_labels_are_read_as_the_bars_that_start(data):
    def starts(collection, held_out=False):
        return [bar for bar, start in next(collection(data, held_out))[1].items() if start]

    assert starts(dataset.sonata_phrases) == starts(dataset.chorale_phrases, True) == [5, 9, 13]
    assert starts(dataset.folk_song_phrases) == [5]
    assert [starts(collection) for collection in dataset.SECTION_LABELS.values()] == [[9]] * 3


@pytest.mark.parametrize("level", ["phrase", "section"])
def test_fitting_prints_a_weight_for_each_cue(data, level, capsys):
    fit_boundaries.main(data, level)
    weights = dict(re.findall(r'"(.+)": (\S+),', capsys.readouterr().out))
    assert set(weights) == set(getattr(boundaries, f"{level.upper()}_WEIGHTS"))
    assert float(weights["bias"]) < 0  # most bars start nothing


def test_evaluation_reports_what_was_held_out_apart(data, capsys):
    evaluate.main(data)
    tables = capsys.readouterr().out
    assert "| tuned on | with | 0 of 2 (0%) | 0 of 2 (0%) | none |" in tables
    assert "| held out | without | 0 of 1 (0%) | 0 of 1 (0%) | none |" in tables
    assert "| chorales | 0 of 7 (0%) |" in tables
