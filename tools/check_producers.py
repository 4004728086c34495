#!/usr/bin/env python3
"""Runs the commands of docs/producers.md and compares their output with what the page shows."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def read_sessions() -> dict[str, str]:
    """The console block under each heading."""
    page = (ROOT / "docs/producers.md").read_text()
    return dict(re.findall(r"^## ([^\n]+).*?^```console\n(.*?)^```", page, re.M | re.S))


def run_session(session: str, programs: Path) -> bool:
    environment = os.environ | {"PATH": f"{programs.resolve()}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "shaders/examples/producers", folder, dirs_exist_ok=True)
        for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
            command, shown = step.split("\n", 1)
            result = subprocess.run(command, shell=True, cwd=folder, env=environment, text=True,
                                    capture_output=True)
            if result.returncode != 0 or result.stdout != shown:
                print(f"$ {command}\n{result.stdout}{result.stderr}"
                      f"It exited with {result.returncode}, and the page shows:\n{shown}")
                return False
    return True


def main() -> int:
    sessions = read_sessions()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="where vk-run is")
    parser.add_argument("producers", nargs="*", help="part of a heading; the default is all")
    options = parser.parse_args()
    failed = False
    for wanted in options.producers or sessions:
        headings = [heading for heading in sessions if wanted.lower() in heading.lower()]
        if not headings:
            parser.error(f"'{wanted}' is in none of the headings: {', '.join(sessions)}")
        for heading in headings:
            passed = run_session(sessions[heading], options.bin)
            print(f"{'ok' if passed else 'FAILED'}: {heading}", flush=True)
            failed |= not passed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
