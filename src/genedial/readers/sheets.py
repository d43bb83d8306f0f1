"""The sample sheet of a time course, and the sheet that lists two-colour slides."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from genedial.errors import Problems, examples
from genedial.readers.cells import UNITS, near_duplicates, parse_times
from genedial.readers.table import Table, read_table

SAMPLE = ("sample", "sample_id", "sample_name")
TIME = ("time", "timepoint")
FILE = ("file", "filename", "file_cy5", "filename_cy5", "names")
SECOND_FILE = ("file_cy3", "filename_cy3")
CY3, CY5 = ("cy3", "experiment_cy3"), ("cy5", "experiment_cy5")  # the second as in marray's targets
LABELS = ("subject", "group", "batch")


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: pd.DataFrame  # has only the optional columns that the file has
    time_unit: str


def _column(
    table: Table, problems: Problems, *names: str, required: bool = False, unique: bool = False
) -> list[str] | None:
    cells: list[str] = []
    with problems.collect():
        column = table.require(*names) if required else table.find(*names)
        if column is None or not any(cells := table.text(column).to_pylist()):
            if column is not None and required:
                problems.add(f"{table.path}: the column {names[0]!r} is empty. Fill it in.")
            return None
        if "" in cells:
            problems.add(
                f"{table.where(cells.index(''), column)}: empty ({cells.count('')} in the column). Fill in"
                " every row."
            )
        if unique and (twice := [cell for cell, count in Counter(cells).items() if count > 1 and cell]):
            problems.add(f"{table.path}: {examples(twice)} listed twice under {names[0]!r}. List each once.")
    return cells or None


def _check_spelling(path: Path, labels: list[str], problems: Problems) -> None:
    for spellings in near_duplicates(labels):
        problems.add(
            f"{path}: {examples(spellings)} differ only in case or spacing. Spell them alike, or rename one."
        )


def _sheet(table: Table, columns: dict[str, list[str] | None], needs_time: bool, problems: Problems) -> Sheet:
    for label in LABELS:
        columns[label] = _column(table, problems, label)
    for label in (*LABELS, "experiment"):
        _check_spelling(table.path, columns.get(label) or [], problems)
    rows, unit = pd.DataFrame({name: cells for name, cells in columns.items() if cells is not None}), ""
    with_unit = [
        (name, found[1])
        for name in table.header
        if (found := re.fullmatch(r"(?i)time[\s_(\[]+(\w+)[)\]]?", name))
    ]
    with_unit = [(name, UNITS[word.lower()]) for name, word in with_unit if word.lower() in UNITS][:1]
    names = (*TIME, *(name for name, _ in with_unit))
    if (cells := _column(table, problems, *names, required=needs_time)) and all(cells):
        with problems.collect():
            rows["time"], unit = parse_times(cells, lambda row: table.where(row, table.require(*names)))
    return Sheet(table.path, rows, unit or "".join(unit for _, unit in with_unit))


def read_sample_sheet(path: Path, problems: Problems) -> Sheet:
    """Mistakes go to `problems`, and what could be read is returned, so that the check can go on."""
    table = read_table(path, (*SAMPLE, *TIME, *LABELS))
    return _sheet(
        table, {"sample": _column(table, problems, *SAMPLE, required=True, unique=True)}, True, problems
    )


def read_slide_sheet(path: Path, problems: Problems) -> Sheet:
    """limma's targets file is one. ImaGene's two files per slide go in `file_cy3` and `file_cy5`."""
    table = read_table(path, (*FILE, *SECOND_FILE, *CY3, *CY5, "experiment"))
    columns = {
        "file": _column(table, problems, *FILE, required=True, unique=True),
        "file_cy3": _column(table, problems, *SECOND_FILE, unique=True),
        "cy3": _column(table, problems, *CY3, required=True),
        "cy5": _column(table, problems, *CY5, required=True),
        "experiment": _column(table, problems, "experiment"),
    }
    _check_spelling(path, (columns["cy3"] or []) + (columns["cy5"] or []), problems)
    return _sheet(table, columns, False, problems)
