"""A chosen table or figure that stands alone, and its files."""

import os
import re
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from icdbench.errors import InputError
from icdbench.files import atomic, write_text
from icdbench.report.artefacts import Figure, Table
from icdbench.report.formats.templating import Templates
from icdbench.report.spreadsheet import write_csv

if TYPE_CHECKING:
    import matplotlib.figure

    from icdbench.report.formats.images import Image

TABLE_ENDINGS = (".tex", ".md", ".csv")
FIGURE_ENDINGS = (".pdf", ".png", ".tex", ".csv")


def check_file_name(path: Path, is_figure: bool) -> None:
    """Raise an `InputError` unless a figure, or else a table, can be saved at `path`."""
    endings = FIGURE_ENDINGS if is_figure else TABLE_ENDINGS
    if path.suffix.lower() not in endings or path.is_dir():
        what = "A figure" if is_figure else "A table"
        raise InputError(
            f"{what} cannot be saved as {path.name}. Name a file that ends in {', '.join(endings)}."
        )
    if is_figure and path.suffix.lower() == ".tex" and _stem(path) != path.stem:
        raise InputError(
            f"LaTeX may not find a figure named {path.name}. Use letters, digits, - and _."
        )


class Exhibit:
    """A table or figure for a paper. A notebook shows it as it is.

    Parameters
    ----------
    artefact : Table or Figure
    stamp : str
        The line that says where the numbers are from, and whether they are synthetic.

    Attributes
    ----------
    title, caption : str
    data : pandas.DataFrame
        The unrounded values behind it, one in each row. This is its CSV file.
    """

    def __init__(self, artefact: Table | Figure, stamp: str) -> None:
        self.artefact, self._stamp = artefact, stamp
        self.title, self.caption = artefact.title, artefact.caption
        self.data: pd.DataFrame = artefact.data

    def __repr__(self) -> str:
        return self.markdown if isinstance(self.artefact, Table) else f"<Figure: {self.title}>"

    def _repr_markdown_(self) -> str | None:
        return self.markdown if isinstance(self.artefact, Table) else None

    def _repr_png_(self) -> bytes | None:
        return self._image.png if isinstance(self.artefact, Figure) else None

    @property
    def markdown(self) -> str:
        """A table, with its caption, in Markdown."""
        return Templates().fill("table.md", table=self._table)

    def latex(self, name: str = "results") -> str:
        """A table as a booktabs float, whose label is ``tab:`` and this `name`."""
        return Templates().fill("table.tex", table=self._table, stem=name, context=self._stamp)

    @property
    def figure(self) -> "matplotlib.figure.Figure":
        """A figure as Matplotlib has it. Changes to it are in the files that are saved next."""
        if isinstance(self.artefact, Table):
            raise InputError("This is a table, not a figure.")
        return self.artefact.figure

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the file, and return its path.

        Parameters
        ----------
        path : str or Path
            Its ending gives the format: .tex, .md or .csv for a table; .pdf, .png, .csv or .tex
            for a figure, whose .tex comes with its .pdf. LaTeX's label is the file's name.
        """
        file = Path(path).expanduser()
        check_file_name(file, isinstance(self.artefact, Figure))
        ending = file.suffix.lower()
        if ending == ".csv":
            write_csv(self.data, file)
        elif isinstance(self.artefact, Table):
            write_text(file, self.markdown if ending == ".md" else self.latex(_stem(file)))
        elif ending == ".tex":
            from icdbench.report.contents import Item

            self.save(file.with_suffix(".pdf"))
            item = Item(file.stem, self.artefact, self._image)
            write_text(file, Templates().fill("figure.tex", item=item))
        else:
            with atomic(file) as partial:
                partial.write_bytes(self._image.pdf if ending == ".pdf" else self._image.png)
        return file

    @property
    def _table(self) -> Table:
        if isinstance(self.artefact, Figure):
            raise InputError("This is a figure, not a table. Save it as .pdf, .png or .tex.")
        return self.artefact

    @property
    def _image(self) -> "Image":
        from icdbench.report.figures.style import house_style
        from icdbench.report.formats.images import draw

        with house_style():
            return draw(deepcopy(self.figure), self._stamp)  # drawing adds the stamp to it


def _stem(path: Path) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", path.stem)
