"""The parts of utils/fuzz."""
