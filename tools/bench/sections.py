"""The benchmark's sections. Each races some commands and prints their ratios."""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from array import array
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable

from checking import beside_oclgrind, beside_sanitizer
from growth import AXES
from large_kernels import LARGE_KERNELS
from measure import Check, Command, Timing, expect_lines, race, report
from workloads import FLOODS, PLAIN, PROBLEMS

MILLION = 1 << 20
# OpenCL runtimes lose lines unless they are drained this often.
OPENCL_BATCH = 16384
NO_CACHES = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0",
             "POCL_KERNEL_CACHE": "0", "CUDA_CACHE_DISABLE": "1", "CLPRINTF2VK_CACHE": "off"}
# A process inherits its parent's peak memory, so a small one does the measuring.
PEAK_MEMORY = ("import resource, subprocess, sys;"
               "subprocess.run(sys.argv[1:], stdout=open('output.txt', 'wb'), check=True);"
               "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)")


@dataclass
class Bench:
    """A prepared folder and one Vulkan stack."""

    folder: Path
    stack: dict[str, str]
    on_gpu: bool
    rounds: int

    def race(self, *commands: Command, rounds: int = 0) -> list[Timing]:
        return race(list(commands), self.folder, rounds or self.rounds)

    def ours(self, module: str, items: int, check: Check, *options: str) -> Command:
        local = ["--local", "64"] if items % 64 == 0 else []
        return Command("vk-run", ["./vk-run", module, "--global", str(items), *local, "--stats",
                                  *options], check, self.stack)

    def stock(self, items: int, check: Check) -> Command:
        """GLSL on the stock layer, with just enough buffer for every line to arrive."""
        settings = self.folder / f"settings-{items}.txt"
        settings.write_text(f"khronos_validation.printf_buffer_size = {items * 56 + 1024}\n"
                            "khronos_validation.printf_to_stdout = false\n")
        return Command(
            "stock layer", ["./bench-stock-layer", "flood-glsl.spv", str(items), "64", "1"], check,
            self.stack | {"VK_LAYER_SETTINGS_PATH": str(settings), "NODEVICE_SELECT": "1"})

    def opencl(self, name: str, items: int, check: Check, lines_per_item: int = 1) -> Command:
        batch = max(OPENCL_BATCH // lines_per_item // 64, 1) * 64
        return Command("OpenCL", ["./bench-opencl", f"{name}.cl", str(items), "64", "1"], check,
                       {"BENCH_BATCH": str(batch)})

    def peak_megabytes(self, words: list[str]) -> float:
        result = subprocess.run([sys.executable, "-S", "-c", PEAK_MEMORY, *words], cwd=self.folder,
                                env=os.environ | self.stack, capture_output=True, check=True)
        return int(result.stdout) / 1e6

    def instructions(self, words: list[str]) -> int:
        if not shutil.which("valgrind"):
            return 0
        result = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no",
                                 "--cachegrind-out-file=/dev/null", *words], cwd=self.folder,
                                capture_output=True, text=True, check=True)
        return int(re.findall(r"I +refs: +([\d,]+)", result.stderr)[0].replace(",", ""))


def flood(bench: Bench) -> None:
    check = expect_lines(PLAIN.lines())
    commands = [bench.ours("plain-O2.spv", MILLION, check), bench.stock(MILLION, check),
                bench.opencl("plain", MILLION, check)]
    if not bench.on_gpu:
        ours, stock, opencl = bench.race(*commands)
        label = "million lines, whole process"
        report(label, ours, stock, faster=30 if "1.3." in stock.name else 10)
        report(label, ours, opencl, faster=3)
        return
    if shutil.which("nvcc"):
        subprocess.run(["nvcc", "-O2", "-arch=native", "flood.cu", "-o", "flood-cuda"],
                       cwd=bench.folder, check=True)
    cuda_flood = Command("CUDA", ["./flood-cuda", str(MILLION)], check)
    ours, stock, opencl, cuda = bench.race(*commands, cuda_flood)
    label = "million lines, dispatch to last byte"
    report(label, ours, cuda, inner=True, faster=5)
    report(label, ours, opencl, inner=True, faster=5)
    report(label, ours, stock, inner=True, faster=10)


def layer(bench: Bench) -> None:
    items = MILLION // 2
    check = expect_lines(PLAIN.lines(items))
    ours, stock = bench.race(bench.ours("plain-O2.spv", items, check, "--transport=layer"),
                             bench.stock(items, check))
    report("half a million by layer, whole process", ours, stock, faster=2)


