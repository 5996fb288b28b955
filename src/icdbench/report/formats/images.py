"""A figure as PDF and PNG bytes that are the same every time."""

from dataclasses import dataclass
from io import BytesIO

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

DOTS_PER_INCH = 200
STAMP_INCHES = 0.14


@dataclass(frozen=True)
class Image:
    """A drawn figure, and its width in inches."""

    pdf: bytes
    png: bytes
    width: float


def draw(figure: Figure, stamp: str) -> Image:
    """Draw the figure with `stamp` beneath it, so that a copy of the image keeps the warning."""
    width, height = figure.get_size_inches()
    engine = figure.get_layout_engine()
    if stamp:
        figure.text(0.995, 0.02 / height, stamp, ha="right", va="bottom", size=6, color="0.35")
        if isinstance(engine, ConstrainedLayoutEngine):
            engine.set(rect=(0, STAMP_INCHES / height, 1, 1 - STAMP_INCHES / height))
    if engine is not None:  # lay out once, not once for each format
        engine.execute(figure)
        figure.set_layout_engine(None)
    pdf, png = BytesIO(), BytesIO()
    with rc_context({"pdf.fonttype": 42}):  # TrueType, since journals refuse Type 3 fonts
        figure.savefig(pdf, format="pdf", dpi=DOTS_PER_INCH, metadata={"CreationDate": None})
        figure.savefig(png, format="png", dpi=DOTS_PER_INCH)
    return Image(pdf.getvalue(), png.getvalue(), float(width))
