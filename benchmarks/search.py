"""Search and similarity: ``python -m benchmarks.search DATA [families] [slips] [scale]``.

``families`` scores similarity on the Meertens Annotated Corpus. ``slips`` and ``scale`` use the ABC
tunes of music21's corpus. Needs edlib.
"""

import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import edlib
import numpy as np

from benchmarks.timing import M21NETS, best_seconds, print_table, process, process_cost
from m21nets import Piece, search
from m21nets.api.sources import iter_pieces
from m21nets.corpus.folder import PRIVATE
from m21nets.corpus.index.files import open_shards
from m21nets.corpus.index.melody import Melodies, melody_of
from m21nets.corpus.similarity.families import find_families, nearest_pieces
from m21nets.corpus.similarity.scoring import Scoring, bridged_matrix, direct_matrix
from m21nets.corpus.similarity.similar import similar
from m21nets.readers.music21_corpus import corpus_folder
from m21nets.score.pitch import PITCH_CLASS_NAMES

FOLDS = 6
SETTINGS_TRIED = 40
# Wide ranges, from which each fold chooses without seeing its own families.
RANGES = Scoring(
    *((0, 0.3), (0, 0.4), (0.3, 1), (0.6, 1.5), (0, 0.4), (0, 0.4)),
    *((0.2, 1.5), (0, 0.5), (1.5, 6), (0.3, 0.9)),
)
QUERY_NOTES = 14


def annotated_tunes(data: Path) -> tuple[list[Piece], np.ndarray]:
    """The melodies, without their bars or keys, and the family of each."""
    path = data / "patterns/MTC-ANN/MTC-ANN-2.0.1_sequences-1.0.jsonl"
    records, pieces = list(map(json.loads, path.read_text("utf-8").splitlines())), []
    for features in (record["features"] for record in records):
        duration = np.array([float(Fraction(text)) for text in features["duration_frac"]])
        ticks = np.array(features["onsettick"])
        onset = ticks / (np.diff(ticks) / duration[:-1]).min()
        pieces.append(Piece.from_notes(onset, duration, features["midipitch"]))
    return pieces, np.unique([record["tunefamily"] for record in records], return_inverse=True)[1]


def retrieval(matrix: np.ndarray, family: np.ndarray) -> np.ndarray:
    """For each melody, its average precision, and whether the nearest other is of its family."""
    order = np.argsort(np.where(np.eye(len(matrix)), np.inf, -matrix), axis=1)[:, :-1]
    right = family[order] == family[:, None]
    precision = right.cumsum(axis=1) / np.arange(1, len(matrix))
    return np.column_stack([(precision * right).sum(axis=1) / right.sum(axis=1), right[:, 0]])


def cross_validated(melodies: Melodies, family: np.ndarray) -> np.ndarray:
    """Each family's melodies rank all others, with settings chosen on other families alone."""
    rng, results = np.random.default_rng(0), np.zeros((len(family), 2))
    best = np.zeros(FOLDS)
    for _ in range(SETTINGS_TRIED):
        scoring = Scoring(*(rng.uniform(*limits) for limits in RANGES))
        direct = direct_matrix(melodies, scoring)
        whole = retrieval(bridged_matrix(direct, melodies.lengths, scoring), family)
        for fold in range(FOLDS):
            seen = family % FOLDS != fold
            matrix = bridged_matrix(direct[seen][:, seen], melodies.lengths[seen], scoring)
            if (precision := retrieval(matrix, family[seen])[:, 0].mean()) > best[fold]:
                best[fold], results[~seen] = precision, whole[~seen]
    return results


def interval_distances(pieces: list[Piece]) -> np.ndarray:
    """The usual simple measure: the edit distance of the intervals, over the greater length."""
    texts = [np.diff(piece.notes["pitch"]).astype(np.int8).tobytes() for piece in pieces]
    distances = [[edlib.align(one, other)["editDistance"] for other in texts] for one in texts]
    lengths = list(map(len, texts))
    return distances / np.maximum.outer(lengths, lengths)


def report_families(data: Path) -> None:
    pieces, family = annotated_tunes(data)
    melodies = Melodies.of(map(melody_of, pieces))
    direct = direct_matrix(melodies)
    results = {
        "Cross-validated by family": cross_validated(melodies, family),
        "As shipped": retrieval(bridged_matrix(direct, melodies.lengths), family),
        "As shipped, direct scores": retrieval(direct, family),
        "Edit distance of intervals": retrieval(-interval_distances(pieces), family),
    }
    print_table(
        ["Settings", "Mean average precision", "Right family first"],
        ([name, *(f"{mean:.3f}" for mean in rows.mean(axis=0))] for name, rows in results.items()),
    )
    essen = Melodies.of(map(melody_of, iter_pieces("corpus:essenFolksong")))
    print_table(
        ["Corpus run", "Families", "Precision of pairs", "Recall", "Nearest is of the family"],
        [
            ["Alone", *clustering_row(melodies, family)],
            ["Among the Essen songs", *clustering_row(Melodies.join([melodies, essen]), family)],
        ],
    )


def clustering_row(melodies: Melodies, family: np.ndarray) -> list[object]:
    """How a corpus run groups the annotated melodies, which come first."""
    nearest = nearest_pieces(melodies)
    found = find_families(melodies, nearest)[: len(family)]
    ours, theirs = (np.triu(labels[:, None] == labels, 1) for labels in (found, family))
    shares = [(ours & theirs).sum() / pairs.sum() for pairs in (ours, theirs)]
    first = np.append(family, -1).take(nearest.pieces[: len(family), 0], mode="clip")
    return [len(set(found)), *(f"{share:.2f}" for share in (*shares, (first == family).mean()))]


