import pytest

from hf_cws.cli import main


@pytest.fixture
def run(capfd):
    def run(*args, status=0):
        assert main(list(map(str, args))) == status
        captured = capfd.readouterr()
        if status:
            assert len(captured.err.splitlines()) == 1
        return captured.err if status else captured.out

    return run


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return saved


@pytest.fixture
def loaded(monkeypatch, segmenter, tagger):
    """Commands use the session's models, so that a property test loads none."""
    monkeypatch.setattr("hf_cws.cli.segment.load_segmenter", lambda args: tagger if args.with_tags else segmenter)