def readable(bench: Bench) -> None:
    """The default output of clprintf2vk in a user's own program, which is mostly compiling."""
    longs = array("q", (-5_000_000_000_000 * i for i in range(10)))
    doubles = array("d", (0.1 * (-3.7) ** i for i in range(20)))
    (bench.folder / "longs.bin").write_bytes(longs.tobytes())
    (bench.folder / "doubles.bin").write_bytes(doubles.tobytes())
    settings = bench.folder / "settings-readable.txt"
    settings.write_text("khronos_validation.printf_buffer_size = 65536\n")
    subprocess.run(["./clprintf2vk", "-q", "readable-O2.spv", "-o", "readable.spv", "--reflect",
                    "readable.json"], cwd=bench.folder, check=True)
    check = expect_lines(f"call {i}: {longs[i]} {doubles[i]:f} {doubles[i + 10]:g}\n"
                         for i in range(10))
    cold = replace(bench, stack=bench.stack | NO_CACHES)
    stock, ours = cold.race(
        Command("stock layer", ["./stock_host", "readable.spv", "readable.json", "readable", "1",
                                "1", "1", "longs.bin", "doubles.bin"], check,
                cold.stack | {"VK_LAYER_SETTINGS_PATH": str(settings)}),
        cold.ours("readable-O2.spv", 1, check, "--arg=@longs.bin", "--arg=@doubles.bin"))
    report("ten calls in a stock layer, cold cache", stock, ours, within=3)


def startup(bench: Bench) -> None:
    few, more = expect_lines(PLAIN.lines(64)), expect_lines(PLAIN.lines(1024))
    ours, stock, source, opencl, large, tiny = bench.race(
        bench.ours("plain-O2.spv", 64, few), bench.stock(64, few), bench.ours("plain.cl", 64, few),
        bench.opencl("plain", 64, few), bench.ours("large-O2.spv", 1024, more, "--arg=u32[1024]"),
        bench.stock(1024, more), rounds=bench.rounds * 4)
    report("64 lines from .spv, whole process", ours, stock, within=1.25)
    report("64 lines from .cl, both builds cached", source, opencl, within=1)
    report("1024 lines, 75 KB module, less compiling",
           replace(large, process=large.process - large.compiling), tiny, within=1)


def compiling(bench: Bench) -> None:
    """From source to results with no cache. Both must leave the same buffer."""
    cold = replace(bench, stack=bench.stack | NO_CACHES)
    (bench.folder / "words.bin").write_bytes(array("I", range(7, 7 + 8 * 32 * 3, 3)).tobytes())
    ratios = []
    for name, source in LARGE_KERNELS.items():
        (bench.folder / "generated.cl").write_text(source)
        results: set[bytes] = set()

        def check(_: bytes) -> str:
            results.add((bench.folder / "result.bin").read_bytes())
            return "" if len(results) == 1 else "the results differ"

        ours, opencl = bench.race(
            cold.ours("generated.cl", 8, check, "--arg=@words.bin", "--save=0=result.bin"),
            Command("OpenCL", ["./bench-opencl", "generated.cl", "8", "8", "1", "words.bin"], check,
                    NO_CACHES))
        report(f"{name}, cold caches", ours, opencl, within=1.5)
        if not ours.void and not opencl.void:
            ratios.append(ours.process / opencl.process)
    if ratios:
        median = statistics.median(ratios)
        print(f"median of those: {median:.2f}x the time,"
              f" target 0.5: {'met' if median <= 0.5 else 'MISSED'}")


def tool(bench: Bench, name: str, *words: str) -> Command:
    """A command that must write result.bin."""
    return Command(name, [*words, "-o", "result.bin"],
                   lambda _: "" if (bench.folder / "result.bin").exists() else "no module")


