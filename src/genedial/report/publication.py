"""Draw a figure as PDF and PNG, without pyplot."""

import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

STYLE: Any = {
    "font.size": 7,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 6,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "text.parse_math": False,  # a label with dollar signs stays text
    "pdf.fonttype": 42,
}
CELL_WIDTH, CELL_HEIGHT, DPI = 3.0, 2.7, 300  # inches


def _draw_mark(axes: Any, mark: dict[str, Any]) -> None:
    x, y = np.array(mark["x"], float), np.array(mark["y"], float)
    style, size = {"color": mark["colour"], "label": mark["label"] or None}, np.array(mark["size"]) * 0.65
    match mark["kind"]:
        case "points" if size.ndim:
            axes.scatter(x, y, s=size**2, linewidths=0, **style)
        case "points":
            axes.plot(x, y, "o", markersize=size, markeredgewidth=0, alpha=0.7 if len(x) > 50 else 1, **style)
        case "line":
            axes.plot(x, y, "--" if mark["dashed"] else "-", **style)
        case "band":
            axes.fill_between(x, y, np.array(mark["upper"], float), alpha=0.18, linewidth=0, **style)
        case "bars":
            axes.bar(x, y, width=0.85 * np.diff(x).min(initial=1), **style)
        case "image":
            half_x, half_y = (np.ptp(side) / (len(side) - 1) / 2 if len(side) > 1 else 0.5 for side in (x, y))
            image = axes.imshow(
                np.array(mark["z"], float),
                cmap=LinearSegmentedColormap.from_list("", mark["colours"]),
                clim=mark["z_range"],
                extent=(x[0] - half_x, x[-1] + half_x, y[0] - half_y, y[-1] + half_y),
                origin="lower",
                aspect="auto",
                interpolation="none",
            )
            bar = axes.figure.colorbar(
                image, cax=axes.inset_axes((1.02, 0.2, 0.04, 0.6)), ticks=mark["z_range"]
            )
            bar.ax.set_title(mark["label"], fontsize=6)


def _draw_panel(axes: Any, panel: dict[str, Any], letter: str) -> None:
    for mark in panel["marks"]:
        _draw_mark(axes, mark)
    axes.set(title=f"{letter}  {panel['title']}".strip(), xlabel=panel["x_label"], ylabel=panel["y_label"])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=panel["x_label"] == "K", steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if names := panel.get("x_names"):
        axes.set_xticks(
            range(len(names)),
            names,
            rotation=90 * (sum(map(len, names)) > 16),
            fontsize=min(7, 150 * (1 + 2 * panel["wide"]) / len(names)),
        )
        axes.set_xlim(-0.6, len(names) - 0.4)
    if names := panel.get("y_names"):
        axes.set_yticks(range(len(names)), names, fontsize=min(7, 130 * (1 + 2 * panel["wide"]) / len(names)))
        axes.set_ylim(len(names) - 0.4, -0.6)
    if panel["square"]:
        axes.set_aspect("equal", adjustable="datalim")
    if panel["wide"]:
        axes.grid(color="#eeeeee")
        axes.set_axisbelow(True)
    if entries := sum(bool(mark["label"]) and mark["kind"] != "image" for mark in panel["marks"]):
        if panel["wide"]:
            axes.legend(loc="upper right", bbox_to_anchor=(-0.02, -0.02), labelspacing=1)
            return
        columns = 1 + (entries > 1) + (entries > 10)
        low, high = axes.get_ylim()
        axes.set_ylim(low, high + (high - low) * 0.09 * -(-entries // columns))  # room above the data
        axes.legend(
            loc="upper left",
            ncols=columns,
            handlelength=1.2,
            columnspacing=0.8,
            labelspacing=0.2,
            borderaxespad=0.1,
        )


def draw(figure: dict[str, Any], folder: Path) -> None:
    """Margins are set by hand: matplotlib's layout engines would double the time."""
    panels = figure["panels"]
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    rows = -(-len(panels) // columns)
    longest_x, longest_y = (
        max((len(name) for panel in panels for name in panel.get(names, [])), default=0)
        for names in ("x_names", "y_names")
    )
    left, bottom = max(0.62, 0.2 + 0.058 * longest_y), max(0.48, 0.35 + 0.056 * longest_x)
    cell_width, cell_height = CELL_WIDTH - 0.62 + left, CELL_HEIGHT - 0.48 + bottom
    if panels[0]["wide"]:
        cell_width, cell_height = (
            left + 1.6 + 0.16 * len(panels[0]["x_names"]),
            bottom + 0.9 + 0.16 * len(panels[0]["y_names"]),
        )
    width, height = columns * cell_width + 0.2, rows * cell_height + 0.25
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        sheet = Figure((width, height))
        FigureCanvasAgg(sheet)
        sheet.text(0.1 / width, 1 - 0.2 / height, textwrap.shorten(figure["title"], 80), fontsize=9)
        for place, panel in enumerate(panels):
            x, y = place % columns * cell_width + left, (rows - 1 - place // columns) * cell_height + bottom
            box = (
                x / width,
                y / height,
                (cell_width - left - 0.28) / width,
                (cell_height - bottom - 0.3) / height,
            )
            _draw_panel(sheet.add_axes(box), panel, "abcdefgh"[place] * (len(panels) > 1))
        sheet.savefig(folder / f"{figure['name']}.pdf", metadata={"CreationDate": None})
        sheet.savefig(folder / f"{figure['name']}.png", dpi=DPI, pil_kwargs={"compress_level": 1})
