"""usage: after_demo.py DEMO BUILD"""

import re
import subprocess
import sys
from pathlib import Path

demo, build = map(Path, sys.argv[1:])
[targets] = re.findall(r"^cmake --build .* --target (.*)", demo.read_text(), re.MULTILINE)
# Inside another project, the build folder is not Ninja's.
top = next(folder for folder in (build, *build.parents) if (folder / "build.ninja").exists())


def ninja(*words):
    return subprocess.check_output(["ninja", "-C", top, "-t", *words], text=True)


built = {top / line.partition(": ")[0] for line in ninja("targets", "all").splitlines()}
graph = ninja("graph", *(str((build / each).relative_to(top)) for each in targets.split()))
by_demo = {top / name for name in re.findall(r'\[label="(.*?)"\]', graph)}
configured = {top / name for name in ninja("query", "build.ninja").split()}
scripts = "".join(file.read_text() for file in build.rglob("cmake_install.cmake"))
installed = {
    Path(name)
    for how, files in re.findall(r"file\(INSTALL (.*?) FILES\s(.*?)\)", scripts, re.DOTALL)
    if "OPTIONAL" not in how
    for name in re.findall(r'"(.*?)"', files)
}
assert build / "lib/offload.so" in installed & by_demo
sys.exit(" ".join(map(str, installed & built - by_demo - configured)) or 0)
