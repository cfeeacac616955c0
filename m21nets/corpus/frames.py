"""Results as pandas tables."""

from typing import TYPE_CHECKING

import networkx as nx

from m21nets.corpus.run import CorpusRun
from m21nets.errors import InputError, check_choice
from m21nets.export.frames import edge_rows, flat_rows

if TYPE_CHECKING:
    import pandas as pd


def to_dataframe(result: object, table: str | None = None) -> "pd.DataFrame":
    """Any result of m21nets as a pandas table, in which every cell is a plain scalar.

    Parameters
    ----------
    result
        What a function returned, or a list of such results. A `Piece` gives its notes, a graph
        its nodes, a corpus run its pieces, and an `Analysis` one row that sums it up.
    table
        For a graph, ``"edges"``. For a corpus run, the name of one of its CSV files, such as
        ``"harmonies"``.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> from m21nets import local_keys
    >>> list(to_dataframe(local_keys("corpus:bach/bwv66.6")))[:4]
    ['start', 'end', 'key', 'bar']
    """
    try:
        import pandas as pd
    except ImportError as error:
        raise InputError("tables need pandas; install m21nets with its extra, [pandas]") from error

    if isinstance(result, CorpusRun):
        name = "pieces" if table is None else table
        check_choice("table", name, sorted(path.stem for path in result.folder.glob("*.csv")))
        # A title such as "None" or "N/A" is a title.
        return pd.read_csv(result.folder / f"{name}.csv", keep_default_na=False, na_values=[""])
    if table is not None:
        if not isinstance(result, nx.Graph):
            raise InputError("only graphs and corpus runs have several tables; leave out table=")
        check_choice("table", table, ("nodes", "edges"))
        if table == "edges":
            return pd.DataFrame(edge_rows(result))
    return pd.DataFrame(flat_rows(result))
