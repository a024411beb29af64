"""Finds test programs, and reads how their comments say to build and judge them."""

import re
import shlex
from pathlib import Path

import project

SUPPORT = project.ROOT / "test/support"
EXECUTION = project.ROOT / "test/execution"


def programs_in(paths: list[Path]) -> list[Path]:
    """A folder that has a main.c or a main.cpp holds one program."""
    if missing := [path for path in paths if not path.exists()]:
        raise project.ToolError(f"{missing[0]} does not exist")
    files = (file for path in paths for file in (sorted(path.rglob("*")) or [path]))
    return [
        file.resolve()
        for file in files
        if file.suffix in (".c", ".cpp") and file.parent.name != "Inputs"
        if file.stem == "main" or not any(file.parent.glob("main.*"))
    ]


def files_of(program: Path) -> list[Path]:
    return (
        sorted(program.parent.glob(f"*{program.suffix}")) if program.stem == "main" else [program]
    )


def name_of(program: Path) -> str:
    path = program.parent if program.stem == "main" else program
    return f"{path.parent.name}/{path.stem}"


def comments(program: Path, key: str) -> list[str]:
    return re.findall(rf"^// {key}: *(.*\S)", program.read_text(), re.MULTILINE)


def differentials(program: Path) -> list[list[str]]:
    """The options of each `%differential %s` that needs no more of lit, and may run on cuda."""
    commands = "\n".join(comments(program, "RUN")).replace("\\\n", " ").splitlines()
    pattern = r"(?:%if (?:cuda|gpu) %\{ )?%differential %s ([^%|&]*)(?:%\})?"
    return [shlex.split(found[1]) for line in commands if (found := re.fullmatch(pattern, line))]


def flags_of(program: Path) -> tuple[list[str], list[str]]:
    """For both builds, and for the plugin's: from a RUN line, or a comment such as `flags: -g`."""
    options = [word for first in differentials(program)[:1] for word in first]

    def words(key: str) -> list[str]:
        given = [word.partition("=")[2] for word in options if word.startswith(f"--{key}=")]
        return shlex.split(" ".join([*given, *comments(program, key)]))

    return words("flags"), words("plugin-flags")
