"""Regenerates the README's picture. Usage: python docs/images/screenshot.py CODIESP"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

import icdbench

run = icdbench.run(
    "codiesp",
    sys.argv[1],
    classifiers=["recommended", "logreg-tuned", "logreg", "svm", "majority"],
    out="runs/screenshot",
)
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 720})
    page.goto((run.path / "report" / "index.html").resolve().as_uri())
    page.screenshot(path=Path(__file__).with_name("report.png"))
