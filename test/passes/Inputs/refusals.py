"""Compiles each example in docs/refusals.md, and checks it against the table of reasons."""

import os
import re
import subprocess
import sys
from pathlib import Path

root = Path(sys.argv[1])
tags = re.findall(
    r'^REASON\(\s*\w+,\s*"([^"]+)"', (root / "passes/Support/Reasons.def").read_text(), re.M
)
sections = re.findall(
    r"^## (\S+)\n.*?^```(c|cpp)\n(.*?)^```", (root / "docs/refusals.md").read_text(), re.M | re.S
)
problems = (
    [] if [tag for tag, _, _ in sections] == tags else ["the headings are not the table's tags"]
)

for tag, language, body in sections:
    includes = "".join(f"#include <{name}.h>\n" for name in ("math", "offload", "stdio", "stdlib"))
    signature = "void f(int n, double *a, double *b, int *k)"
    source = f"{includes}{signature} {{\nenter_gpu();\n{body}exit_gpu();\n}}\n"
    flags = " ".join(re.findall(r"^// (-.*)", body, re.M)).split()
    flags += ["-xc" if language == "c" else "-xc++", "-O2", "-w", "-c", "-", "-o", os.devnull]
    flags += ["-foptimization-record-file=remarks.yaml", "-foptimization-record-passes=offload"]
    subprocess.run(["offload-cc", *flags], input=source, text=True, check=True)
    given = re.findall(r"^Name: +(\S+)", Path("remarks.yaml").read_text(), re.M)
    if tag not in given:
        problems.append(f"the example of {tag} gives {given}")
sys.exit("\n".join(problems) or 0)
