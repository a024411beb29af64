"""Puts markers around llvm-stress output, to look for crashes on IR that no compiler emits."""

import re
import tempfile
from pathlib import Path

import project

from .compare import execute

MARKERS = "declare void @enter_gpu()\ndeclare void @exit_gpu()\n"
CALLER = """
define void @caller(ptr %a, ptr %b, ptr %c, i32 %word, i64 %n, i8 %byte) {
entry:
  call void @enter_gpu()
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %pa = getelementptr inbounds [256 x i8], ptr %a, i64 %i
  %pb = getelementptr inbounds [256 x i8], ptr %b, i64 %i
  %pc = getelementptr inbounds [256 x i8], ptr %c, i64 %i
  call void @autogen_SD{seed}(ptr %pa, ptr %pb, ptr %pc, i32 %word, i64 %i, i8 %byte)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  call void @exit_gpu()
  ret void
}
"""


def module(tools: Path, seed: int) -> str:
    """Even seeds make the random function a region; odd ones, the body of a loop in one."""
    size = (10, 30, 100, 300)[seed // 2 % 4]
    text = execute([tools / "llvm-stress", f"-seed={seed}", f"-size={size}", "-o", "-"]).stdout
    if seed % 2:
        text += CALLER.replace("{seed}", str(seed))
    else:
        text = re.sub(r"^BB:.*\n", r"\g<0>  call void @enter_gpu()\n", text, flags=re.MULTILINE)
        text = text.replace("  ret void", "  call void @exit_gpu()\n  ret void")
    return text + MARKERS


def crash(build: Path, seed: int) -> tuple[str, str] | None:
    """The module and opt's complaint, if it has one."""
    tools = Path(project.plain_clang(build)).parent
    text = module(tools, seed)
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
        print(text, file=file, flush=True)
        opt = [f"{tools}/opt", f"-load-pass-plugin={build}/lib/offload.so", "-passes=offload"]
        run = execute([*opt, "-mtriple=x86_64-linux-gnu", "-disable-output", file.name])
    return (text, run.stderr[:3000]) if run.returncode else None
