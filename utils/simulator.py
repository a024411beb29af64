"""Runs `cuda` on the PTX simulator of test/gpusim, and reads what it says."""

import os
from pathlib import Path


def has_gpu() -> bool:
    return Path("/dev/nvidiactl").exists()


def library_in(build: Path) -> Path:
    return build.resolve() / "test/lib/libgpusim.so"


def stand_in(build: Path) -> Path | None:
    """The simulator that `cuda` is here: the caller's, or the build's. None beside a GPU."""
    library = Path(os.environ.get("OFFLOAD_CUDA_LIBRARY") or library_in(build))
    return library if library.is_file() and not has_gpu() else None


def settings(library: Path | None, log: Path) -> dict[str, str]:
    """The environment for one run. Its complaints go to the log, which starts empty."""
    log.write_text("")
    return {"GPUSIM_LOG": str(log)} | ({"OFFLOAD_CUDA_LIBRARY": str(library)} if library else {})


def complaints(log: Path) -> str:
    """The errors and warnings. The runtime may recover from one, so no exit status shows it."""
    return log.read_text(errors="replace").strip()