def run_on_tunes(count: int, scratch: Path) -> tuple[Path, float, int]:
    """Results for so many tunes, with the seconds and bytes that the run took.

    Past the 13,000 that there are, tunes come again under other titles.
    """
    books = sorted(corpus_folder().rglob("*.abc"))
    tunes = [tune for book in books for tune in (b"\n" + book.read_bytes()).split(b"\nX:")[1:]]
    random.Random(0).shuffle(tunes)
    (folder := scratch / f"tunes{count}").mkdir()
    for number in range(count):
        tune = tunes[number % len(tunes)].replace(b"\nT:", b"\nT:%d " % number, 1)
        (folder / f"{number}.abc").write_bytes(b"X:" + tune)
    results = scratch / f"results{count}"
    options = "--only", "patterns", "--jobs", "1", "--no-progress"
    return results, *process_cost(*M21NETS, "corpus", folder, "-o", results, *options)


def voices_of(results: Path) -> list[tuple[int, np.ndarray]]:
    """The id of the piece and the pitches of each voice."""
    voices = []
    for shard in open_shards(results / PRIVATE):
        pitch, about = shard.column("pitch").astype(int), shard.about()
        for start, stop, piece, _ in shard.column("voices").tolist():
            voices.append((about[piece]["id"], pitch[start:stop]))
    return voices


def slipped_queries(voices: list, count: int) -> Iterator[tuple[int, list[int]]]:
    """Passages in another key, with one note wrong, missing or added, and their pieces."""
    rng, long = random.Random(0), [voice for voice in voices if len(voice[1]) > QUERY_NOTES]
    for _ in range(count):
        piece, pitch = rng.choice(long)
        start, at = rng.randrange(len(pitch) - QUERY_NOTES), rng.randrange(1, QUERY_NOTES - 1)
        notes = (pitch[start : start + QUERY_NOTES + 1] + rng.randint(-6, 6)).tolist()
        other = notes[at] + rng.choice([-3, -2, -1, 1, 2, 3])
        notes[at : at + 1] = rng.choice([[other], [], [other, notes[at]]])
        yield piece, notes[:QUERY_NOTES]


def typed(pitches: list[int]) -> str:
    return " ".join(f"{PITCH_CLASS_NAMES[pitch % 12]}{pitch // 12 - 1}" for pitch in pitches)


def slip_row(results: Path, count: int = 1000) -> list[object]:
    voices, found = voices_of(results), 0
    for piece, notes in slipped_queries(voices, count):
        found += piece in [match.id for match in search(typed(notes), results, 1, limit=3)]
    return [f"{len({piece for piece, _ in voices}):,}", f"{found / count:.3f}"]


def speed_rows(results: Path) -> Iterator[list[object]]:
    """Beside edlib at its best: one call for each transposition, on all voices end to end."""
    voices = voices_of(results)
    texts = [bytes(pitch.tolist()) for _, pitch in voices]
    queries = [notes for _, notes in slipped_queries(voices, 5)]

    def scan(targets: list[bytes], errors: int) -> None:
        for notes in queries:
            for shift in range(-6, 6):
                query = bytes(pitch + shift for pitch in notes)
                for target in targets:
                    edlib.align(query, target, "HW", "distance", errors)

    for errors in (1, 2, 3):
        ours, joined, each = best_seconds(
            lambda errors=errors: [search(typed(notes), results, errors) for notes in queries],
            lambda errors=errors: scan([bytes(errors + 1).join(texts)], errors),
            lambda errors=errors: scan(texts, errors),
            rounds=2,
            clock=time.process_time,
        )
        milliseconds = f"{1000 * ours / len(queries):.1f}"
        yield [errors, milliseconds, f"{each / ours:.0f}x", f"{joined / ours:.0f}x"]


def scale_row(results: Path, seconds: float, peak: int) -> list[object]:
    melodies = Melodies.join(shard.melodies() for shard in open_shards(results / PRIVATE))
    tune = results.with_name(results.name.replace("results", "tunes")) / "0.abc"
    (families,) = best_seconds(lambda: find_families(melodies, nearest_pieces(melodies)), rounds=1)
    alike, command = best_seconds(
        lambda: similar(tune, results),
        process(*M21NETS, "search", "C5 B4 C5 G4 Ab4 C5 B4 C5 D5 G4", results, "--errors", "1"),
        rounds=2,
    )
    index = sum(path.stat().st_size for path in (results / PRIVATE).glob("index-*/*"))
    sizes = (f"{size / 1e6:.0f}" for size in (peak, index))
    times = (f"{time:.2f}" for time in (seconds / (seconds - families), alike, command))
    return [f"{len(melodies.lengths):,}", f"{seconds:.0f}", *sizes, *times]


def main(data: Path, wanted: list[str]) -> None:
    if "families" in wanted:
        report_families(data)
    with tempfile.TemporaryDirectory() as scratch:
        if "slips" in wanted:
            rows = (slip_row(run_on_tunes(size, Path(scratch))[0]) for size in (2_000, 12_900))
            print_table(["Tunes", "Among the first three"], rows)
        if "scale" in wanted:
            runs = [run_on_tunes(size, Path(scratch)) for size in (2_000, 20_000)]
            print_table(
                [
                    *("Tunes", "Run, s", "Peak memory, MB", "Index, MB"),
                    *("Run over one without families", "similar, s", "Search command, s"),
                ],
                (scale_row(*run) for run in runs),
            )
            print_table(
                ["Errors", "ms a query", "edlib, tune by tune", "edlib, end to end"],
                speed_rows(runs[-1][0]),
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["families", "slips", "scale"])
