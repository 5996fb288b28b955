"""Compiling LaTeX as a reader would, and failing on anything that leaves the page."""

import re
import shutil
import subprocess

from tests.conftest import require

TROUBLE = re.compile(r"^(?:!|Overfull|Missing character|.*Float too large|.*mktexpk).*", re.M)


def compile_cleanly(folder, name):
    """The text of the compiled document."""
    require(shutil.which("pdflatex") and shutil.which("pdftotext"), "no pdflatex or pdftotext")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    log = (folder / f"{name}.log").read_text(errors="replace")
    trouble = TROUBLE.findall(log + done.stderr)
    assert not trouble, trouble
    assert done.returncode == 0
    assert ".600pk" not in log.replace("\n", ""), "a bitmap font"
    return pdf_text(folder / f"{name}.pdf")


def pdf_text(path):
    return subprocess.check_output(["pdftotext", "-layout", path, "-"], encoding="utf-8")


def in_two_columns(folder, body):
    (folder / "article.tex").write_text(
        "\\documentclass[twocolumn]{article}\\usepackage{booktabs,graphicx}\n"
        f"\\begin{{document}}\nText.\n{body}\n\\end{{document}}\n"
    )
    return compile_cleanly(folder, "article")


def assert_fits(report, scratch):
    """The report, and an article with all of its tables and figures, compile and fit the page."""
    folder = shutil.copytree(report, scratch / "compiled")
    compile_cleanly(folder, "report")
    floats = sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/*.tex"))
    in_two_columns(folder, "\\clearpage\n".join(f"\\input{{{name}}}" for name in floats))
