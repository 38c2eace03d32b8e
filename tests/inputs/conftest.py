import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from sixway.inputs import Document, Notice, read_paths, read_uploads


class Result(list):
    """Everything that a reader yielded."""

    @property
    def pages(self):
        return {item.name: item for item in self if isinstance(item, Document)}

    @property
    def notices(self):
        return {item.name: item.message for item in self if isinstance(item, Notice)}

    @property
    def page(self):
        (page,) = self
        assert isinstance(page, Document), page
        return page


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def _zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _tarred(files, compression=""):
    """A file's content may be a TarInfo, for a member that has none."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            is_special = isinstance(content, tarfile.TarInfo)
            member, data = (content, b"") if is_special else (tarfile.TarInfo(), _bytes(content))
            member.name, member.size = name, len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def _upload(files):
    pairs = files.items() if isinstance(files, dict) else files
    return Result(read_uploads((name, io.BytesIO(_bytes(content))) for name, content in pairs))


@pytest.fixture(scope="session")
def zipped():
    return _zipped


@pytest.fixture(scope="session")
def tarred():
    return _tarred


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def upload():
    return _upload


@pytest.fixture(scope="session")
def read():
    return lambda *paths: Result(read_paths(paths))


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(_bytes(content))
        return tmp_path

    return write


@pytest.fixture(params=["folder", "zip", "tar", "uploads"])
def bring(request, folder, read):
    """Reads {path: content} in each of the four ways, which must agree."""
    return {
        "folder": lambda files: read(folder(files)),
        "zip": lambda files: _upload({"pages.zip": _zipped(files)}),
        "tar": lambda files: _upload({"pages.tar.gz": _tarred(files, "gz")}),
        "uploads": _upload,
    }[request.param]
