"""The lit suite. docs/contributing.md lists its substitutions and features."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

source = Path(config.source_dir)
build = Path(config.build_dir)
support = source / "test/support"
sys.dont_write_bytecode = True
sys.path += [str(support), str(source / "utils")]

import simulator  # noqa: E402
import skips  # noqa: E402

config.name = "Offload"
config.test_format = skips.ShTestWithSkips()
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test/lit")

env = config.environment
env["PATH"] = os.pathsep.join(
    [
        str(build / "bin"),
        str(build / "test/bin"),
        config.llvm_tools_dir,
        os.environ["PATH"],
        f"{config.tools_prefix}/bin",
        f"{config.opencl_prefix}/bin",
        "/usr/local/cuda/bin",
    ]
)
env["HOME"] = os.environ.get("HOME", "/")
# build/env.sh would hide a program that cannot find the runtime by itself.
env.pop("LD_LIBRARY_PATH", None)
env["LANG"] = "C.UTF-8"
env["PYTHONDONTWRITEBYTECODE"] = "1"
env["PYTHONPATH"] = str(source / "utils")
env["OFFLOAD_VERIFY_MAPPING"] = "1"
env["OFFLOAD_CACHE_DIR"] = str(build / "test/cache/offload")
env["POCL_CACHE_DIR"] = str(build / "test/cache/pocl")
vendors = Path(config.opencl_prefix, "etc/OpenCL/vendors")
if vendors.is_dir():
    env["OCL_ICD_VENDORS"] = str(vendors)

features = config.available_features
features.add(f"llvm-{config.llvm_version}")
tools = ["clang-19", "clpeak", "llvm-spirv-19", "nvcc", "pocld", "ptxas", "spirv-val"]
for tool in [*tools, "gfortran", "offload-fortran", "mpicc.mpich", "mpicc.openmpi"]:
    if shutil.which(tool, path=env["PATH"]):
        features.add(tool)
if Path("/usr/local/cuda/nvvm/libdevice/libdevice.10.bc").exists():
    features.add("libdevice")
if vendors.is_dir():
    features.add("opencl")
if (
    "libdevice" in features
    and Path(config.opencl_prefix, "lib/pocl/libpocl-devices-cuda.so").exists()
):
    features.add("pocl-cuda")
gpusim = Path(lit_config.params.get("gpusim", simulator.library_in(build))).resolve()
if gpusim.is_file():
    features |= {"cuda", "gpusim"}
if simulator.has_gpu():
    features |= {"cuda", "gpu"}
if (build / "test/bin/gpusim-nvcc").is_file():
    features.add("gpusim-nvcc")
if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode == 0:
    features.add("netns")

if "large" in lit_config.params:
    features.add("large")

for feature in lit_config.params.get("require", "").split():
    if feature not in features:
        lit_config.fatal(f"this run requires '{feature}'; see utils/setup")

for feature, loss in {
    "cuda": "there is no GPU and the simulator is not built, so no test executes PTX",
    "ptxas": "ptxas is missing, so PTX is not assembled and its registers are not counted",
    "libdevice": "libdevice is missing, so programs that call math functions skip cuda",
}.items():
    if feature not in features:
        lit_config.warning(loss)

# The devices that the differential tests run on.
env["TEST_DEVICES"] = lit_config.params.get(
    "devices", ",".join(["cpu", *sorted(features & {"cuda", "opencl"})])
)
env["TEST_LEVELS"] = lit_config.params.get("levels", "0,2")
env["TEST_FEATURES"] = ",".join(sorted(features))
env["TEST_SIMULATOR"] = "" if "gpu" in features else str(gpusim)


def command(*words):
    return shlex.join(map(str, words))


def on(device):
    return f"env OFFLOAD_DEVICE={device} OFFLOAD_REPORT=%t.json"


def script(name):
    return command(sys.executable, support / name)


def on_cuda(library, options):
    chosen = f" --library {command(library)}" if library else ""
    return f"{script('on_cuda.py')} --log %t.gpusim.log{chosen} {options}"


plugin = build / "lib/offload.so"
includes = [f"-I{build}/include", f"-I{support}"]
# A name comes before any other that it starts with.
config.substitutions += [
    ("%offload-cxx", command("offload-c++", "-std=c++20", f"-I{support}")),
    ("%offload-cc", command("offload-cc", f"-I{support}")),
    ("%clangxx", command("clang++", "-std=c++20", *includes)),
    ("%clang", command("clang", *includes)),
    (
        "%emit-ir",
        command(
            "clang",
            *includes,
            "-S",
            "-emit-llvm",
            "-o",
            "-",
            "-O2",
            "-Xclang",
            "-disable-llvm-passes",
            "-gline-tables-only",
            "-fno-discard-value-names",
        ),
    ),
    ("%opt", command("opt", f"-load-pass-plugin={plugin}")),
    ("%plugin", command(plugin)),
    ("%on-opencl", on("opencl")),
    ("%on-cpu", on("cpu")),
    ("%on-cuda", on_cuda(env["TEST_SIMULATOR"], "env OFFLOAD_REPORT=%t.json")),
    ("%on-gpusim", on_cuda(gpusim, "--profile %t.profile.json env")),
    ("%gpusim", command(gpusim)),
    ("%check-profile", script("check_profile.py")),
    ("%check-report", script("check_report.py")),
    ("%differential", script("differential.py") + " --scratch %t.d"),
    ("%validate", script("validate.py")),
    ("%python", command(sys.executable)),
    ("%cmake", command(config.cmake)),
    ("%llvm-version", config.llvm_version),
    ("%build", command(build)),
    ("%root", command(source)),
]
