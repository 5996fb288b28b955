import stat

import pytest

import icdbench
from icdbench.errors import InputError
from tests.commands import shareable_bytes


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ({"seed": 1}, "seed"),
        ({"settings": {"classifier.logreg.C": 3}}, "classifier.logreg.C"),
        ({"settings": {"synthetic.patients": 91}}, "files.data"),
        ({"protocol": "strict"}, "protocol"),
    ],
)
def test_a_run_of_other_settings_never_overwrites(run, other, named):
    first = run()
    before = shareable_bytes(first.path)
    with pytest.raises(InputError, match=f"differs in .*{named}"):
        run(out=first.path, **other)
    assert run(**other).path != first.path
    assert shareable_bytes(first.path) == before


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json", "private/diary.txt"])
def test_a_folder_that_is_not_a_run_is_left_alone(run, tmp_path, name):
    file = tmp_path / "mine" / name
    file.parent.mkdir(parents=True)
    file.write_text("{}")
    with pytest.raises(InputError, match="not a run"):
        run(out="mine")
    assert [path for path in (tmp_path / "mine").rglob("*") if path.is_file()] == [file]


def test_private_is_closed_and_the_latest_run_is_the_default(run):
    run(seed=1)
    last = run()
    assert icdbench.load().path == last.path
    assert stat.S_IMODE(last.private.stat().st_mode) == 0o700
    assert (last.private / ".gitignore").read_text() == "*\n"


def test_a_newer_format_is_refused(run):
    manifest = run().path / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"format": 2', '"format": 99'))
    with pytest.raises(InputError, match="newer icdbench"):
        icdbench.load(manifest.parent)
