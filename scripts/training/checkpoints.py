"""What lets training go on after an interruption."""

import pickle
from pathlib import Path
from typing import Any


class Checkpoint:
    """One stage's latest state. With no folder, nothing is kept."""

    def __init__(self, folder: Path | None, seed: int, name: str) -> None:
        self._file = folder and folder / f"{name}-seed{seed}.pickle"

    def load(self) -> Any:
        return pickle.loads(self._file.read_bytes()) if self._file and self._file.exists() else None

    def save(self, state: object) -> None:
        if self._file:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._file.with_suffix(".draft")
            draft.write_bytes(pickle.dumps(state))
            draft.replace(self._file)
