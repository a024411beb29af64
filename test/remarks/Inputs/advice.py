"""Builds and runs the examples of docs/refusals.md, and checks them against the table of reasons.

Examples with the same language and flags share a program, which runs the one that it is told to.
"""

import json
import math
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

root = Path(sys.argv[1])
table = re.sub(r'"\s+"', "", (root / "passes/Support/Reasons.def").read_text())
REASONS = re.findall(r'^REASON\(\s*(\w+),\s*"(.*?)",\s*"(.*?)",\s*"(.*?)"\)', table, re.M)
WITHOUT_ADVICE = ("serial-pieces", "too-few-iterations")
HEADERS = {
    "c": ["math.h", "offload.h", "stdarg.h", "stdio.h", "stdlib.h"],
    "cpp": ["math.h", "offload.h", "stdarg.h", "stdio.h", "stdlib.h", "algorithm", "vector"],
}
OTHER_FILE = """
double smooth(double x) { return x * x / 3; }
double blend(double x, double y, int k) { return k % 2 ? x : y; }
double (*mix)(double, double, int) = blend;
"""
MAIN = """
int main(int count, char **words) {
  enum { N = 64 };
  static double a[N], b[N];
  static int k[N];
  for (int i = 0; i < N; ++i)
    a[i] = 2 + i %% 5, b[i] = 1 + i / 64.0, k[i] = i < N - 4 ? i : -2;
  switch (atoi(words[1])) {%s}
  for (int i = 0; i < N; ++i)
    printf("%%.17g %%.17g %%d\\n", a[i], b[i], k[i]);
}
"""


class Example:
    def __init__(self, tag, language, body):
        self.tag, self.language, self.body = tag, language, body
        self.flags = "".join(re.findall(r"^// (-.*)", body, re.M))

    def run(self, device):
        settings = {"OFFLOAD_DEVICE": device, "OFFLOAD_REPORT": "report.json"}
        return subprocess.run(
            [self.program, str(self.lines.start)], env=os.environ | settings, check=True,
            input="some input " * 9, stdout=subprocess.PIPE, text=True,
        ).stdout.split()  # fmt: skip


def build(name, language, flags, examples):
    text = "".join(f"#include <{header}>\n" for header in HEADERS[language])
    cases = ""
    for example in examples:
        first = text.count("\n") + 1
        text += f"void f{first}(int n, double *a, double *b, int *k) {{\n"
        text += f"enter_gpu(); {{\n{example.body}}} exit_gpu();\n}}\n"
        example.program, example.lines = f"./{name}", range(first, text.count("\n") + 1)
        cases += f"case {first}: f{first}(N, a, b, k); break;"
    Path(f"{name}.{language}").write_text(text + MAIN % cases)
    flags, alone, _ = flags.partition(", for this file only")
    targets = [] if "-offload-targets" in flags else ["-mllvm", "-offload-targets=cpu"]
    other = "other.c" if "-flto" in flags and not alone else "other.o"
    said = subprocess.run(
        ["offload-cc" if language == "c" else "offload-c++", "-O1", "-w", *flags.split(), *targets,
         "-Rpass-missed=offload", "-Rpass-analysis=offload", f"{name}.{language}", other,
         "-lm", "-o", name], check=True, stderr=subprocess.PIPE, text=True,
    ).stderr  # fmt: skip
    remarks = re.findall(r":(\d+):\d+: remark: (.*)", said)
    for example in examples:
        example.remarks = [remark for line, remark in remarks if int(line) in example.lines]
        example.source = text.split("\n")


def agree(left, right):
    return len(left) == len(right) and all(
        x == y or math.isclose(float(x), float(y), rel_tol=1e-12)
        for x, y in zip(left, right, strict=True)
    )


def problems_after(before, after):
    got = after.run("cpu")
    [region] = json.loads(Path("report.json").read_text())["regions"]
    if not region["launches"] or region["max_work_items"] < 2:
        yield "nothing is offloaded"
    for loop in region["serial_loops"] + region["host_loops"]:
        if "// serial" not in after.source[loop["line"] - 1]:
            yield f"a loop is still serial: {loop}"
    if not agree(got, (after if "// The results differ" in after.body else before).run("off")):
        yield "the results are wrong"


def reasons_of(example):
    """The rows of the table whose words the example gets."""
    for name, tag, what, fix in REASONS:
        words = re.escape(what).replace(r"\{0\}", ".+")
        words += "" if tag in WITHOUT_ADVICE else f"; {re.escape(fix)}"
        if tag == example.tag and any(re.search(words, said) for said in example.remarks):
            yield name


def problems():
    pieces = re.split(r"^## (\S+)\n", (root / "docs/refusals.md").read_text(), flags=re.M)
    sections = {
        tag: [
            Example(tag, *block) for block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S)
        ]
        for tag, text in zip(pieces[1::2], pieces[2::2], strict=True)
    }
    if list(sections) != list(dict.fromkeys(tag for _, tag, _, _ in REASONS)):
        yield "the headings are not the table's tags"
    Path("other.c").write_text(OTHER_FILE)
    subprocess.run(["clang", "-c", "other.c"], check=True)
    programs = defaultdict(list)
    for example in (example for examples in sections.values() for example in examples):
        programs[example.language, example.flags].append(example)
    for number, ((language, flags), examples) in enumerate(programs.items()):
        build(f"program{number}", language, flags, examples)

    unseen = {name for name, *_ in REASONS}
    for tag, examples in sections.items():
        if len(examples) % 2 != (tag in WITHOUT_ADVICE):
            yield f"{tag} lacks a loop with its advice applied"
        for before in examples[::2]:
            if not (found := set(reasons_of(before))):
                yield f"an example of {tag} gets {before.remarks}"
            unseen -= found
        for before, after in zip(examples[::2], examples[1::2], strict=False):
            yield from (f"{tag}, with advice: {each}" for each in problems_after(before, after))
    yield from (f"no example gets {name}" for name in sorted(unseen))


sys.exit("\n".join(problems()) or 0)
