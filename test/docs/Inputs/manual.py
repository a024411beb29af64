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


problems = [problem for page in pages for problem in broken_links(page)]
problems += [problem for page in pages if page != REFUSALS for problem in broken_examples(page)]
problems += [
    f"README.md does not list {page.name}"
    for page in pages[1:]
    if f"(docs/{page.name})" not in pages[0].read_text()
]
sys.exit("\n".join(problems) or 0)
