#!/usr/bin/env python3
"""Times vk-run on CUDA files, from cold and unchanged, beside nvcc merely building them."""

import argparse
import tempfile
from pathlib import Path

from measure import Command, Timing, expect_lines, race, report
from sections import NO_CACHES

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ["hello", "vector_add", "matrix_product", "reduction"]
UNCHANGED = Timing("the goal", process=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="an optimized build")
    parser.add_argument("--only", nargs="+", default=PROGRAMS, help="names in tests/cuda/programs")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each command")
    arguments = parser.parse_args()
    for name in arguments.only:
        source = ROOT / "tests/cuda/programs" / f"{name}.cu"
        check = expect_lines(source.with_suffix(".expected").read_text().splitlines(keepends=True))
        run = [str(arguments.build.resolve() / "bin/vk-run"), str(source)]
        build = ["nvcc", "-w", "-include", "stdio.h", str(source)]
        with tempfile.TemporaryDirectory() as folder:
            cold, unchanged, nvcc = race(
                [Command("vk-run", run, check, NO_CACHES),
                 Command("vk-run", run, check, {"CLPRINTF2VK_CACHE": f"{folder}/cache"}),
                 Command("nvcc's build", build, expect_lines([]))],
                Path(folder), arguments.rounds)
        report(f"{name}.cu, from cold", cold, nvcc, within=1)
        report(f"{name}.cu, unchanged", unchanged, UNCHANGED, within=1)


if __name__ == "__main__":
    main()
