"""What the runtime itself costs: copies, launches, memory and a remote link."""

import shutil
from collections.abc import Iterator

import project

from .runner import Job, Runner, seconds
from .table import Table, number, ratio
from .workloads import WORKLOADS

NO_ACCELERATOR = "no CUDA or OpenCL device."


def job_for(runner: Runner, label: str) -> Job:
    workload = next(workload for workload in WORKLOADS if workload.label == label)
    return Job(workload.name, *workload.size(runner.size))


def copies(runner: Runner) -> Iterator[Table]:
    table = Table(
        "Copies of malloc memory",
        ["MB each way", "Device", "GB/s", "Plain cudaMemcpy GB/s", "Host MB beyond serial"],
        note="A region that copies one array to another; the rate is both directions' bytes over "
        "the region's time. Host memory includes the driver's, and a CPU device's buffers."
        if runner.accelerators
        else NO_ACCELERATOR,
    )
    for megabytes in {"quick": [1], "medium": [8, 128], "full": [8, 32, 128, 1024]}[runner.size]:
        job, moved = Job("copy", megabytes << 17), megabytes << 21
        plain = (
            runner.run(job, "plain-cuda") if runner.has_gpu and runner.has("plain-cuda") else None
        )
        for device in runner.accelerators:
            if result := runner.run(job, device):
                rates = (number(ratio(moved, seconds(r)), 1e-9) for r in (result, plain))
                extra = result.peak_bytes - runner.serial(job).peak_bytes
                table.add(str(megabytes), device, *rates, number(extra, 2**-20))
    yield table

    table = Table("The GPU's limits", ["What", "Rate"])
    for name, rate in runner.cuda_limits.items():
        unit = "GFLOP/s" if name.endswith("gemm") else "GB/s"
        table.add(name.replace("_", " "), f"{number(rate, 1e-9)} {unit}")
    table.note = "" if table.rows else "needs an NVIDIA GPU, cuBLAS, and nvcc when building."
    yield table


def overheads(runner: Runner) -> Iterator[Table]:
    long_run = 100 if runner.size == "quick" else 5000
    cases = {
        "a region of 10 elements": (Job("axpy", 10, batch=100), 1),
        "a kernel, in 50 steps of a 16² stencil": (Job("jacobi2d", 16, 50), 100),
        f"a kernel, in {long_run} steps": (Job("jacobi2d", 16, long_run), 2 * long_run),
    }
    table = Table("Overheads in µs", ["What", *runner.devices])
    for what, (job, kernels) in cases.items():
        results = (runner.run(job, d) for d in runner.devices)
        table.add(what, *(number(seconds(result), 1e6 / kernels) for result in results))
    yield table


def solver_traffic(runner: Runner) -> Iterator[Table]:
    table = Table(
        "Bytes across the bus in one iteration of conjugate gradients",
        ["Device", "Rows", "Up", "Down"],
        note="The difference between 10 and 20 iterations, over ten."
        if runner.accelerators
        else NO_ACCELERATOR,
    )
    side = job_for(runner, "cg").n
    for device in runner.accelerators:
        short, long = (
            runner.profile(Job("cg", side, steps, trials=1), device) for steps in (10, 20)
        )
        if short and long:
            fields = ("bytes_to_device", "bytes_from_device")
            moved = (number(long.per_call(field) - short.per_call(field), 0.1) for field in fields)
            table.add(device, number(side * side), *moved)
    yield table


def remote(runner: Runner) -> Iterator[Table]:
    table = Table("Remote against local OpenCL, in ms", ["Workload", "Local", "Remote", "Ratio"])
    server, prefix = runner.options.server, []
    pocld = shutil.which("pocld") or shutil.which("pocld", path=project.POCL_PREFIX / "bin")
    if not server:
        if not pocld or "opencl" not in runner.devices:
            table.note = "needs --server, or pocld and a local OpenCL device."
            yield table
            return
        # pocld listens on every interface, so it gets a network of its own.
        server = "127.0.0.1:11000"
        prefix = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "sh", "-c",
                  'ip link set lo up; "$0" -a 127.0.0.1 -p 11000 >/dev/null 2>&1 & sleep 1; "$@"',
                  pocld]  # fmt: skip
        table.note = "The server is on loopback, and shares this machine's cores."
    for label in ("dgemm", "jacobi2d", "cg", "black-scholes"):
        if label in runner.options.workloads:
            job = job_for(runner, label)
            near = seconds(runner.run(job, "opencl")) if "opencl" in runner.devices else None
            far = seconds(runner.run(job, "opencl", prefix, OFFLOAD_REMOTE=server))
            table.add(label, number(near, 1e3), number(far, 1e3), number(ratio(far, near)))
    yield table
