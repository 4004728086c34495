"""Times the checks on a tiled matrix product, beside Oclgrind and NVIDIA's compute-sanitizer."""

import shutil
import subprocess
from pathlib import Path

from measure import Command, expect_lines, race, report

DONE = expect_lines(["done\n"])


def ours(module: str, side: int, stack: dict[str, str], *options: str) -> Command:
    matrix = f"--arg=f32[{side * side}]"
    return Command("vk-run", ["./vk-run", module, f"--global={side * side}", "--local=256",
                              f"--arg=u32[]={side}", matrix, matrix, matrix, "--stats", *options],
                   DONE, stack)


def beside_oclgrind(folder: Path, stack: dict[str, str]) -> None:
    side = 256
    matrix = f"<size={4 * side * side} float fill=0>\n"
    (folder / "matmul.sim").write_text(
        f"matmul.cl\nmatmul\n{side * side} 1 1\n256 1 1\n<size=4 uint fill={side}>\n{3 * matrix}")
    oclgrind = Command(
        "Oclgrind", ["oclgrind-kernel", "--data-races", "--uninitialized", "matmul.sim"], DONE)
    checked = ours("matmul.cl", side, stack, "--check")
    timings = race([checked, oclgrind], folder, 1)
    report("256 x 256 product, all checks", timings[0], timings[1], faster=50)


def beside_sanitizer(folder: Path, stack: dict[str, str], rounds: int) -> None:
    side = 1024
    if shutil.which("nvcc"):
        subprocess.run(["nvcc", "-O2", "-arch=native", "matmul.cu", "-o", "matmul-cuda"],
                       cwd=folder, check=True)

    def sanitizer(tool: str) -> Command:
        return Command(tool, ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1",
                              "--log-file=/dev/stderr", "./matmul-cuda", str(side)], DONE)

    every, racecheck = race([ours("matmul-O0.spv", side, stack, "--check"), sanitizer("racecheck")],
                            folder, 1)
    report("1024 x 1024 product, all checks", every, racecheck, inner=True, faster=100)
    default, memcheck = race([ours("matmul-O2.spv", side, stack), sanitizer("memcheck")],
                             folder, rounds)
    report("1024 x 1024 product, default checks", default, memcheck, inner=True, faster=10)
