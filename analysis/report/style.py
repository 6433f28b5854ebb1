"""The look that every figure shares, and how a figure becomes a file."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, findSystemFonts, fontManager, get_font
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from recallab.analysis.errors import DataError
from recallab.files.stored import write_atomic

#: Okabe and Ito's colours, which people with any common colour blindness tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
INK, MUTED, FAINT = "#1B1F24", "#667085", "#E4E7EC"
COLOURS = {"observed": INK, "hebbian": PALETTE[0], "td": PALETTE[1]}
NAMES = {"observed": "Observed", "hebbian": "Hebbian", "td": "TD"}

#: font/README.md says why figures have a font of their own. Other letters come from the next.
_FAMILIES = ["DejaVu Sans Latin", "sans-serif"]
_FONT = Path(__file__).with_name("font") / "DejaVuSans-Latin.ttf"
fontManager.ttflist.append(FontEntry(str(_FONT), name=_FAMILIES[0], weight=400, size="scalable"))

_SETTINGS: dict[Any, Any] = {
    "font.family": _FAMILIES,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # a fixed place saves measuring every label
    "axes.titlepad": 8,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": FAINT,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "ps.fonttype": 42,  # or matplotlib 3.11 embeds the font in a PDF once more
    "svg.fonttype": "none",
    "svg.hashsalt": "recallab",
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


class StyledFigure(Figure):
    """A figure that shows itself in a notebook, which a plain one does only after pyplot loads."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return render(self, "png"), {"width": round(100 * self.get_figwidth())}


@contextmanager
def styled() -> Iterator[None]:
    """Build a `Figure` inside `with styled():`, or in a function under `@styled()`."""
    with matplotlib.rc_context(_SETTINGS):
        yield


@lru_cache(maxsize=256)
def fonts_for(text: str) -> list[str] | None:
    """Our fonts and then the installed ones that this text needs. None if they cannot draw it."""
    families = list(_FAMILIES)
    missing = {ord(letter) for letter in text if letter.isprintable()}
    for name, file in _fonts():
        if found := {letter for letter in missing if get_font(file).get_char_index(letter)}:
            families += [name] * (name not in _FAMILIES)
            missing -= found
        if not missing:
            return families
    return None


def _fonts() -> Iterator[tuple[str, str]]:
    """Ours, and only if more are asked for, every upright font on the computer."""
    yield _FAMILIES[0], str(_FONT)
    yield _FAMILIES[1], fontManager.findfont("DejaVu Sans")
    # Matplotlib's list is as old as its first run.
    for file in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):
            fontManager.addfont(file)
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        plain = (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
        if plain and Path(font.fname).exists():
            yield font.name, font.fname


def mark_simulated(figure: Figure) -> None:
    figure.text(0.995, 0.99, "SIMULATED DATA", ha="right", va="top", size=7.5, color=MUTED)


def render(figure: Figure, kind: str) -> bytes:
    """The figure as `svg`, `pdf` or `png`: the same bytes every time."""
    if kind not in _UNDATED:
        raise DataError(f"A figure's file name must end in .svg, .pdf or .png, not .{kind}.")
    drawn = io.BytesIO()
    with styled(), warnings.catch_warnings():
        if kind == "svg":  # its text stays text, so the viewer's fonts supply any alphabet
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        if any(len(text.get_fontfamily()) > len(_FAMILIES) for text in figure.findobj(Text)):
            # Not every installed font can be embedded as Type 42.
            matplotlib.rcParams.update({"pdf.fonttype": 3, "ps.fonttype": 3})
        figure.savefig(drawn, format=kind, metadata=_UNDATED[kind])
    return drawn.getvalue()


def save(figure: Figure, path: str | Path) -> None:
    """Write the figure in the format of the path's suffix."""
    write_atomic(Path(path), render(figure, Path(path).suffix.lower().lstrip(".")))
