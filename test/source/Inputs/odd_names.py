import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

text, scratch = Path(sys.argv[1]).read_bytes(), Path(sys.argv[2])
shutil.rmtree(scratch, ignore_errors=True)
VARIANTS = {
    "crlf.c": text.replace(b"\n", b"\r\n"),
    "bom.c": b"\xef\xbb\xbf" + text,
    'two words/it\'s "quoted" \\ $HOME %s.c': text,
    "naïve/日本語\tfile.c": text,
}


def output(*command, **settings):
    return subprocess.run(
        command, env=os.environ | settings, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


for name, content in VARIANTS.items():
    source = scratch / name
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_bytes(content)
    program, report, trace, remarks = (
        source.with_suffix(suffix) for suffix in ("", ".json", ".trace", ".opt.yaml")
    )
    output("offload-cc", "-O2", source, "-o", program, f"-foptimization-record-file={remarks}",
           "-mllvm", f"-offload-save-temps={source.parent}")  # fmt: skip
    wanted = output(program, OFFLOAD_DEVICE="off")
    for device in os.environ["TEST_DEVICES"].split(","):
        files = {"OFFLOAD_REPORT": str(report), "OFFLOAD_TRACE": str(trace)}
        assert output(program, OFFLOAD_DEVICE=device, **files) == wanted, name
        assert json.loads(trace.read_text())
        [region] = json.loads(report.read_text())["regions"]
        assert Path(region["file"]).name == source.name, region
        assert (region["line"], region["function"]) == (10, "größe"), region
        assert region["launches"] >= 2, region
        assert [loop["line"] for loop in region["serial_loops"]] == [13], region
    shown = output("offload-report", report, remarks)
    assert "données[i / 2]" in shown and "loop-carried-dependence" in shown, shown
