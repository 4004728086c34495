"""One OpenCL program under `vk-run --no-check`, and on each platform that the machine has."""

import os
import re
import subprocess
from array import array
from dataclasses import replace
from pathlib import Path

from measure import Command, expect_lines, report
from sections import NO_CACHES, Bench

ITEMS = "256"
LAUNCHES = 2048
BUFFER_BYTES = 64 << 20
# How many times faster than a platform each kind of row should be, by part of its name.
LAUNCH_TARGETS = {"rusticl": 2.0}
PRINTING_TARGETS = {"rusticl": 2.0, "NVIDIA": 3.0}
COLD_TARGETS = {"Portable": 2.0}
CACHED_TARGETS = {"Portable": 1.0}
COPY_TARGETS = {"NVIDIA": 0.9}


def other_platforms() -> list[dict[str, str]]:
    folder = Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"))
    return [{"OCL_ICD_VENDORS": str(file), "RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"}
            for file in sorted(folder.glob("*.icd")) if "clprintf2vk" not in file.read_text()]


def command(bench: Bench, words: list[str], kernel: str, repeats: int, variables: dict[str, str]
            ) -> Command:
    launches = 1 if "BENCH_COPY" in variables else repeats
    lines = range(1, launches + 1) if "aloud" in kernel else []
    check_text = expect_lines((f"launch {count}\n" for count in lines), ordered=True)

    def check(output: bytes) -> str:
        with (bench.folder / "result.bin").open("rb") as result:
            counts = set(array("I", result.read(4 * int(ITEMS))))
        return check_text(output) if counts == {launches} else "wrong result"

    return Command("OpenCL", [*words, kernel, ITEMS, "64", str(repeats), "counts.bin"], check,
                   variables)


def ours(bench: Bench, kernel: str, repeats: int, **variables: str) -> Command:
    if repeats > 1:  # Compiling is not timed, and the machine may have no Clang.
        kernel = kernel.replace(".cl", "-O2.spv")
    return command(bench, ["./vk-run", "--no-check", "--", "./bench-opencl-host"], kernel, repeats,
                   bench.stack | variables)


def compare(bench: Bench, label: str, targets: dict[str, float], kernel: str, repeats: int,
            **variables: str) -> None:
    commands = [ours(bench, kernel, repeats, **variables)]
    commands += [command(bench, ["./bench-opencl-host"], kernel, repeats, platform | variables)
                 for platform in other_platforms()]
    if kernel == "count.cl" and "BENCH_BATCH" in variables:
        commands.append(command(bench, ["./bench-bare-launch"], "count-glsl.spv", repeats,
                                bench.stack | variables))
    mine, *peers = bench.race(*commands)
    for peer, raced in zip(peers, commands[1:]):
        if "bare" in raced.words[0]:
            report(label, mine, replace(peer, name="bare Vulkan"), inner=True, within=1.25)
            continue
        target = next((times for part, times in targets.items() if part in peer.name), None)
        report(label, mine, peer, inner=repeats > 1, faster=target)


def level_memory(bench: Bench) -> None:
    run = ours(bench, "count_aloud.cl", 1 << 20, BENCH_BATCH="256")
    result = subprocess.run(run.words, cwd=bench.folder, env=os.environ | run.environment,
                            capture_output=True, check=True)
    early, late = (int(size) / 1e6 for size in re.findall(rb"resident (\d+)", result.stderr))
    verdict = run.check(result.stdout) or ("met" if late <= early + 1 else "MISSED")
    print(f"memory after a tenth and all of a million launches: {early:.1f} MB and {late:.1f} MB,"
          f" target level: {verdict}")


def programs(bench: Bench) -> None:
    file = bench.folder / "counts.bin"
    file.write_bytes(bytes(4 * int(ITEMS)))
    compare(bench, "program, first result, cold", COLD_TARGETS, "count.cl", 1, **NO_CACHES)
    compare(bench, "program, first result, cached", CACHED_TARGETS, "count.cl", 1)
    level_memory(bench)

    file.write_bytes(bytes(BUFFER_BYTES))
    compare(bench, "program, launch and wait", LAUNCH_TARGETS, "count.cl", LAUNCHES,
            BENCH_BATCH="1")
    compare(bench, "program, queued launch", LAUNCH_TARGETS, "count.cl", LAUNCHES,
            BENCH_BATCH="256")
    compare(bench, "program, queued launch that prints", PRINTING_TARGETS, "count_aloud.cl",
            LAUNCHES, BENCH_BATCH="256")
    for direction in ("write", "read"):
        compare(bench, f"program, {direction} of 64 MB", COPY_TARGETS, "count.cl", 9,
                BENCH_COPY=direction)
    file.unlink()
