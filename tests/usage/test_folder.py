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


def test_a_suite_that_only_adds_an_artefact_joins_the_run(run, tmp_path, computed):
    first = run()
    computed(first)
    suite = tmp_path / "mine.toml"
    suite.write_text('extends = "paper2019"\nartefacts.mine = { kind = "per-label" }\n')
    for joined in (run(suite), run(suite), run(suite, out=first.path)):
        assert joined.path == first.path
        assert "mine" in joined.suite.artefacts
        assert not computed(joined)
    suite.rename(tmp_path / "other.toml")
    assert run("other.toml", classifiers=["majority"]).path != first.path


def test_a_bad_option_of_an_artefact_stops_the_run_before_it_starts(run, tmp_path):
    with pytest.raises(InputError, match="no option 'colour'"):
        run(settings={"artefacts.mine": {"kind": "per-label", "colour": "red"}})
    assert not (tmp_path / "runs").exists()
