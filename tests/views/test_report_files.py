import subprocess
import sys

import m21nets


def test_an_analysis_is_written_with_or_without_its_report(opening, tmp_path):
    with_it = m21nets.write_analysis(opening, tmp_path / "a", engrave=False)
    without = m21nets.write_analysis(opening, tmp_path / "b", report=False)
    assert [file.name for file in without] == ["analysis.json", "map.graphml", "structure.graphml"]
    assert {file.name for file in with_it} - {file.name for file in without} == {"report.html"}


def test_another_process_writes_the_same_report_without_slow_imports(opening, tmp_path):
    script = (
        "import sys, m21nets; m21nets.write_report('example:bwv847-opening', sys.argv[1]); "
        "assert not {'matplotlib', 'music21', 'verovio'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "other.html"], check=True)
    m21nets.write_report(opening, tmp_path / "own.html")
    assert (tmp_path / "other.html").read_bytes() == (tmp_path / "own.html").read_bytes()
