"""A comparison from start to finish."""

import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from m21nets.api.sources import SkippedWarning, Sources
from m21nets.corpus.comparison.counting import (
    Counts,
    Sample,
    count_by_piece,
    pattern_label,
    pattern_symbols,
    significance,
)
from m21nets.corpus.comparison.files import checked_folder, write_comparison
from m21nets.corpus.comparison.folding import Finding, distinctive
from m21nets.corpus.comparison.graphs import difference_graph, network_statistics
from m21nets.corpus.comparison.groups import Gatherer, Member, named_groups
from m21nets.corpus.comparison.metadata import groups_of, read_metadata
from m21nets.corpus.comparison.results import Comparison, DistinctivePattern
from m21nets.corpus.gathering import Workers
from m21nets.corpus.job import Recipe
from m21nets.display import Results
from m21nets.errors import InputError, OptionError, check_count, check_number
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.piece import Piece
from m21nets.storage import FilePath, full_path
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.succession import succession_graph
from m21nets.transitions.viewpoints.lines import Line
from m21nets.transitions.viewpoints.viewpoint import Viewpoint, ViewpointChoice

type View = list[tuple[Sequence[Hashable], Line]]  # the sequences of one piece
_EXAMPLES = 3
_MAX_GROUPS = 100


def compare(
    groups: Mapping[str, Sources] | Sources,
    viewpoint: ViewpointChoice = "interval",
    *,
    output: FilePath | None = None,
    metadata: FilePath | None = None,
    by: str | None = None,
    fdr: float = 0.05,
    min_count: int = 2,
    max_length: int = 12,
    top: int | None = None,
    max_nodes: int = 30,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Comparison:
    """Find the patterns that set two or more groups of pieces apart.

    A pattern is distinctive of a group if more of its pieces have it than of all the others, by
    Fisher's exact test. Where its pieces are longer, the test allows for that.

    Parameters
    ----------
    groups
        The sources of each group by its name, or a list with a folder, glob or ``"corpus:NAME"``
        for each. A folder of `analyze_corpus` stands for its pieces. With `metadata`, all sources.
    viewpoint
        What the patterns are made of, such as ``"interval"`` or ``"numeral"``.
    output
        A folder for tables, graphs and a page. Files are then read on all cores, and only once.
    metadata, by
        A CSV file with a column of file names or titles, and the heading of its column of groups.
    fdr
        The false discovery rate: the share of significant patterns that may be due to chance.
    min_count
        The fewest pieces that a pattern must be in.
    max_length
        The most symbols in a pattern.
    top
        The most patterns to list for each group; by default all.
    max_nodes
        The size of the difference graph.
    part, bars
        An excerpt of each piece, as in `Piece.select`.
    jobs, progress
        With `output`: the number of workers, and whether to show a progress bar.

    Returns
    -------
    Comparison

    References
    ----------
    D. Conklin, "Discovery of distinctive patterns in music", Intelligent Data Analysis 14, 2010.
    Y. Benjamini and Y. Hochberg, "Controlling the false discovery rate", Journal of the Royal
    Statistical Society B 57, 1995.

    Examples
    --------
    >>> from m21nets import Piece
    >>> up = [Piece.from_notes(range(9), [1] * 9, range(n, n + 18, 2)) for n in range(60, 70)]
    >>> down = [Piece.from_notes(range(9), [1] * 9, range(n, n - 9, -1)) for n in range(60, 70)]
    >>> compare({"up": up, "down": down}, max_length=3).patterns[0].label
    '+2 +2 +2'
    """
    view, path = Viewpoint.parse(viewpoint), None if output is None else full_path(output)
    check_number("fdr", fdr, 1)
    check_count("min_count", min_count)
    check_count("max_length", max_length)
    check_count("max_nodes", max_nodes)
    if top is not None:
        check_count("top", top)
    if (metadata is None) != (by is None):
        raise OptionError("metadata and by go together: give a CSV file and one of its headings")
    if path:
        checked_folder(path, () if metadata else named_groups(groups))
    gatherer = Gatherer(Recipe.for_viewpoint(view), Workers(jobs, progress=progress), path)
    members = _members(gatherer, groups, metadata, by)
    views = {
        name: _views(group, view, part, bars, gatherer.left_out) for name, group in members.items()
    }
    if gatherer.left_out:
        message = f"left out {len(gatherer.left_out)}, among them {gatherer.left_out[0]}"
        warnings.warn(message, SkippedWarning, stacklevel=2)
    if empty := [name for name, pieces in views.items() if not pieces]:
        raise InputError(f"the group {empty[0]!r} has no piece that could be used")

    names = list(views)
    network, sample = _sample(views, view)
    counts = count_by_piece(sample, max(max_length, 2), min_count)  # the graph needs pairs
    p, q = significance(sample, counts, fdr)
    q[counts.cells.length > max_length] = 1
    findings = _best(distinctive(sample, counts, p, q, fdr), top)
    graphs = {name: succession_graph(_network(pieces, view)) for name, pieces in views.items()}
    comparison = Comparison(
        viewpoint="+".join(view.names),
        fdr=fdr,
        patterns=Results(_describe(found, network, sample, counts, names) for found in findings),
        pieces=[(name, _piece(each)) for name, pieces in views.items() for each in pieces],
        graphs=graphs,
        statistics=[
            {"group": name, "pieces": len(views[name]), **network_statistics(graph)}
            for name, graph in graphs.items()
        ],
        difference=difference_graph(network, sample, counts, q, names, max_nodes),
        left_out=gatherer.left_out,
        errors=gatherer.errors,
        analyzed=gatherer.analyzed,
    )
    if path:
        write_comparison(comparison, path)
    return comparison


def _members(
    gatherer: Gatherer, groups: object, metadata: FilePath | None, by: str | None
) -> dict[str, list[Member]]:
    if metadata is None:
        sources = named_groups(groups)
        _check_group_count(len(sources))
        return {name: gatherer.members(each) for name, each in sources.items()}
    table = read_metadata(metadata, str(by))
    if not (everything := gatherer.members(groups)):
        raise InputError(f"no piece could be read: {' '.join(gatherer.left_out[:1])}")
    names, unused_rows = groups_of(table, [member.piece for member in everything])
    gatherer.left_out += unused_rows
    if not any(names):
        raise InputError(f"{metadata}: the column {by!r} is empty for these pieces; fill it in")
    members: dict[str, list[Member]] = {name: [] for name in sorted(set(filter(None, names)))}
    for name, member in zip(names, everything, strict=True):
        if name:
            members[name].append(member)
        else:
            gatherer.left_out.append(f"{member.piece.origin}: has no {by} in {metadata}")
    _check_group_count(len(members))
    return members


def _check_group_count(count: int) -> None:
    if not 2 <= count <= _MAX_GROUPS:
        raise InputError(
            f"a comparison takes 2 to {_MAX_GROUPS} groups, not {count}; give a folder or a list "
            "of sources for each, or a table of metadata with a column of groups"
        )


def _views(
    members: Iterable[Member],
    view: Viewpoint,
    part: PartChoice | None,
    bars: BarRange | None,
    left_out: list[str],
) -> list[View]:
    views = []
    for piece, tonality in members:
        try:
            excerpt = piece.select(part, bars)
            sequences = list(view.view(excerpt, tonality if excerpt is piece else None))
            if not any(len(symbols) for symbols, _ in sequences):
                raise InputError(f"{piece.origin}: is too short for this viewpoint")
        except InputError as error:
            left_out.append(str(error))
        else:
            views.append(sequences)
    return views


def _piece(view: View) -> Piece:
    return view[0][1].piece


def _network(views: Iterable[View], viewpoint: Viewpoint) -> TRNetwork:
    return TRNetwork(viewpoint).add_views(sequence for view in views for sequence in view)


def _sample(views: Mapping[str, list[View]], viewpoint: Viewpoint) -> tuple[TRNetwork, Sample]:
    pieces = [view for group in views.values() for view in group]
    network = _network(pieces, viewpoint)
    lengths = [sum(len(symbols) + 1 for symbols, _ in view) for view in pieces]
    piece_at = np.repeat(np.arange(len(pieces)), lengths)
    group_of = np.repeat(np.arange(len(views)), list(map(len, views.values())))
    return network, Sample(network.index, piece_at, group_of)


def _best(findings: list[Finding], top: int | None) -> list[Finding]:
    by_group: dict[int, list[Finding]] = {}
    for finding in findings:
        by_group.setdefault(finding.group, []).append(finding)
    kept = [finding for group in by_group.values() for finding in group[:top]]
    return sorted(kept, key=lambda finding: (finding.p, finding.group))


def _describe(
    finding: Finding, network: TRNetwork, sample: Sample, counts: Counts, names: list[str]
) -> DistinctivePattern:
    cells, index = counts.cells, network.index
    row, group = finding.row, finding.group
    positions = index.positions(cells.row[row], cells.occurrences[row])
    owners = sample.piece_at[positions]
    pieces, first, times = np.unique(owners, return_index=True, return_counts=True)
    own = np.flatnonzero(sample.group_of[pieces] == group)
    fullest = own[np.argsort(-times[own], kind="stable")[:_EXAMPLES]]
    size, others = int(sample.sizes[group]), int(sample.sizes.sum() - sample.sizes[group])
    inside, outside = len(own), len(pieces) - len(own)
    odds = (inside + 0.5) / (size - inside + 0.5)
    other_odds = (outside + 0.5) / (others - outside + 0.5)
    return DistinctivePattern(
        pattern=pattern_symbols(network, cells, row),
        label=pattern_label(network, cells, row),
        group=names[group],
        p=finding.p,
        q=finding.q,
        counts=dict(zip(names, counts.pieces[row].tolist(), strict=True)),
        share=inside / size,
        other_share=outside / others,
        odds_ratio=odds / other_odds,
        occurrences=dict(zip(pieces.tolist(), times.tolist(), strict=True)),
        examples=tuple(network.places_at(positions[first[fullest]], int(cells.length[row]))),
        folded=tuple(pattern_label(network, cells, other) for other in finding.folded),
    )
