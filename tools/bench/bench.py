#!/usr/bin/env python3
"""Times clprintf2vk and vk-run beside their peers, checks every run's output and prints ratios.

With no step named it prepares and then runs. To measure a machine that has no compilers, prepare
here, copy the folder, and there run: python3 FOLDER/bench.py run --folder FOLDER
"""

import argparse
import os
import subprocess
from pathlib import Path

from prepare import prepare
from programs import programs
from sections import SECTIONS as KERNEL_SECTIONS, STACK_FREE, Bench

SECTIONS = KERNEL_SECTIONS | {"programs": programs}


def default_device(folder: Path, stack: dict[str, str]) -> str:
    listing = subprocess.run([folder / "vk-run", "--list-devices"], env=os.environ | stack,
                             capture_output=True, text=True, check=True).stdout
    return next(line.strip() for line in listing.splitlines() if "default" in line)


def stack_environment(prefix: Path, on_gpu: bool) -> dict[str, str]:
    stack = {"VK_LAYER_PATH": str(prefix / "share/vulkan/explicit_layer.d"),
             "LD_LIBRARY_PATH": f"{prefix / 'lib'}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    if not on_gpu:
        stack["VK_DRIVER_FILES"] = str(next(prefix.glob("share/vulkan/icd.d/lvp_icd*.json")))
    return stack


def run(folder: Path, prefixes: list[Path], sections: list[str], rounds: int) -> None:
    on_gpu = "llvmpipe" not in default_device(folder, {})
    stacks: list[dict[str, str]] = [{}]
    for stack in stacks + [stack_environment(prefix.resolve(), on_gpu) for prefix in prefixes]:
        print(f"\n# {default_device(folder, stack)}; {os.cpu_count()} cores", flush=True)
        for name in sections:
            if not stack or name not in STACK_FREE:
                SECTIONS[name](Bench(folder, stack, on_gpu, rounds))
    (folder / "output.txt").unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", nargs="?", choices=["prepare", "run"])
    parser.add_argument("--build", type=Path, default=Path("build"), help="an optimized build")
    parser.add_argument("--folder", type=Path, default=Path("build/bench"),
                        help="where programs and modules are gathered")
    parser.add_argument("--corpus", type=Path, action="append", default=[],
                        help="a folder of modules to time translation on")
    parser.add_argument("--stack", type=Path, action="append", default=[], metavar="PREFIX",
                        help="also run on the layer and lavapipe installed under this prefix")
    parser.add_argument("--only", nargs="+", choices=list(SECTIONS), default=list(SECTIONS))
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each command")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if arguments.step != "run":
        prepare(folder, arguments.build, arguments.corpus)
    if arguments.step != "prepare":
        run(folder, arguments.stack, arguments.only, arguments.rounds)


if __name__ == "__main__":
    main()
