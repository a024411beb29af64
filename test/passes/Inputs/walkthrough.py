"""Runs the commands of docs/opt.md, and checks that each prints the lines shown after it."""

import re
import subprocess
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text()
Path("paths.c").write_text(re.search(r"^```c\n(.*?)^```", page, re.M | re.S)[1])
consoles = "".join(re.findall(r"^```console\n(.*?)^```", page, re.M | re.S))
steps = [step.splitlines() for step in re.split(r"^\$ ", consoles, flags=re.M)[1:]]
script = "".join(f"{command}\necho @@@@\n" for command, *_ in steps)
outputs = subprocess.run(
    ["bash", "-ec", script], stdout=subprocess.PIPE, text=True, check=True
).stdout
for (command, *shown), output in zip(steps, outputs.split("@@@@")[:-1], strict=True):
    for line in shown:
        if line not in output:
            sys.exit(f"{command} printed\n{output}without\n{line}")
print(len(steps), "commands")
