"""Feature extractors for music21's `DataSet`.

>>> from music21 import corpus, features
>>> data = features.DataSet(classLabel="composer", featureExtractors=EXTRACTORS)
>>> data.addData(corpus.parse("bach/bwv66.6"), classValue="Bach")
>>> data.process()
>>> len(data.getFeaturesAsList(includeClassLabel=False, includeId=False))
31
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from music21 import features

from m21nets.api.composites import modal_composite, tonal_composite
from m21nets.api.keys import find_key, local_keys
from m21nets.api.reading import read
from m21nets.errors import InputError
from m21nets.score.key import CHURCH_MODES
from m21nets.score.piece import Piece
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.viewpoints.viewpoint import INTERVALS


class _Extractor(features.FeatureExtractor, ABC):
    name: Any
    description: Any
    dimensions: Any
    discrete: Any = False
    isSequential: Any = True

    def __init__(self, dataOrStream: object = None) -> None:
        super().__init__(dataOrStream)
        # music21's constructor overwrites these with its own defaults.
        for setting in ("name", "dimensions", "discrete", "isSequential"):
            setattr(self, setting, getattr(type(self), setting))
        self.description = self.__doc__

    @abstractmethod
    def measure(self, piece: Piece) -> Iterable[float]:
        """The values of the feature.

        Parameters
        ----------
        piece
            The notes of the stream.
        """

    def process(self) -> None:
        """Fill in the vector."""
        if self.data is None or self.feature is None:
            raise InputError("the extractor has no stream; give it one with setData")
        self.data.parseStream()  # a score that was added by its path
        self.feature.vector = list(self.measure(read(self.data.stream)))


class TonalCompositeFeature(_Extractor):
    """The share of each pitch class by duration, C first."""

    id, name, dimensions = "M21NETS1", "Tonal Composite", 12

    def measure(self, piece: Piece) -> Iterable[float]:
        return map(float, tonal_composite(piece))


class ModalCompositeFeature(_Extractor):
    """The share of each pitch class by duration, tonic first."""

    id, name, dimensions = "M21NETS2", "Modal Composite", 12

    def measure(self, piece: Piece) -> Iterable[float]:
        return map(float, modal_composite(piece))


class KeyFeature(_Extractor):
    """The tonic's pitch class; the mode: 0 major, 1 minor, 2 dorian and so on; the probability.

    `DataSet` turns a failure into zeros, which only the probability tells from C major.
    """

    id, name, dimensions = "M21NETS3", "Tonic and Mode", 3

    def measure(self, piece: Piece) -> Iterable[float]:
        key = find_key(piece)
        return key.tonic_pc, list(CHURCH_MODES).index(key.church_mode), key.probability


class ModulationFeature(_Extractor):
    """Changes of key per 100 quarter notes, and the share of time outside the main key."""

    id, name, dimensions = "M21NETS4", "Modulation", 2

    def measure(self, piece: Piece) -> Iterable[float]:
        home, spans = find_key(piece), local_keys(piece)
        length = spans[-1].end - spans[0].start
        away = sum(span.end - span.start for span in spans if span.key != home)
        return 100 * (len(spans) - 1) / length, away / length


class RepetitionFeature(_Extractor):
    """Of the interval patterns: maximal repeats per symbol, and the length of the longest."""

    id, name, dimensions = "M21NETS5", "Repetition", 2

    def measure(self, piece: Piece) -> Iterable[float]:
        index = TRNetwork(INTERVALS).add(piece).index
        lengths = index.maximal_repeats(2).length
        return len(lengths) / max(len(index.text) - len(index.ends), 1), int(lengths.max(initial=0))


EXTRACTORS = (
    TonalCompositeFeature,
    ModalCompositeFeature,
    KeyFeature,
    ModulationFeature,
    RepetitionFeature,
)
