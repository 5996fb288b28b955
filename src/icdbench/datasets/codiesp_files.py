"""The files of CodiEsp, in a folder or a zip, and whether their texts are the published ones."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from icdbench.datasets.file_names import Files, only
from icdbench.errors import InputError

FILE_NAMES = r"trainD\.tsv|.*codiesp.*\.zip"
SPLITS = {"train": 500, "dev": 250, "test": 250}  # with their numbers of cases
TEXT_FOLDERS = {"en": "text_files_en", "es": "text_files"}
CASE_FILE = re.compile(r"[\w-]+\.txt", re.ASCII)
_MARK = "train/trainD.tsv"

# Version 1.4: the SHA-256 of a folder's texts, joined in the order of their names.
_PUBLISHED = {
    "train/text_files": "16e39eabcee32a8cde93c0f32d38540246c9787438fd4ef71f5c491daf952210",
    "train/text_files_en": "45191db37532e522dd95901c8496f09280db000fef3ae606dbbc559b40087d3a",
    "dev/text_files": "375f4aec1ca193661058372bd59c96b09fe0084e9f3a58c8182513679cc52700",
    "dev/text_files_en": "7227a197e0ca2d5bddb71b58a52605434da13845fc360835b33f60cac6284a58",
    "test/text_files": "2bb1c89cc7be94442b9cda7361f80b647fb92f6e039737896d3d7edc9975f324",
    "test/text_files_en": "d69f5946bae5779eb288c391c13336f46357c1acf6e078daa832be8c0405fded",
}

_PUBLISHED_CODES = {
    "train/trainD.tsv": "613208a405a38042476451e74cf1d4d95d569d7a247a3fda40474d694193b49c",
    "train/trainP.tsv": "30038443d815423623eb20537bd2af72cbab43810e538b214f511ec951fba7ea",
    "train/trainX.tsv": "a84da4744413fef954a09b59b91b4bd4b774af7e4f6fdb6d857c45596f20ecb9",
    "dev/devD.tsv": "15ef44a5e5806c2e5ce657df00fde7b6063fb58f708990db212bc93f7ea5551b",
    "dev/devP.tsv": "9f144f312968313abb350fe35b8dd5a68a7ee3943dd1388c900e2352b13f660e",
    "dev/devX.tsv": "0085171947bfe045fcd6b243d7de6df09001a9fa28d201dd1ebf80b7b1329088",
}
# The test split's codes were not opened in making icdbench, so only their number is known.
_PUBLISHED_ROWS = {"test/testD.tsv": 2842, "test/testP.tsv": 879, "test/testX.tsv": 4777}
PARTS = (*_PUBLISHED, *_PUBLISHED_CODES, *_PUBLISHED_ROWS)


class CodiEspFolder(NamedTuple):
    """The corpus, packed or not. `names` are sorted, and start with a split."""

    names: list[str]
    read_bytes: Callable[[str], bytes]

    def texts(self, folder: str) -> list[PurePosixPath]:
        """The cases in a folder such as ``train/text_files``."""
        paths = [PurePosixPath(name) for name in self.names if name.startswith(f"{folder}/")]
        return [path for path in paths if path.match(f"{folder}/[!.]*.txt")]


def find_codiesp(path: Path, below: Sequence[Path]) -> Files:
    """CodiEsp's files by name, or its zip; nothing if `path` holds neither.

    Parameters
    ----------
    path : Path
        What the user gave.
    below : sequence of Path
        The files below it, of which those matching `FILE_NAMES` count.
    """
    if not path.is_dir():
        return {"zip": path} if path.suffix.lower() == ".zip" and holds_codiesp(path) else {}
    roots = [file.parents[1] for file in below if file.match(_MARK)]
    if not roots:
        zips = [
            file for file in below if file.suffix.lower() == ".zip" and zipfile.is_zipfile(file)
        ]
        zips = [file for file in zips if holds_codiesp(file)]
        return {"zip": only(zips, path)} if zips else {}
    root = path if path in roots else only(roots, path)
    files: Files = {}
    for split in SPLITS:
        for pattern in (f"{split}/{split}D.tsv", f"{split}/text_files*/*.txt"):
            files |= {
                file.relative_to(root).as_posix(): file for file in sorted(root.glob(pattern))
            }
    return files


def find_lists(files: Files, kind: str) -> Files:
    """The lists of a `kind`, P or X, that are beside those of diagnoses among `files`."""
    if "zip" in files:
        return {}
    root = files[_MARK].parents[1]
    names = [f"{split}/{split}{kind}.tsv" for split in SPLITS]
    return {name: root / name for name in names if (root / name).is_file()}


def holds_codiesp(path: Path) -> bool:
    """Whether the zip at `path` holds CodiEsp."""
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(_MARK) for name in archive.namelist())
    except zipfile.BadZipFile:
        raise InputError(f"{path.name} is damaged or cut short. Download it again.") from None


@contextmanager
def open_codiesp(files: Files) -> Iterator[CodiEspFolder]:
    """Open what `find_codiesp` found. A failure to read becomes an `InputError`."""
    try:
        if "zip" not in files:
            yield CodiEspFolder(sorted(files), lambda name: files[name].read_bytes())
            return
        with zipfile.ZipFile(files["zip"]) as archive:
            members = archive.namelist()
            mark = min((name for name in members if name.endswith(_MARK)), key=len)
            root = mark.removesuffix(_MARK)
            names = [name.removeprefix(root) for name in members if name.startswith(root)]
            yield CodiEspFolder(sorted(names), lambda name: archive.read(root + name))
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{files['zip'].name} is damaged. Download it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from None


def is_published(files: Files) -> bool:
    """Whether each folder of texts that `files` has, in either language, is the publisher's."""
    with open_codiesp(files) as corpus:
        present = [folder for folder in _PUBLISHED if corpus.texts(folder)]
        return bool(present) and all(is_unchanged(corpus, folder) for folder in present)


def is_unchanged(corpus: CodiEspFolder, part: str) -> bool:
    """Whether the `corpus` has the publisher's `part`, which is one of `PARTS`."""
    if part in _PUBLISHED:
        return _has_published_texts(corpus, part)
    if part not in corpus.names:
        return False
    content = corpus.read_bytes(part)
    if part in _PUBLISHED_ROWS:
        return len(content.strip().splitlines()) == _PUBLISHED_ROWS[part]
    return hashlib.sha256(content).hexdigest() == _PUBLISHED_CODES[part]


def _has_published_texts(corpus: CodiEspFolder, folder: str) -> bool:
    texts = corpus.texts(folder)
    if len(texts) != SPLITS[folder.partition("/")[0]]:
        return False
    digest = hashlib.sha256()
    for text in texts:
        digest.update(corpus.read_bytes(str(text)))
    return digest.hexdigest() == _PUBLISHED[folder]
