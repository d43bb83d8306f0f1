"""Other names of our genes: an id map, a GEO platform's table, or NCBI's gene_info."""

from pathlib import Path

import pandas as pd

from genedial.errors import InputError
from genedial.readers.geo import is_geo, parse_platform
from genedial.readers.table import Table, is_text, parse_table, plain, read_table
from genedial.readers.text import read_text

NO_ID = ["", "NA", "-", "---"]
SYMBOL_COLUMNS = (
    "symbol",
    "genesymbol",
    "hgncsymbol",
    "mgisymbol",
    "externalgenename",
    "genename",
    "identifier",
)


def id_columns(table: Table, id_column: int, others: list[int]) -> pd.DataFrame:
    """The `others`, indexed by our ids. Of several genes in a cell or rows for an id the first is kept,
    so that one probe never counts as many genes."""
    frame = pd.DataFrame(
        {table.header[column]: table.text(column).to_pandas() for column in others},
        index=range(len(table.lines)),
    )
    frame = frame.apply(lambda cells: cells.str.replace(r"\s*///.*", "", regex=True))
    frame = frame.mask(frame.isin(NO_ID)).set_axis(table.text(id_column).to_pandas())
    return frame.groupby(level=0).first() if frame.index.has_duplicates else frame


def read_id_map(path: Path) -> pd.DataFrame:
    text = read_text(path) if is_text(path) else None
    table = (
        read_table(path)
        if text is None
        else parse_platform(path, text)
        if is_geo(text)
        else parse_table(path, text)
    )
    if len(table.header) < 2:
        raise InputError(
            f"{path}: an id map needs our ids in its first column, and what they map to in the others."
        )
    return id_columns(table, 0, list(range(1, len(table.header))))


def read_gene_info(path: Path) -> pd.DataFrame:
    table = read_table(path, ["GeneID", "Symbol", "LocusTag"])
    frame = pd.DataFrame(
        {name: table.text(table.require(name)).to_pandas() for name in ("GeneID", "Symbol", "LocusTag")}
    )
    frame["Ensembl"] = table.text(table.find("dbXrefs")).to_pandas().str.extract(r"Ensembl:([^|]+)")[0]
    return frame.mask(frame == "-")


def symbol_column(columns: list[str]) -> str | None:
    by_plain = {plain(column): column for column in reversed(columns)}
    return next((by_plain[name] for name in SYMBOL_COLUMNS if name in by_plain), None)
