"""Checks the manual's links, and compiles each example that includes offload.h."""

import os
import re
import subprocess
import sys
from pathlib import Path

root = Path(sys.argv[1])
pages = [root / "README.md", *sorted(root.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Its examples are meant to stay serial, and have a test of their own.
REFUSALS = root / "docs/refusals.md"
DIARY = re.compile(r"\b(this round|this session|issue \d+|so far we|we (tried|found)|used to be)\b")


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: broken link to {path}#{anchor}"


def broken_examples(page):
    for language, code in FENCE.findall(page.read_text()):
        if language not in ("c", "cpp") or "#include <offload.h>" not in code:
            continue
        print(f"compiling an example of {page.name}")
        flags = ["-xc"] if language == "c" else ["-xc++", "-std=c++20"]
        flags += ["-O2", "-Wall", "-Werror", "-c", "-", "-o", os.devnull]
        for compiler in (["gcc", f"-I{sys.argv[2]}"], ["offload-cc", "-Rpass-missed=offload"]):
            run = subprocess.run([*compiler, *flags], input=code, capture_output=True, text=True)
            if run.returncode or "stays serial" in run.stderr:
                yield f"{page}: {compiler[0]} on\n{code}{run.stderr}"


def serial_patterns():
    """The loops that offloadable.md says are offloaded."""
    text = (root / "docs/offloadable.md").read_text().partition("## Calls and objects")[0]
    [parameters] = re.findall(r"^`(int n, .*)`\.$", text, re.MULTILINE)
    blocks = [code for _, code in FENCE.findall(text)]
    source = "#include <math.h>\n#include <offload.h>\n" + "".join(
        f"void f{number}({parameters}) {{\nenter_gpu();\n{code}exit_gpu();\n}}\n"
        for number, code in enumerate(blocks)
    )
    flags = ["-O1", "-Rpass-missed=offload", "-mllvm", "-offload-targets=cpu", "-S", "-emit-llvm"]
    run = subprocess.run(["offload-cc", *flags, "-xc", "-", "-o", os.devnull],
                         input=source, capture_output=True, text=True)  # fmt: skip
    if run.returncode or run.stderr or not blocks:
        yield f"offloadable.md: {run.stderr}"


def misplaced():
    """The README's first screen, and what belongs to contributors or to a diary."""
    readme = pages[0].read_text()
    screen = "\n".join(readme.split("\n")[:45])
    for wanted in ("enter_gpu", "utils/demo", "utils/check", "**Measured**", "**Estimated**"):
        if wanted not in screen:
            yield f"README.md's first screen lacks {wanted}"
    for_users = readme.partition("| For users")[2].partition("| For contributors")[0]
    for page in pages:
        text = prose(page)
        if found := DIARY.search(text):
            yield f"{page} tells its history: {found[0]}"
        if f"(docs/{page.name})" in for_users and "`passes/" in text:
            yield f"{page} is for users, but points into the plugin's source"


problems = [*serial_patterns(), *misplaced()]
problems += [problem for page in pages for problem in broken_links(page)]
problems += [problem for page in pages if page != REFUSALS for problem in broken_examples(page)]
problems += [
    f"README.md does not list {page.name}"
    for page in pages[1:]
    if f"(docs/{page.name})" not in pages[0].read_text()
]
sys.exit("\n".join(problems) or 0)
