"""Downloading one file, with a progress bar."""

import hashlib
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TransferSpeedColumn

from icdbench.engine.progress import console
from icdbench.errors import InputError

TIMEOUT_SECONDS = 60  # of silence
_CHUNK_BYTES = 1 << 16


def download(url: str, path: Path, most_bytes: int) -> str:
    """Write what is at an address to a file, and return its SHA-256.

    Parameters
    ----------
    url : str
    path : Path
        A temporary file, since a failure leaves a part of the content there.
    most_bytes : int
        A longer answer cannot be the file, and is refused before it fills the disk.
    """
    digest, received = hashlib.sha256(), 0
    with _open(url) as response, path.open("wb") as file, _progress() as progress:
        announced = response.length
        bar = progress.add_task(url.rpartition("/")[2], total=announced)
        while True:
            try:
                chunk = response.read(_CHUNK_BYTES)
            except (OSError, HTTPException):
                raise _cut_short(url, received) from None
            if not chunk:
                break
            received += len(chunk)
            if received > most_bytes:
                raise not_as_published(url, "it is too large")
            file.write(chunk)
            digest.update(chunk)
            progress.advance(bar, len(chunk))
    if announced is not None and received < announced:
        raise _cut_short(url, received)
    return digest.hexdigest()


def _cut_short(url: str, received: int) -> InputError:
    return InputError(
        f"The download of {url} was cut short after {received:,} bytes, and was not kept. Run the "
        "command again."
    )


def not_as_published(url: str, reason: str) -> InputError:
    """The error for an answer from `url` that, for a `reason`, is not the file."""
    return InputError(
        f"What {url} sent is not the published file ({reason}), and was not kept. A proxy or a "
        "login page may have answered in its place: open the address in a browser to see."
    )


def _open(url: str) -> HTTPResponse:
    request = Request(url, headers={"User-Agent": "icdbench"})
    try:
        response: HTTPResponse = urlopen(request, timeout=TIMEOUT_SECONDS)
    except HTTPError as error:
        error.close()
        raise InputError(
            f"{url} answered {error.code} ({error.reason}). Try again later, or open the address "
            "in a browser to see why."
        ) from None
    except (OSError, HTTPException) as error:
        reason = error.reason if isinstance(error, URLError) else error
        raise InputError(
            f"Cannot reach {url} ({reason}). Check the network; behind a proxy, set HTTPS_PROXY. "
            "Or run this command on another machine, and copy the folder here."
        ) from None
    return response


def _progress() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        DownloadColumn(),
        TransferSpeedColumn(),
        console=console,
    )
