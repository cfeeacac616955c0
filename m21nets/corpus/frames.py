"""Results as pandas tables."""

from typing import TYPE_CHECKING

import networkx as nx

from m21nets.corpus.comparison.results import PATTERN_COLUMNS, Comparison
from m21nets.corpus.folder import results_folder
from m21nets.errors import InputError, check_choice
from m21nets.export.frames import edge_rows, flat_rows

if TYPE_CHECKING:
    import pandas as pd

_TEXT_COLUMNS = dict.fromkeys(["path", "title", "composer"], str)
_FORMULA_GUARD = r"^'(?= *[-=+@\t\n])"  # which only spreadsheets need


def to_dataframe(result: object, table: str | None = None) -> "pd.DataFrame":
    """Any result of m21nets as a pandas table, in which every cell is a plain scalar.

    Parameters
    ----------
    result
        What a function returned, or a list or dictionary of such results. A `Piece` gives its
        notes, a graph its nodes, a corpus run or its folder its pieces, and an `Analysis` one row
        that sums it up.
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

    if folder := results_folder(result):
        name = "pieces" if table is None else table
        check_choice("table", name, sorted(file.stem for file in folder.glob("*.csv")))
        # A title such as "None" or "1812" is a title.
        frame = pd.read_csv(
            folder / f"{name}.csv", dtype=_TEXT_COLUMNS, keep_default_na=False, na_values=[""]
        )
        return frame.replace(_FORMULA_GUARD, "", regex=True)
    if isinstance(result, Comparison) and table is None:
        return pd.DataFrame(result.to_rows(), columns=list(PATTERN_COLUMNS))
    if table is not None:
        if not isinstance(result, nx.Graph):
            raise InputError("only graphs and corpus runs have several tables; leave out table=")
        check_choice("table", table, ("nodes", "edges"))
        if table == "edges":
            return pd.DataFrame(edge_rows(result))
    return pd.DataFrame(flat_rows(result))
