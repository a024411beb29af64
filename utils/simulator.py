"""Runs `cuda` on the PTX simulator of test/gpusim, and reads what it says."""

import os
from pathlib import Path

import project


def has_gpu() -> bool:
    return Path("/dev/nvidiactl").exists()


def library_in(build: Path) -> Path:
    return build.resolve() / "test/lib/libgpusim.so"


def stand_in(build: Path) -> Path | None:
    """The simulator that `cuda` needs here; None if there is a GPU, or the caller has a driver."""
    if has_gpu() or os.environ.get("OFFLOAD_CUDA_LIBRARY"):
        return None
    if not library_in(build).is_file():
        raise project.ToolError(f"cuda needs a GPU, or the simulator at {library_in(build)}")
    return library_in(build)


def settings(library: Path | None, log: Path) -> dict[str, str]:
    """The environment for one run. Its complaints go to the log, which starts empty."""
    log.write_text("")
    return {"GPUSIM_LOG": str(log)} | ({"OFFLOAD_CUDA_LIBRARY": str(library)} if library else {})


def complaints(log: Path) -> str:
    """The errors and warnings. The runtime may recover from one, so no exit status shows it."""
    return log.read_text(errors="replace").strip()
