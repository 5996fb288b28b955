import shutil
import zipfile

import pytest

from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.layouts import detect
from icdbench.datasets.split_files import LISTS
from icdbench.errors import InputError
from tests.datasets.sources import codes_of, copy_folder, labels_of, load

GROUPS = [212, 279, 196, 140, 138, 238, 283, 137, 273, 236, 19, 148, 184, 91, 608, 74, 16, 147, 244]


def test_group_counts_are_the_known_ones(codiesp):
    cohort = load(codiesp, "codiesp-groups")
    known = (cohort.documents["split"] == "").to_numpy()
    assert labels_of(cohort, "codiesp-groups")[1][known].sum(axis=0).tolist() == GROUPS
    documents = cohort.documents[known]
    assert len(documents) == 750
    assert documents["group"].tolist() == [i.rsplit("-", 1)[0] for i in documents["document_id"]]


@pytest.fixture
def small(codiesp, tmp_path):
    """Thirty real dev cases, dealt into train, dev and a made-up test folder."""
    dev = next(codiesp.glob("*/dev"))
    lines = (dev / "devD.tsv").read_text().splitlines()
    cases = sorted({line.split()[0] for line in lines})[:30]
    root = tmp_path / "corpus" / "release"
    for start, split in enumerate(["train", "dev", "test"]):
        for language in ("text_files", "text_files_en"):
            (root / split / language).mkdir(parents=True)
            for case in cases[start::3]:
                name = f"{language}/{case}.txt"
                shutil.copyfile(dev / name, root / split / name)
        listed = [line for line in lines if line.split()[0] in cases[start::3]]
        (root / split / f"{split}D.tsv").write_text("\n".join(listed) + "\n")
    return root


def test_a_test_folder_is_the_test_split(small):
    cohort = load(small, "codiesp-groups")
    expected = {}
    for line in (small / "test" / "testD.tsv").read_text().splitlines():
        case, code = line.split()
        expected.setdefault(case, set()).add(code.upper().replace(".", ""))
    tested = cohort.documents.query("split == 'test'")["document_id"]
    assert {case: codes_of(cohort)[case] for case in tested} == expected
    assert (cohort.documents["split"] == "").sum() == 20


@pytest.mark.parametrize(("language", "folder"), [("en", "text_files_en"), ("es", "text_files")])
def test_folder_parent_and_zip_give_the_same_text(small, tmp_path, language, folder):
    archive = shutil.make_archive(tmp_path / "codiesp", "zip", small.parent)
    with zipfile.ZipFile(archive, "a") as packed:
        packed.writestr("__MACOSX/release/train/._trainD.tsv", b"\x00\xff")
    paths = sorted(small.glob(f"*/{folder}/*.txt"), key=lambda path: path.stem)
    for source in (small, small.parent, archive):
        cohort = load(source, "codiesp-groups", {"language": language})
        assert cohort.text.to_pylist() == [path.read_bytes().decode("utf-8-sig") for path in paths]


def test_only_the_published_texts_are_public(codiesp, small, tmp_path):
    assert not detect(small).public
    copy = tmp_path / "copy"
    for split in ("train", "dev"):
        copy_folder(next(codiesp.glob(f"*/{split}")), copy / split)

    def is_public():
        packed = shutil.make_archive(tmp_path / "packed", "zip", copy)
        assert detect(packed).public == detect(copy).public
        return detect(copy).public

    assert is_public()
    for folder in ("dev/text_files", "train/text_files_en"):
        text = min((copy / folder).iterdir())
        original = text.read_bytes()
        text.write_bytes(original[:-1] + b"#")
        assert not is_public()
        text.write_bytes(original)
    shutil.rmtree(copy / "dev" / "text_files")
    assert is_public()
    shutil.copytree(small / "test", copy / "test")
    assert not is_public()
    shutil.rmtree(copy / "test")
    (copy / "dev" / "text_files_en" / "ours-1.txt").write_text("A patient of ours.")
    assert not is_public()


@pytest.mark.parametrize("dataset", [name for name in DATASETS if name not in LISTS])
def test_every_preset_runs(small, dataset):
    cohort = load(small, dataset)
    assert len(cohort.documents) == 30
    assert labels_of(cohort, dataset, min_cases=2)[1].any()


def test_a_missing_text_is_an_error(small):
    min((small / "dev" / "text_files_en").iterdir()).unlink()
    with pytest.raises(InputError, match=r"devD\.tsv, row \d+.*no text"):
        load(small)


def test_an_empty_listing_is_an_error(small):
    (small / "dev" / "devD.tsv").write_text("")
    with pytest.raises(InputError, match=r"devD\.tsv is empty"):
        load(small)


def test_a_case_in_two_folders_is_refused(small):
    shutil.copy(min((small / "dev" / "text_files_en").iterdir()), small / "test" / "text_files_en")
    with pytest.raises(InputError, match="more than one of train, dev and test"):
        load(small)


def test_a_zip_cut_short(small, tmp_path):
    shutil.make_archive(tmp_path / "codiesp", "zip", small.parent)
    archive = tmp_path / "codiesp.zip"
    archive.write_bytes(archive.read_bytes()[:-500])
    with pytest.raises(InputError, match=r"codiesp\.zip is damaged"):
        load(archive)
