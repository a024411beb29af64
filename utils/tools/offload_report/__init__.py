"""The parts of offload-report."""
