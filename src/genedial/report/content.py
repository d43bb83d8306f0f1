"""The report as data. A figure is described once; Plotly draws it in the page, and matplotlib on paper."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

# Okabe and Ito's colours, which stay distinct under colour blindness.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999933"]
BLUE, ORANGE, GREEN = PALETTE[:3]
GREY, BLACK = "#A6A6A6", "#222222"
DIVERGING = ["#0072B2", "#F7F7F7", "#D55E00"]
SEQUENTIAL = ["#F0F0F0", "#56B4E9", "#003B5C"]
MOST_POINTS = 2000


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def rounded(values: Any, digits: int = 3) -> Any:
    """Plain lists for JSON, with null for a missing value. A narrow range keeps more decimals."""
    array = np.asarray(values, float)
    span = np.ptp(finite) if len(finite := array[np.isfinite(array)]) else 1
    array = np.round(array, digits + int(np.clip(-np.log10(span or 1), 0, 9)))
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def thinned(frame: pd.DataFrame, most: int = MOST_POINTS) -> pd.DataFrame:
    return frame.iloc[:: max(1, -(-len(frame) // most))]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def shorten(text: str, most: int = 42) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def gene_labels(genes: pd.DataFrame) -> list[str]:
    return genes["symbol"].where(genes["symbol"] != "", genes["gene"]).tolist()


@dataclass
class Mark:
    """`band` fills from y to `upper`. `image` has a row of `z` per y, and `z_range` across its `colours`."""

    kind: Literal["points", "line", "band", "bars", "image"]
    x: Any
    y: Any
    colour: str = BLUE
    label: str = ""
    size: Any = 4
    text: list[str] | None = None
    upper: Any = None
    z: Any = None
    z_range: tuple[float, float] = (0, 1)
    colours: list[str] | None = None
    dashed: bool = False

    def __post_init__(self) -> None:
        self.x, self.y = rounded(self.x), rounded(self.y)
        self.upper = None if self.upper is None else rounded(self.upper)
        self.z = None if self.z is None else rounded(self.z, 2)


@dataclass
class Panel:
    title: str
    x_label: str
    y_label: str
    marks: list[Mark]
    x_names: list[str] | None = None  # labels at 0, 1, ...
    y_names: list[str] | None = None  # likewise, from the top
    square: bool = False
    wide: bool = False


@dataclass
class Figure:
    name: str  # of its files; empty for one that is only in the page
    title: str
    caption: str
    panels: list[Panel]
    type: str = "figure"


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Any]]
    note: str = ""
    type: str = "table"

    @classmethod
    def of(
        cls, title: str, frame: pd.DataFrame, headings: dict[str, str], note: str = "", most: int = 100
    ) -> "Table":
        """The columns in `headings` that hold anything."""
        shown = frame.head(most).reindex(columns=list(headings)).astype(object)
        shown = shown.where(shown.notna(), None)
        shown = shown.loc[
            :, [not len(shown) or any(cell not in (None, "") for cell in shown[column]) for column in shown]
        ]
        rows = [
            [float(f"{cell:.4g}") if isinstance(cell, float) and cell % 1 else cell for cell in row]
            for row in shown.to_numpy().tolist()
        ]
        cut = f"The first {most:,} of {len(frame):,} rows. " if len(frame) > most else ""
        return cls(title, [headings[column] for column in shown], rows, cut + note)


@dataclass
class Text:
    text: str
    type: str = "text"


Block = Figure | Table | Text


@dataclass
class Section:
    """`choices` are alternatives of which the reader sees one at a time, such as the subjects."""

    title: str
    blocks: list[Block] = field(default_factory=list)
    choices: dict[str, list[Block]] = field(default_factory=dict)
    first: str = ""  # the choice shown at the start

    @property
    def figures(self) -> list[Figure]:
        blocks = self.blocks + [block for choice in self.choices.values() for block in choice]
        return [block for block in blocks if isinstance(block, Figure) and block.name]
