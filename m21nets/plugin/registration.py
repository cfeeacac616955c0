"""Adding our names to music21."""

from functools import cache, wraps
from typing import Any

from music21 import converter, key
from music21.analysis import discrete

from m21nets.errors import check_choice
from m21nets.plugin import analyzers
from m21nets.plugin.formats import GEXFConverter, GraphMLConverter
from m21nets.readers.stream import Stream
from m21nets.score.key import Key

_ANALYZERS: dict[str, type[analyzers.Analyzer]] = {
    analyzer.identifiers[0]: analyzer
    for analyzer in (
        analyzers.KeyAnalyzer,
        analyzers.LocalKeyAnalyzer,
        analyzers.HarmonyAnalyzer,
        analyzers.CadenceAnalyzer,
        analyzers.CompositeAnalyzer,
        analyzers.TransitionAnalyzer,
        analyzers.MotifAnalyzer,
    )
}


def register() -> None:
    """Make ``stream.analyze("m21nets.key")`` and ``stream.write("graphml")`` work.

    music21's own names work as before, and a second call changes nothing. It also lets a music21
    key stand on the left of ``==`` with one of ours.

    Examples
    --------
    >>> from music21 import corpus
    >>> register()
    >>> corpus.parse("bach/bwv66.6").analyze("m21nets.key")
    <music21.key.Key of f# minor>
    """
    _wrap_analyze()
    _wrap_key_equality()
    for writer in (GraphMLConverter, GEXFConverter):
        if writer not in converter.Converter.subConvertersList():
            converter.registerSubConverter(writer)


@cache
def _wrap_analyze() -> None:
    """music21 looks analysers up in a fixed list, so our names are caught before it does."""
    original = discrete.analyzeStream

    @wraps(original)
    def analyze(streamObj: Stream, method: str, **keywords: Any) -> Any:
        if not method.lower().startswith("m21nets"):
            return original(streamObj, method, **keywords)
        name = method.lower().replace("local-keys", "local_keys")
        if name.startswith("m21nets.key."):  # `method` is taken, so the name carries it
            name, keywords["method"] = "m21nets.key", name.removeprefix("m21nets.key.")
        check_choice("analysis", name, _ANALYZERS)
        return _ANALYZERS[name](**keywords).getSolution(streamObj)

    discrete.analyzeStream = analyze


@cache
def _wrap_key_equality() -> None:
    """music21's keys say no to any other class, where Python would go on to ask that class."""
    original = key.Key.__eq__

    @wraps(original)
    def equals(self: key.Key, other: object) -> Any:
        return NotImplemented if isinstance(other, Key) else original(self, other)  # type: ignore[no-untyped-call]

    key.Key.__eq__ = equals  # type: ignore[method-assign]
