"""Fetching a file from its address, a piece at a time."""

import time
from typing import IO

import requests
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

_TIMEOUT_SECONDS = 15
_PAUSES_IN_SECONDS = (0.2, 1.0)
_CHUNK_BYTES = 1 << 16


class DownloadFailed(Exception):
    """Its message is the cause, in a few words."""


def download(url: str, file: IO[bytes]) -> None:
    """Write what is at `url` into the file. A broken connection or a busy server gets two more tries."""
    for pause in (*_PAUSES_IN_SECONDS, None):
        try:
            _download_once(url, file)
            return
        except requests.RequestException as error:
            status = None if error.response is None else error.response.status_code
            may_pass = status is None or status == requests.codes.too_many_requests or status >= 500
            if pause is None or not may_pass:
                raise DownloadFailed("no connection" if status is None else f"HTTP {status}") from error
            time.sleep(pause)


def _download_once(url: str, file: IO[bytes]) -> None:
    file.seek(0)
    file.truncate()
    console = Console(stderr=True)
    columns = (BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
    is_watched = console.is_terminal or console.is_jupyter
    with (
        requests.get(url, timeout=_TIMEOUT_SECONDS, stream=True) as response,
        Progress(*columns, console=console, transient=True, disable=not is_watched) as progress,
    ):
        response.raise_for_status()
        size = response.headers.get("Content-Length", "")
        bar = progress.add_task("", total=int(size) if size.isdigit() else None)
        for chunk in response.iter_content(_CHUNK_BYTES):
            file.write(chunk)
            # The length is that of the bytes as they were sent, which may have been compressed.
            progress.update(bar, completed=response.raw.tell())
