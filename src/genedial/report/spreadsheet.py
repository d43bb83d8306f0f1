"""One Excel workbook, in which text stays text."""

from pathlib import Path

import pandas as pd
import xlsxwriter

MOST_ROWS = 50_000
MOST_CHARACTERS = 32_767  # Excel's limit for a cell


def write_workbook(path: Path, sheets: dict[str, pd.DataFrame], about: list[str]) -> None:
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        cut = [
            f"{name}: the first {MOST_ROWS:,} of {len(table):,} rows."
            for name, table in sheets.items()
            if len(table) > MOST_ROWS
        ]
        for name, table in ({"About": pd.DataFrame({"About this workbook": about + cut})} | sheets).items():
            sheet, table = book.add_worksheet(name), table.head(MOST_ROWS)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
            for column, (heading, cells) in enumerate(table.items()):
                is_text = not pd.api.types.is_numeric_dtype(cells)
                sheet.set_column(column, column, 120 if name == "About" else 16, as_text if is_text else None)
                sheet.write_string(0, column, str(heading), bold)
                write = (
                    sheet.write_string
                    if is_text
                    else sheet.write_boolean
                    if cells.dtype == bool
                    else sheet.write_number
                )
                for row, cell in cells.reset_index(drop=True).dropna().items():
                    write(row + 1, column, str(cell)[:MOST_CHARACTERS] if is_text else cell)
