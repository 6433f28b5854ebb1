"""Panels at fixed places, as a layout engine would take longer than the drawing itself."""

import math
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from recallab.analysis.report import style

#: In inches. The width is that of a journal's page.
WIDTH, GAP, RIGHT, TITLE, LINE, LETTER = 7.5, 0.72, 0.12, 0.42, 0.16, 0.075
#: A name is wrapped at the first length, and past the second is replaced by a number.
WRAP, MAX_LABEL = 26, 120

#: How each series of points is drawn, in the order of the legend: `Line2D`'s properties.
Looks = dict[str, dict[str, Any]]
CONTROL = {"color": style.MUTED, "marker": "x", "label": "Same positions, no repeat"}
_COLOURS = (*style.PALETTE, style.INK, "#8C6D31", "#7B5EA7", "#999999")
#: Shape and dash say what colour says, for print in grey.
_MARKERS, _DASHES = "s^Dvo<>PXp", ("--", ":", "-.")
MAX_SERIES = len(_COLOURS)


def model_looks(models: Mapping[str, str]) -> Looks:
    """The data in black, and each model, by its name and label, in a colour."""
    observed = {"color": style.INK, "marker": "o", "label": style.NAMES["observed"], "zorder": 4}
    coloured = level_looks(models).items()
    return {
        "observed": observed,
        **{
            name: look | {"linestyle": dash} for (name, look), dash in zip(coloured, cycle(_DASHES))
        },
        "control": CONTROL,
    }


def level_looks(labels: Mapping[str, str]) -> Looks:
    return {
        name: {"color": colour, "marker": marker, "label": label}
        for (name, label), colour, marker in zip(labels.items(), cycle(_COLOURS), cycle(_MARKERS))
    }


def labels(names: Sequence[str]) -> dict[str, str]:
    """Users' names for a figure, whole. One that cannot be drawn is `#` and its number."""
    return {
        name: textwrap.fill(name, max(WRAP * len(name) // max(_width(name), 1), 1))
        if len(name) <= MAX_LABEL and style.fonts_for(name)
        else f"#{number}"
        for number, name in enumerate(names, 1)
    }


def inches(label: str) -> float:
    """About how wide a label is."""
    return LETTER * max(map(_width, label.split("\n")))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def panels(
    rows: Sequence[Sequence[float]],
    looks: Looks,
    height: float,
    width: float = WIDTH,
    left: float = 0.62,
    bottom: float = 0.5,
    gap: float = GAP,
    widest: float = WIDTH,
) -> tuple[Figure, list[Axes]]:
    """Rows of panels, each `height` tall, that share the width as given, under a legend.

    A share of 1 takes at most `widest` inches.
    """
    texts = [look["label"] for look in looks.values()]
    # The corner is kept free for the mark of simulated data.
    room, widths = width - 1.1, [inches(text) + 0.5 for text in texts]
    columns = len(texts) if sum(widths) < room + 0.4 else max(int(room / max(widths)), 1)
    heights = sorted(text.count("\n") + 1.3 for text in texts)
    lines = sum(heights[-math.ceil(len(texts) / columns) :])
    step = TITLE + height + bottom
    total = LINE * lines + 0.05 + step * len(rows)
    figure = style.StyledFigure(figsize=(width, total))
    made = []
    for number, shares in enumerate(rows, 1):
        x, y = left, (len(rows) - number) * step + bottom
        unit = min((width - left - RIGHT - gap * (len(shares) - 1)) / sum(shares), widest)
        for share in shares:
            box = x / width, y / total, share * unit / width, height / total
            made.append(axes := figure.add_axes(box))
            # Labels at fixed places save measuring every tick's label first.
            axes.xaxis.set_label_coords(0.5, -min(0.28, bottom - 0.25) / height)
            axes.yaxis.set_label_coords(-0.42 / (share * unit), 0.5)
            x += share * unit + gap
    figure.legend(
        [Line2D([], [], **{"linestyle": "", **look}) for look in looks.values()],
        texts,
        loc="upper left",
        ncols=columns,
        prop={"family": style.fonts_for("".join(texts))},
        borderaxespad=0.1,
        columnspacing=1.4,
        handletextpad=0.4,
    )
    return figure, made


def point(look: Mapping[str, Any]) -> dict[str, Any]:
    return {"zorder": 3, **look, "linestyle": "", "clip_on": False}


def bars(axes: Axes, at: Any, low: Any, high: Any, upright: bool = True, **look: Any) -> None:
    """Intervals, as one line with gaps, which is drawn faster than a line for each."""
    ends = np.column_stack([low, high, np.full(len(at), np.nan)]).astype(float).ravel()
    line = (np.repeat(at, 3), ends) if upright else (ends, np.repeat(at, 3))
    axes.plot(*line, **{"color": style.INK, "linewidth": 1, "solid_capstyle": "butt", **look})


def scale(axis: Axis, top: float | None = None) -> None:
    """From zero, unless a value lies below it, with a few round ticks."""
    lowest, highest = axis.get_data_interval()
    if top is None:
        top = 1.08 * highest if np.isfinite(highest) and highest > 0 else 1
    getattr(axis.axes, f"set_{axis.axis_name}lim")(min(1.08 * lowest, 0), top)  # type: ignore[attr-defined]
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
