"""`icdbench fetch`, against a server on loopback."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

import icdbench
from icdbench.cli import app
from icdbench.datasets import codiesp_files, published
from icdbench.errors import InputError

RELEASE = "final_dataset_v4_to_publish"
FIRST = "caml/train_50_hadm_ids.csv"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        if content is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if self.server.cuts else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(shared, tmp_path, monkeypatch):
    """Stands in for every host, and has the split files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.files, server.cuts = [], {}, False
        for host in published.HOSTS:
            monkeypatch.setitem(published.HOSTS, host, f"http://127.0.0.1:{server.server_port}")
        for name, file in published.SPLIT_FILES.items():
            server.files[f"/{file.path}"] = (shared / "data/splits" / name).read_bytes()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def corpus(monkeypatch):
    """A made-up corpus of two cases in each split, taken for the published one."""
    files = {}
    for split in codiesp_files.SPLITS:
        monkeypatch.setitem(codiesp_files.SPLITS, split, 2)
        for folder in (f"{split}/text_files", f"{split}/text_files_en"):
            texts = {f"{folder}/{split}{n}-1.txt": f"{folder} {n}".encode() for n in (1, 2)}
            digest = hashlib.sha256(b"".join(texts.values())).hexdigest()
            monkeypatch.setitem(codiesp_files._PUBLISHED, folder, digest)
            files |= texts
        for kind in "DPX":
            name, content = f"{split}/{split}{kind}.tsv", f"{split}1-1\ti10\n".encode()
            if kind == "X":
                content = f"{split}1-1\tDIAGNOSTICO\ti10\tx\t0 1\n".encode()
            files[name] = content
            if split == "test":
                monkeypatch.setitem(codiesp_files._PUBLISHED_ROWS, name, 1)
            else:
                digest = hashlib.sha256(content).hexdigest()
                monkeypatch.setitem(codiesp_files._PUBLISHED_CODES, name, digest)
    return files


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(f"{RELEASE}/{name}", data)
    return content.getvalue()


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_splits_are_downloaded_once(server, shared, tmp_path):
    done = CliRunner().invoke(app, ["fetch", "splits"])
    assert done.exit_code == 0 and "data/splits" in done.stdout
    assert "train_50_hadm_ids.csv" in done.stderr and "kB" in done.stderr  # the progress bar
    fetched = contents(tmp_path / "data/splits")
    assert len(fetched) == 9 and fetched.items() <= contents(shared / "data/splits").items()

    server.asked.clear()
    folder = icdbench.fetch("splits")
    assert server.asked == []
    (folder / FIRST).unlink()
    icdbench.fetch("splits")
    assert len(server.asked) == 1 and contents(folder) == fetched


def test_a_users_file_is_not_replaced(server, tmp_path):
    (tmp_path / "caml").mkdir()
    (tmp_path / FIRST).write_text("mine")
    with pytest.raises(InputError, match="may be your own"):
        icdbench.fetch("splits", tmp_path)
    assert contents(tmp_path) == {FIRST: b"mine"} and server.asked == []


@pytest.mark.parametrize(
    ("answer", "problem"),
    [(b"<html>", "SHA-256 differs"), (b"1" * 60_000, "too large"), (None, "answered 404")],
    ids=["other", "longer", "none"],
)
def test_a_wrong_answer_leaves_nothing(server, tmp_path, answer, problem):
    server.files[f"/{published.SPLIT_FILES[FIRST].path}"] = answer
    with pytest.raises(InputError, match=problem):
        icdbench.fetch("splits")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("what", ["splits", "codiesp"])
def test_a_cut_download_or_no_server_leaves_nothing(server, corpus, tmp_path, what):
    server.files["/codiesp.zip"], server.cuts = zipped(corpus), True
    with pytest.raises(InputError, match="cut short"):
        icdbench.fetch(what)
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=r"Cannot reach.*Check the network"):
        icdbench.fetch(what)
    assert contents(tmp_path) == {}


def test_codiesp_is_unpacked_once_and_only_into_its_folder(server, corpus, tmp_path):
    server.files["/codiesp.zip"] = zipped(corpus | {"../../../stray.txt": b"", "README": b""})
    folder = icdbench.fetch("codiesp")
    assert contents(tmp_path) == {f"data/codiesp/{RELEASE}/{k}": v for k, v in corpus.items()}
    icdbench.fetch("codiesp")
    assert len(server.asked) == 1
    found = icdbench.inspect("codiesp-d", folder)
    assert found["standard_task"] == "codiesp-d" and "test" in found["cohorts"]["all"]["splits"]

    (folder / RELEASE / "test").rename(tmp_path / "away")
    assert contents(icdbench.fetch("codiesp") / RELEASE) == corpus
    (folder / RELEASE / "dev/devD.tsv").write_text("mine")
    with pytest.raises(InputError, match=r"devD\.tsv.*may be your own"):
        icdbench.fetch("codiesp")


@pytest.mark.parametrize("name", ["test/text_files_en/test1-1.txt", "dev/devP.tsv", None])
def test_a_changed_codiesp_leaves_nothing(server, corpus, tmp_path, name):
    server.files["/codiesp.zip"] = zipped(corpus | {name: b"other"}) if name else b"<html>"
    with pytest.raises(InputError, match="not the published file"):
        icdbench.fetch("codiesp")
    assert contents(tmp_path) == {}


def test_a_wrong_name_or_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="splits"):
        icdbench.fetch("split")
    (tmp_path / "file").write_text("")
    with pytest.raises(InputError, match="Cannot write"):
        icdbench.fetch("splits", tmp_path / "file")
