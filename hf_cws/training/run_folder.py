"""The folder of a run. It is taken only if it is empty or that run's own, and a finished model is never replaced."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..models.checkpoint_format import follow_umask
from ..records import RECORD_FILE, read_record, write_record

_STATE_FOLDER = "checkpoints"
# In the state folder. The Trainer pushes no name that starts with an underscore.
_INPUTS_FILE, _LOCK_FILE, _STAGE = "_inputs.json", "_lock", "_finished"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}  # What systems put in an empty folder.


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name not in _LITTER) if folder.exists() else []


class RunFolder:
    """`output` gets the finished model, and `state` the Trainer's checkpoints and the digests of the run's inputs."""

    def __init__(self, output: Path, *, resume: bool, state: str | None = None) -> None:
        self.output, self.state = output, Path(state) if state else output / _STATE_FOLDER
        if output.resolve().is_relative_to(self.state.resolve()):
            raise ValueError("trainer.output_dir is for checkpoints, and cannot hold the output; leave it out.")
        self._resume = resume
        self._inputs: dict[str, str] = {}
        self._recorded = self._earlier_inputs()

    @property
    def is_finished(self) -> bool:
        files = self.output / "model.safetensors", self.output / RECORD_FILE, self.state / _INPUTS_FILE
        return all(map(Path.exists, files))

    def last_checkpoint(self) -> Path | None:
        # The state file is written last, so a checkpoint without one was interrupted while being saved.
        folders = (path.parent for path in self.state.glob("checkpoint-*/trainer_state.json"))
        return max(folders, key=lambda folder: int(folder.name.rpartition("-")[2]), default=None)

    def _earlier_inputs(self) -> dict[str, str]:
        """Those of the run to resume, or nothing if training starts afresh. Any other folder is refused."""
        recorded = read_record(self.state / _INPUTS_FILE)
        if self.is_finished:
            if not self._resume:
                raise FileExistsError(f"{self.output} holds a finished model; choose another folder.")
            return recorded
        others = [path for path in _entries(self.output) if not self.state.resolve().is_relative_to(path.resolve())]
        if not recorded:
            others += [path for path in _entries(self.state) if path.name != _LOCK_FILE]
        if others:
            raise FileExistsError(f"{others[0]} is no part of this run; move it, or choose an empty output folder.")
        if not self.last_checkpoint():
            return {}
        if not self._resume:
            raise FileExistsError(f"{self.output} holds an unfinished run; add --resume or choose another folder.")
        return recorded

    def depend_on(self, digests: Mapping[str, str]) -> None:
        """Note more of the run's inputs, and refuse to resume a run that had others."""
        self._inputs |= digests
        if self._recorded and (changed := [name for name in digests if digests[name] != self._recorded.get(name)]):
            raise ValueError(
                f"The run in {self.output} cannot be resumed, because it had other {' and other '.join(changed)}; "
                "restore them, or train into another folder."
            )

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs out, and record the inputs. Nothing is written before this."""
        self.state.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.state / _LOCK_FILE).acquire(blocking=False)
        except Timeout:
            raise FileExistsError(f"Another run is training into {self.output}; choose another folder.") from None
        with lock:
            if self.is_finished or self._earlier_inputs() != self._recorded:
                raise FileExistsError(f"Another run has written to {self.output} meanwhile; choose another folder.")
            if not self._recorded:
                for unfinished in self.state.glob("checkpoint-*"):
                    shutil.rmtree(unfinished)
                write_record(self._inputs, self.state / _INPUTS_FILE)
            yield

    @contextmanager
    def finishing(self) -> Iterator[Path]:
        """A folder to save in. Its files reach the output only when all are there, the record last."""
        shutil.rmtree(stage := self.state / _STAGE, ignore_errors=True)
        stage.mkdir()
        yield stage
        follow_umask(stage)
        files = sorted(stage.iterdir(), key=lambda path: path.name == RECORD_FILE)
        if taken := [path.name for path in files if (self.output / path.name).exists()]:
            raise FileExistsError(f"{self.output / taken[0]} appeared during training, so the model stays in {stage}.")
        self.output.mkdir(parents=True, exist_ok=True)
        for path in files:
            shutil.move(path, self.output / path.name)
        stage.rmdir()
