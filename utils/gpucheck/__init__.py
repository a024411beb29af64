"""The parts of utils/gpu-check."""
