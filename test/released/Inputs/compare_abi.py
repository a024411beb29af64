"""usage: compare_abi.py RELEASED_HEADER HEADER LIBRARY

Has the compiler evaluate each fact of the released header under both headers.
"""

import ctypes
import re
import subprocess
import sys
import tempfile
from pathlib import Path

released, today, library = sys.argv[1:]
text = re.sub(r"//.*", "", Path(released).read_text())
functions = re.findall(r"\b(__offload_\w+)\(", text)
# Other records may grow at their end, under a new version. These carry none.
FIXED = ("Frame", "Window", "Status", "Miss")


def facts():
    for record, body in re.findall(r"^struct (\w+) \{(.*?)^\}", text, re.M | re.S):
        yield f"sizeof({record})"
        for field in re.findall(r"(\w+)(?:\[\w+\])?;", body):
            yield f"offsetof({record}, {field})"
            if field != "Private":  # Later fields may take the runtime's spare words.
                yield f"typeid({record}::{field}).name()"
    for body in re.findall(r"^enum \w+ : \w+ \{(.*?)\};", text, re.M | re.S):
        yield from re.findall(r"(?:^|,)\s*(\w+)", body)
    yield from re.findall(r"^constexpr Word (\w+) =", text, re.M)
    for name in [*re.findall(r"^using (\w+) =", text, re.M), *functions]:
        yield f"typeid({name}).name()"


def values(header):
    lines = "".join(f'std::cout << {fact} << "\\n";\n' for fact in facts())
    headers = "".join(f"#include <{name}>\n" for name in ("cstddef", "iostream", "typeinfo"))
    source = f"{headers}using namespace offload::abi;\nint main() {{\n{lines}}}"
    with tempfile.TemporaryDirectory() as folder:
        command = ["clang++", "-std=c++17", "-include", header, "-xc++", "-", "-o", f"{folder}/a"]
        command.append(f"-I{Path(header).parents[1]}")
        subprocess.run(command, input=source, text=True, check=True)
        printed = subprocess.check_output([f"{folder}/a"], text=True).split()
    return dict(zip(facts(), printed, strict=True))


def problems():
    old, new = values(released), values(today)
    is_newer = int(new.pop("AbiVersion")) > int(old.pop("AbiVersion"))
    for fact, was in old.items():
        record = re.fullmatch(r"sizeof\((\w+)\)", fact)
        may_grow = is_newer and record and record[1] not in FIXED
        if new[fact] != was and not (may_grow and int(new[fact]) > int(was)):
            yield f"{fact} was {was}, and is {new[fact]}"
    runtime = ctypes.CDLL(library)
    yield from (f"{name} is not exported" for name in functions if not hasattr(runtime, name))


sys.exit("\n".join(problems()) or 0)
