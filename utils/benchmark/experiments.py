"""The experiments that need no compiler, by name."""

from collections.abc import Callable, Iterable, Iterator

from . import choice, costs, estimates, gpu, speed
from .runner import Runner
from .table import Table

Experiment = Callable[[Runner], Iterable[Table]]


def both(measured: Experiment, estimated: Experiment | None = None) -> Experiment:
    def run(runner: Runner) -> Iterator[Table]:
        if runner.devices:
            yield from measured(runner)
        if runner.simulator and estimated:
            yield from estimated(runner)

    return run


EXPERIMENTS: dict[str, Experiment] = {
    "speed": both(speed.measure, estimates.speed),
    "streaming": gpu.streaming,
    "time-loops": gpu.time_loops,
    "copies": both(costs.copies),
    "overheads": both(costs.overheads),
    "solver": both(costs.solver_traffic),
    "remote": both(costs.remote),
    "auto": both(choice.size_sweep),
    "tuner": both(choice.tuner, gpu.simulated_tuner),
    "startup": both(choice.startup),
}
