"""The suites that ship with icdbench."""

from pathlib import Path

BUILT_IN: dict[str, Path] = {
    path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))
}
