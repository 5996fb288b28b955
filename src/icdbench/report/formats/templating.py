"""Jinja templates. Each format escapes every value unless the template marks it `safe`."""

from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError
from markupsafe import Markup

from icdbench.errors import InputError, unknown
from icdbench.report.artefacts import Entry
from icdbench.report.formats import escaping, layout

_PACKED = Path(__file__).parents[1] / "templates"
BUILT_IN = _PACKED if _PACKED.is_dir() else Path(__file__).parents[4] / "reports" / "templates"


class Templates:
    """The built-in templates, each replaced by a file of the same name in `overrides`."""

    def __init__(self, overrides: Path | None = None) -> None:
        if overrides is not None:
            _check(overrides)
        html = Environment(
            loader=FileSystemLoader([BUILT_IN] if overrides is None else [overrides, BUILT_IN]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        html.globals.update(lay_out=layout.lay_out, spans=layout.spans, numeric=layout.numeric)
        html.tests["entry"] = lambda cell: isinstance(cell, Entry)
        latex = html.overlay(
            autoescape=False,
            finalize=_escaper(escaping.latex),
            # Jinja's own delimiters clash with LaTeX's braces.
            block_start_string="<%",
            block_end_string="%>",
            variable_start_string="<<",
            variable_end_string=">>",
            comment_start_string="<#",
            comment_end_string="#>",
        )
        markdown = html.overlay(autoescape=False, finalize=_escaper(escaping.markdown))
        self._by_suffix = {".html": html, ".tex": latex, ".bib": latex, ".md": markdown}

    def fill(self, name: str, **values: object) -> str:
        """The text of the template called `name`."""
        try:
            return self._by_suffix[Path(name).suffix].get_template(name).render(values)
        except UnicodeDecodeError:
            raise InputError(f"The template {name}, or one it includes, is not UTF-8.") from None
        except TemplateError as error:
            where = f", line {error.lineno}" if hasattr(error, "lineno") else ""
            raise InputError(
                f"The template {name} cannot be filled{where}: {error.message}. "
                "Compare it with the built-in one."
            ) from error


def _escaper(escape: Callable[[str], str]) -> Callable[[object], str]:
    return lambda value: value if isinstance(value, Markup) else escape(str(value))


def _check(overrides: Path) -> None:
    known = sorted(path.name for path in BUILT_IN.iterdir())
    if not overrides.is_dir():
        raise InputError(f"--templates {overrides} is not a folder. Give a folder of templates.")
    given = sorted(path.name for path in overrides.iterdir())
    if not set(given) & set(known):
        raise unknown(f"template in {overrides}:", given[0] if given else "", known)
