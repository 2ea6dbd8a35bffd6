import os
import zipfile
from pathlib import Path

import pytest

from hf_cws.models.text_files import read_lines
from hf_cws.output_files import write_atomically

needs_descriptors = pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")


def write(file, content=b"new\n"):
    with write_atomically(file) as stream:
        stream.write(content)


@needs_descriptors
@pytest.mark.parametrize(("name", "number"), [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/1", 1), ("log", 2)])
def test_a_standard_stream_is_appended_to(saved, tmp_path, name, number):
    kept = os.dup(number)
    with saved("log", "old\n").open("ab") as log:
        os.dup2(log.fileno(), number)
        try:
            write(tmp_path / name)
            os.write(number, b"last\n")
        finally:
            os.dup2(kept, number)
            os.close(kept)
    assert (tmp_path / "log").read_text() == "old\nnew\nlast\n"


@needs_descriptors
def test_any_descriptor_is_appended_to_through_a_link(run, saved, tmp_path):
    with saved("log", "old\n").open("ab") as log:
        (link := tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        run("segment", "研究生命", "-o", link)
        assert "overwrite an input" in run("segment", "-i", log.name, "-o", link, status=1)
    assert (tmp_path / "log").read_text("utf-8") == "old\n研究 生命\n"


@pytest.mark.parametrize(
    ("suffix", "start"),
    [(".gz", b"\x1f\x8b"), (".bz2", b"BZh"), (".xz", b"\xfd7zXZ"), (".zip", b"PK"), (".ZIP", b"PK")],
)
def test_a_file_is_what_its_name_says(tmp_path, suffix, start):
    write(path := tmp_path / f"words.txt{suffix}")
    assert path.read_bytes().startswith(start)
    assert list(read_lines(path)) == ["new"]


def test_an_archive_holds_the_files_own_name(tmp_path):
    write(tmp_path / "words.txt.gz")
    assert (tmp_path / "words.txt.gz").read_bytes()[10:].startswith(b"words.txt\0")
    write(tmp_path / "词.txt.zip")
    with zipfile.ZipFile(tmp_path / "词.txt.zip") as archive:
        assert archive.namelist() == ["词.txt"]


@pytest.mark.parametrize("name", ["words.zst", "words.7z", "words.tar.gz", "folder/"])
def test_a_name_that_promises_what_we_cannot_write(tmp_path, name):
    with pytest.raises((ValueError, OSError), match="Cannot write"):
        write(f"{tmp_path}/{name}")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["words.txt", "words.gz", "words.zip"])
def test_a_failure_leaves_the_old_file(saved, tmp_path, name):
    with pytest.raises(TypeError):
        write(path := saved(name, "old"), "not bytes")
    assert (path.read_text(), len(list(tmp_path.iterdir()))) == ("old", 1)
