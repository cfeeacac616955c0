"""Graph files as output formats of ``stream.write``."""

from pathlib import Path
from typing import Any

from music21.converter.subConverters import SubConverter

from m21nets.api.graphs import graph_writer
from m21nets.api.transitions import transition_map


class GraphMLConverter(SubConverter):
    """Writes a stream's transition map; keywords go to `transition_map`."""

    registerFormats = ("graphml",)
    registerOutputExtensions = ("graphml",)

    def write(
        self, obj: Any, fmt: str | None, fp: Any = None, subformats: Any = (), **keywords: Any
    ) -> Path:
        """Write the file, and return its path."""
        graph = transition_map(obj, **keywords)
        path = Path(self.getTemporaryFile() if fp is None else fp)
        graph_writer(f"map.{self.registerFormats[0]}")(graph, path)
        return path


class GEXFConverter(GraphMLConverter):
    """The same with a timeline."""

    registerFormats = ("gexf",)
    registerOutputExtensions = ("gexf",)
