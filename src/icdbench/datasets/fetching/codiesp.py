"""Downloading CodiEsp, and unpacking the parts of it that can be checked."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from icdbench.datasets import codiesp_files, published
from icdbench.datasets.codiesp_files import SPLITS, CodiEspFolder, is_unchanged, open_codiesp
from icdbench.datasets.fetching.download import download, not_as_published
from icdbench.errors import InputError
from icdbench.files import PARTIAL

RELEASE = "final_dataset_v4_to_publish"  # the folder in the publisher's zip
_MOST_BYTES = 500_000_000  # packed or unpacked; many times the corpus


def fetch_codiesp(folder: Path) -> int:
    """Download the splits of CodiEsp that `folder` lacks, and return how many files they have."""
    root = folder if (folder / "train").is_dir() else folder / RELEASE
    lacking = [split for split in SPLITS if not _has_split(root, split)]
    if not lacking:
        return 0
    url = f"{published.HOSTS['codiesp']}/{published.CODIESP_ZIP}"
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=PARTIAL) as name:
        scratch = Path(name)
        download(url, scratch / "download", _MOST_BYTES)
        count = _unpack(url, scratch / "download", lacking, scratch)
        if root.exists():
            for split in lacking:
                (scratch / RELEASE / split).rename(root / split)
        else:
            (scratch / RELEASE).rename(root)
    return count


def _has_split(root: Path, split: str) -> bool:
    """Whether `root` has a whole split. Anything else by its name is refused."""
    if not (root / split).exists():
        return False
    files = [path for path in (root / split).rglob("*") if path.is_file()]
    with open_codiesp({path.relative_to(root).as_posix(): path for path in files}) as corpus:
        changed = _changed(corpus, split)
    if changed:
        raise InputError(
            f"{root / changed[0]} is missing or not as published, and may be your own. Move "
            f"{root / split} away, or choose another folder with --out."
        )
    return True


def _parts(split: str) -> list[str]:
    return [part for part in codiesp_files.PARTS if part.startswith(f"{split}/")]


def _changed(corpus: CodiEspFolder, split: str) -> list[str]:
    return [part for part in _parts(split) if not is_unchanged(corpus, part)]


def _unpack(url: str, archive: Path, splits: list[str], scratch: Path) -> int:
    """Write the `splits` below `scratch`. No path in the zip decides where a file goes."""
    if not zipfile.is_zipfile(archive):
        raise not_as_published(url, "it is not a whole zip")
    try:
        if not codiesp_files.holds_codiesp(archive):
            raise InputError("it does not hold CodiEsp")
        with zipfile.ZipFile(archive) as packed:
            if sum(member.file_size for member in packed.infolist()) > _MOST_BYTES:
                raise InputError("it is too large")
        with open_codiesp({"zip": archive}) as corpus:
            contents = _checked_contents(corpus, splits)
    except InputError as error:
        raise not_as_published(url, str(error).partition(". ")[0]) from None
    for name, content in contents.items():
        path = scratch / RELEASE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return len(contents)


def _checked_contents(corpus: CodiEspFolder, splits: list[str]) -> dict[str, bytes]:
    contents = {}
    for split in splits:
        changed = _changed(corpus, split)
        if changed:
            raise InputError(f"{changed[0]} differs")
        for part in _parts(split):
            if part.endswith(".tsv"):
                contents[part] = corpus.read_bytes(part)
            for text in corpus.texts(part):
                if not codiesp_files.CASE_FILE.fullmatch(text.name):
                    raise InputError(f"a file of {part} is not named after a case")
                contents[f"{part}/{text.name}"] = corpus.read_bytes(str(text))
    return contents
