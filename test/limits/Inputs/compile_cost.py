"""Generates large sources, and checks what compiling them costs."""

import os
import subprocess
import sys
import tempfile

HEAD = "#include <offload.h>\n"


def function(name, parameters, body):
    return f"void {name}({parameters}) {{\nenter_gpu();\n{body}\nexit_gpu();\n}}\n"


def regions(count):
    loops = "for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j)"
    return "".join(
        function(f"f{r}", "int n, double *a, double *b", f"{loops} a[i*n+j] += {r}.5 * b[j*n+i];")
        for r in range(count)
    )


def statements(count):
    body = "\n".join(
        f"out[{count}L * i + {s}] = in[i + {s}] * {s + 2} + in[i];" for s in range(count)
    )
    return function("f", "int n, int *out, int *in", f"for (int i = 0; i < n; ++i) {{\n{body}\n}}")


def depth(count):
    loops = "".join(f"for (long i{d} = 0; i{d} <= i{d - 1}; ++i{d})\n" for d in range(1, count + 1))
    index = " + ".join(f"i{d}" for d in range(1, count + 1))
    return function("f", "long i0, int *a", f"{loops}a[{index}] += a[i1] * 3;")


def arrays(count):
    total = " + ".join(f"a{k}[i]" for k in range(count))
    parameters = "".join(f", int *a{k}" for k in range(count))
    return function(
        "f", f"int n, int *out{parameters}", f"for (int i = 0; i < n; ++i) out[i] = {total};"
    )


def scattered(count):
    steps = "\n".join(f"x = x * 5 + a[(x + {k}) & 4095]; b[x >> 20] ^= x;" for k in range(count))
    loops = f"for (int i = 0; i < n; ++i) a[i] += i;\nfor (int i = 0; i < n; ++i) {{\n{steps}\n}}"
    return function("f", "int n, unsigned x, unsigned *a, unsigned *b", loops)


def compile_cost(source, *compiler, level=0):
    """Processor seconds, peak bytes and diagnostics."""
    with tempfile.NamedTemporaryFile("w", suffix=".c") as file:
        print(HEAD + source, file=file, flush=True)
        # LLVM's own optimiser takes ten seconds over the largest of these.
        command = [*compiler, f"-O{level}", "-c", file.name, "-o", os.devnull]
        child = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        messages = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, messages
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, messages


def main(mode, shape, size):
    generate, size = globals()[shape], int(size)
    compiler = [
        "offload-cc",
        "-Rpass-missed=offload",
        "-Rpass-analysis=offload",
        "-fno-caret-diagnostics",
    ]
    level = 2 if mode == "optimised" else 0
    seconds, peak, messages = compile_cost(generate(size), *compiler, level=level)
    print(f"{size} {shape}: {seconds:.2f} s, {peak >> 20} MB\n{messages[:2000]}")
    if mode == "past-limit":
        assert "past the limit" in messages
        assert seconds < 5 and peak < 1 << 30
    elif mode == "optimised":
        assert seconds < 15
    else:
        more_seconds, _, messages = compile_cost(generate(10 * size), *compiler)
        print(f"{10 * size} {shape}: {more_seconds:.2f} s\n{messages[:2000]}")
        assert "stays serial" not in messages
        assert more_seconds < 15 * seconds


main(*sys.argv[1:])