def translation(bench: Bench) -> None:
    def ours(module: str) -> Command:
        return tool(bench, "clprintf2vk", "./clprintf2vk", module)

    modules = [*bench.folder.glob("corpus/*.spv"),
               *(bench.folder / f"{name}-O{level}.spv" for name in PROBLEMS for level in "02")]
    pairs = []
    for module in modules:
        reverse = tool(bench, "llvm-spirv -r", "llvm-spirv-15", "-r", str(module))
        mine, theirs = bench.race(ours(str(module)), reverse)
        if not theirs.void:
            pairs.append((mine.process / theirs.process, module.stem, mine, theirs))
    pairs.sort(key=lambda pair: pair[0])
    print(f"llvm-spirv reads {len(pairs)} of {len(modules)} modules")
    for _, name, mine, theirs in (pair for pair in pairs if pair[2].void):
        report(f"translate {name}", mine, theirs)
    for rank, index in (("median", len(pairs) // 2), ("worst", -1)) if pairs else ():
        _, name, mine, theirs = pairs[index]
        report(f"translate, {rank}: {name}"[:41], mine, theirs, within=0.5)

    small, large = (f"kernels-{size}-O0.spv" for size in AXES["kernels"].sizes())
    sizes = [(bench.folder / name).stat().st_size / 1e6 for name in (small, large)]
    one, ten, validator = bench.race(ours(small), ours(large),
                                     Command("spirv-val", ["spirv-val", small], expect_lines([])))
    report(f"translate {sizes[0]:.1f} MB", one, validator, within=20)
    report(f"translate {sizes[1]:.1f} MB", ten, replace(one, name="a tenth of it"), within=12)
    if not one.void:
        peak = bench.peak_megabytes(ours(small).words)
        print(f"peak memory for {sizes[0]:.1f} MB: {peak:.0f} MB, target 200")


def growth(bench: Bench) -> None:
    """Caches and other load blur the time, so the instructions executed are counted as well."""
    print(f"{'at ten times the size':<24}{'module':>10}{'time':>19}{'memory':>17}"
          f"{'instructions':>14}")
    for name, axis in AXES.items():
        modules = [f"{name}-{size}-O0.spv" for size in axis.sizes()]
        commands = [tool(bench, name, "./clprintf2vk", module, "-q", *axis.options)
                    for module in modules]
        usual, large = bench.race(*commands)
        if usual.void or large.void:
            report(name, large, usual)
            continue
        peaks = [bench.peak_megabytes(command.words) for command in commands]
        counts = [bench.instructions(command.words) for command in commands]
        work = f"{counts[1] / counts[0]:.1f}x" if all(counts) else "no valgrind"
        print(f"{name:<24}{(bench.folder / modules[1]).stat().st_size / 1e6:7.1f} MB"
              f"{large.process * 1e3:9.0f} ms{large.process / usual.process:6.1f}x"
              f"{peaks[1]:7.0f} MB{peaks[1] / peaks[0]:6.1f}x"
              f"{work:>14}", flush=True)


def kernels(bench: Bench) -> None:
    for name, make in PROBLEMS.items():
        problem = make(bench.on_gpu)
        files = [bench.folder / f"buffer{i}.bin" for i in range(len(problem.buffers))]
        for file, content in zip(files, problem.buffers):
            file.write_bytes(content)
        repeats = 5 if bench.on_gpu else 3
        launch = [str(problem.items), "256", str(repeats), *map(str, files)]

        def check(output: bytes) -> str:
            right = problem.is_right((bench.folder / "result.bin").read_bytes())
            return "" if right and output == b"done\n" * repeats else "wrong result"

        glsl, plain, optimized, uploading, opencl, hosted = bench.race(
            *(Command("GLSL" if kind == "glsl" else kind,
                      ["./bench-library", f"{name}-{kind}.spv", *launch], check, bench.stack)
              for kind in ("glsl", "O0", "O2")),
            # The library uploads new buffers for each launch, which slows the launch on any driver.
            Command("OpenCL", ["./bench-opencl", f"{name}.cl", *launch], check,
                    {"BENCH_NEW_BUFFERS": "1"}),
            # These two keep their buffers on the device.
            Command("OpenCL", ["./bench-opencl", f"{name}.cl", *launch], check),
            Command("vk-run", ["./vk-run", "--no-check", "--", "./bench-opencl", f"{name}-O2.spv",
                               *launch], check, bench.stack))
        report(f"{name} -O0, kernel time", plain, glsl, inner=True, within=1.2)
        report(f"{name} -O2, kernel time", optimized, glsl, inner=True, within=1.2)
        target = 1.1 if bench.on_gpu else None
        report(f"{name} -O2, library, new buffers", optimized, uploading, inner=True, within=target)
        report(f"{name} -O2, library, the peer's kept", optimized, opencl, inner=True)
        report(f"{name} -O2, the same program", hosted, opencl, inner=True, within=target)
        for file in files:
            file.unlink()


def launches(bench: Bench) -> None:
    """Each launch of 64 work-items adds 1 to the start of a buffer that stays on the device."""
    repeats = 4096
    file = bench.folder / "counts.bin"

    def check(_: bytes) -> str:
        with (bench.folder / "result.bin").open("rb") as result:
            return "" if set(array("I", result.read(256))) == {repeats} else "wrong result"

    def command(name: str, program: str, module: str, **variables: str) -> Command:
        return Command(name, [program, module, "64", "64", str(repeats), str(file)], check,
                       bench.stack | variables)

    for size, size_name in ((256, "256 B"), (64 << 20, "64 MB")):
        file.write_bytes(bytes(size))
        for batch, label in (("1", "launch and wait"), ("256", "queued launch")):
            bare, plain, checked = bench.race(
                command("bare Vulkan", "./bench-bare-launch", "count-glsl.spv", BENCH_BATCH=batch),
                command("runtime", "./bench-runtime", "count-O2.spv", BENCH_BATCH=batch),
                command("runtime", "./bench-runtime", "count-O2.spv", BENCH_BATCH=batch,
                        BENCH_CHECK="1"),
                rounds=bench.rounds * 3)
            report(f"{label}, {size_name}", plain, bare, inner=True, within=1.25)
            report(f"{label}, {size_name}, checked", checked, bare, inner=True, within=1.25)
    file.write_bytes(bytes(256))
    [run] = bench.race(command("Device::Run", "./bench-runtime", "count-O2.spv", BENCH_RUN="1"),
                       rounds=1)
    print(f"Device::Run: {run.void}" if run.void else
          f"Device::Run: {run.inner * 1e3:.3f} ms a run, and {run.compiling * 1e3:.4f} ms of each "
          "after the first goes on finding its pipeline")
    file.unlink()


def memory(bench: Bench) -> None:
    for items in (MILLION, 16 * MILLION):
        peak = bench.peak_megabytes(bench.ours("plain-O2.spv", items, expect_lines([])).words)
        with (bench.folder / "output.txt").open("rb") as output:
            lines = sum(block.count(b"\n") for block in iter(lambda: output.read(1 << 24), b""))
        allowed = items * 16 / 1e6 + 150
        print(f"peak memory of the larger process, {lines} of {items} lines: {peak:.0f} MB,"
              f" target {allowed:.0f}: {'met' if lines == items and peak <= allowed else 'MISSED'}")


def formats(bench: Bench) -> None:
    for name, variant in FLOODS.items():
        if variant is PLAIN:
            continue
        lines = variant.lines()
        check = expect_lines(lines)
        ours, opencl = bench.race(
            bench.ours(f"{name}-O2.spv", variant.items, check),
            bench.opencl(name, variant.items, check, len(lines) // variant.items))
        label = f"{name}, {len(lines)} lines"
        if opencl.void and not ours.void:
            seconds = ours.inner if bench.on_gpu else ours.process
            print(f"{label:<42}{seconds * 1e3:10.2f} ms  {opencl.name}: {opencl.void}")
        else:
            report(label, ours, opencl, inner=bench.on_gpu, faster=2)


def options(bench: Bench) -> None:
    lines = PLAIN.lines()
    check = expect_lines(lines)

    def check_json(output: bytes) -> str:
        return check("".join(json.loads(line)["text"] for line in output.splitlines()).encode())

    variants = {"--sort": expect_lines(lines, ordered=True), "--json": check_json,
                "--only=777": expect_lines([lines[777]]), "--no-check": check}
    library = Command("library", ["./bench-library", "plain-O2.spv", str(MILLION), "64", "1"],
                      check, bench.stack)
    plain, *others = bench.race(
        bench.ours("plain-O2.spv", MILLION, check),
        *(bench.ours("plain-O2.spv", MILLION, wanted, flag) for flag, wanted in variants.items()),
        library)
    for name, timing in zip([*variants, "library callback"], others):
        report(f"million lines, {name}", timing, replace(plain, name="no options"), bench.on_gpu)


def data(bench: Bench) -> None:
    count = 8 * MILLION
    values = array("f", range(count))
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({count},), }}".ljust(117) + "\n"
    files = {"values.npy": b"\x93NUMPY\x01\x00\x76\x00" + header.encode() + values.tobytes(),
             "values.csv": "\n".join(map(str, values)).encode()}
    for name, content in files.items():
        (bench.folder / name).write_bytes(content)

    def run(buffer: str, last: int) -> Command:
        return bench.ours("ends-O2.spv", 1, expect_lines([f"0 {last:g}\n"]), f"--arg={buffer}",
                          f"--arg={last + 1}")

    tiny, *others = bench.race(run("f32[1]", 0), run("@values.npy", count - 1),
                               run("f32[]=@values.csv", count - 1))
    for (name, content), timing in zip(files.items(), others):
        report(f"{len(content) / 1e6:.0f} MB {name}", timing, replace(tiny, name="one value"))
        (bench.folder / name).unlink()


def checks(bench: Bench) -> None:
    if bench.on_gpu:
        beside_sanitizer(bench.folder, bench.stack, bench.rounds)
    else:
        beside_oclgrind(bench.folder, bench.stack)


SECTIONS: dict[str, Callable[[Bench], None]] = {
    section.__name__: section
    for section in (flood, layer, readable, startup, compiling, translation, growth, kernels,
                    memory, formats, options, data, launches, checks)
}
# These give the same figures on any Vulkan stack.
STACK_FREE = {"translation", "growth", "data"}
