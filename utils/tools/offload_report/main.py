"""The command line."""

import argparse
import os
import signal
import sys
from pathlib import Path

import yaml  # type: ignore[import]

from . import page, text
from .inputs import read_remarks, read_report


def parse(description: str, version: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="offload-report",
        description=description,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    add = parser.add_argument
    add("report", type=Path, nargs="?", help="the JSON that OFFLOAD_REPORT=PATH wrote")
    add("remarks", type=Path, nargs="*",
        help="*.opt.yaml files, or folders that hold them (default: .)")  # fmt: skip
    add("--source", type=Path, default=Path(), metavar="DIR",
        help="where the compiler ran (default: .)")  # fmt: skip
    add("--html", nargs="?", const="", metavar="PAGE",
        help="write one self-contained page, with a timeline\n"
        "(default: the report's name with .html; - for standard output)")  # fmt: skip
    add("--version", action="version", version=f"offload-report {version}")
    args = parser.parse_intermixed_args()
    # In `--html report.json`, that is the input.
    if args.html and (not args.report or args.html.endswith(".json")):
        args.remarks[:0] = [args.report] if args.report else []
        args.report, args.html = Path(args.html), ""
    if not args.report:
        parser.error("name the report")
    if args.html == "":
        args.html = f"{str(args.report).removesuffix('.json')}.html"
    return args


def write_page(path: str, contents: str) -> None:
    data = contents.encode(errors="replace")
    if path == "-":
        sys.stdout.buffer.write(data)
        return
    target = Path(path)
    if target.is_file() and target.stat().st_size and not page.is_page(target):
        sys.exit(f"offload-report: {path} is not a web page, so it is not overwritten")
    target.write_bytes(data)
    print(f"wrote {path}")


def main(description: str, version: str) -> None:
    args = parse(description, version)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        report = read_report(args.report)
        remarks = read_remarks(args.remarks or [Path()])
        if args.html:
            write_page(args.html, page.render(report, remarks, args.source, args.report.name))
            return
        lines = list(text.render(report, remarks, args.source))
    except OSError as error:
        sys.exit(f"offload-report: {error.filename}: {error.strerror}")
    except yaml.YAMLError as error:
        sys.exit(f"offload-report: damaged remarks: {error}")
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        sys.exit(f"offload-report: {args.report} is not a report of Offload's: {problem}")
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for line in lines:
        print(text.for_terminal(line, coloured))
