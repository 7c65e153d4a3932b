"""Fetches public files, carrying on where an earlier try stopped, and unpacks them inside one folder."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, IncompleteRead
from pathlib import Path, PureWindowsPath
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from filelock import FileLock
from tqdm import tqdm

from akgp.atomic import PARTIAL_PREFIX
from akgp.errors import InputError, UnavailableError

STATE = ".download"  # holds unfinished files, and a mark for each archive that is unpacked
TIMEOUT_SECONDS = 60


def file_name(url: str) -> str:
    return Path(urlsplit(url).path).name


def fetch(url: str, folder: Path) -> bool:
    """Put the file in `folder`, or if it is a zip archive, its content. False if that was done before."""
    name, state = file_name(url), folder / STATE
    state.mkdir(parents=True, exist_ok=True)
    partial, done = state / f"{name}.part", state / f"{name}.done"
    with FileLock(state / "lock"):
        if (folder / name).is_file() and not name.endswith(".zip"):
            return False
        if done.exists() and all((folder / top).exists() for top in done.read_text("utf-8").splitlines()):
            return False
        _transfer(url, partial)
        if name.endswith(".zip"):
            done.write_text("\n".join(_unpack(name, partial, folder)), "utf-8")
            partial.unlink()
        else:
            partial.replace(folder / name)
    return True


def _transfer(url: str, partial: Path) -> None:
    """Ask for the rest of the file. If it has changed since, `If-Range` makes the server send all of it."""
    version = partial.with_suffix(".version")
    have = partial.stat().st_size if partial.exists() and version.exists() else 0
    # One byte is asked for again, so that the range is valid even when nothing is left.
    headers = {"Range": f"bytes={have - 1}-", "If-Range": version.read_text("utf-8")} if have else {}
    with _response(Request(url, headers=headers)) as response:
        start = have - 1 if response.status == HTTPStatus.PARTIAL_CONTENT else 0
        total = response.length and start + response.length
        _check_room(partial.parent, response.length or 0, file_name(url))
        with (
            partial.open("ab") as file,
            tqdm(desc=file_name(url), initial=start, total=total, unit="B", unit_scale=True, delay=1) as bar,
        ):
            file.truncate(start)
            version.unlink(missing_ok=True)
            if tag := response.headers["ETag"] or response.headers["Last-Modified"]:
                version.write_text(tag, "utf-8")
            while chunk := response.read(1 << 20):
                bar.update(file.write(chunk))
        if response.length:
            raise IncompleteRead(b"", response.length)


@contextmanager
def _response(request: Request) -> Iterator[HTTPResponse]:
    try:
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            if response.headers.get_content_type() == "text/html":
                raise InputError(f"{request.full_url} gave a web page, not the file. Fetch it in a browser.")
            yield response
    except (OSError, HTTPException) as error:
        if isinstance(error, HTTPError) and error.code in (401, 403, 404, 410):
            raise InputError(
                f"{request.full_url} answers {error.code}. Get the file from its authors, or use --mirror."
            ) from error
        raise UnavailableError(
            f"Could not fetch {request.full_url}: {error}. Run the command again to carry on."
        ) from error


def _unpack(name: str, archive: Path, folder: Path) -> list[str]:
    """Unpack aside and then move, and return the names that appeared. No link is ever made."""
    try:
        with (
            zipfile.ZipFile(archive) as zipped,
            tempfile.TemporaryDirectory(None, PARTIAL_PREFIX, folder) as aside,
        ):
            for member in zipped.namelist():
                path = PureWindowsPath(member)  # knows both kinds of slash
                if path.anchor or ".." in path.parts:
                    raise InputError(f"{name} would write {member!r} outside {folder}. Use another source.")
            _check_room(folder, sum(member.file_size for member in zipped.infolist()), name)
            for member in tqdm(zipped.namelist(), f"Unpacking {name}", delay=1):
                zipped.extract(member, aside)
            tops = sorted(top.name for top in Path(aside).iterdir())
            for file in list(filter(Path.is_file, Path(aside).rglob("*"))):
                target = folder / file.relative_to(aside)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
            return tops
    except (zipfile.BadZipFile, zlib.error) as error:
        archive.unlink()
        raise UnavailableError(f"{name} arrived damaged ({error}). Run the command again.") from error


def _check_room(folder: Path, needed: int, name: str) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise UnavailableError(
            f"{name} needs {needed / 1e9:.1f} GB, and {folder} has {free / 1e9:.1f} GB free. "
            "Use a larger disk."
        )
