"""Fills a folder with all that the benchmark runs, so that it can be copied to another machine."""

import shutil
import subprocess
from pathlib import Path

import growth
import workloads

HERE = Path(__file__).resolve().parent
PROGRAMS = ["clprintf2vk", "vk-run", "bench-runtime", "bench-bare-launch", "clprintf2vk-worker",
            "bench-library", "bench-stock-layer", "bench-opencl", "bench-opencl-host",
            "stock_host"]

ENDS_SOURCE = """kernel void ends(global const float* values, uint count) {
  printf("%g %g\\n", values[0], values[count - 1]);
}
"""

READABLE_SOURCE = "".join([
    "kernel void readable(global const long* l, global const double* d) {\n",
    *(f'  printf("call {i}: %ld %f %g\\n", l[{i}], d[{i}], d[{i + 10}]);\n' for i in range(10)),
    "}\n"])


def compile_opencl(folder: Path, name: str, source: str, level: str = "2") -> None:
    """Writes NAME.cl and NAME-OLEVEL.spv, unless they are already up to date."""
    text, module = folder / f"{name}.cl", folder / f"{name}-O{level}.spv"
    if not text.exists() or text.read_text() != source:
        text.write_text(source)
    if module.exists() and module.stat().st_mtime > text.stat().st_mtime:
        return
    bitcode = subprocess.run(
        ["clang-15", "-target", "spir64", "-cl-std=CL1.2", f"-O{level}", "-w", "-emit-llvm", "-c",
         "-Xclang", "-no-opaque-pointers", text, "-o", "-"], check=True, stdout=subprocess.PIPE)
    subprocess.run(["llvm-spirv-15", "-o", module], input=bitcode.stdout, check=True)


def compile_glsl(shader: Path, module: Path) -> None:
    subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.2", shader, "-o",
                    module], check=True)


def compile_growth(folder: Path, name: str, axis: growth.Axis) -> None:
    for size in axis.sizes():
        if axis.is_shader:
            (folder / f"{name}-{size}.comp").write_text(axis.source(size))
            compile_glsl(folder / f"{name}-{size}.comp", folder / f"{name}-{size}-O0.spv")
        else:
            compile_opencl(folder, f"{name}-{size}", axis.source(size), "0")


def prepare(folder: Path, build: Path, corpus: list[Path]) -> None:
    subprocess.run(["cmake", "--build", build, "--target", "bench-programs"], check=True,
                   stdout=subprocess.DEVNULL)
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    programs = [build / "bin" / name for name in PROGRAMS if (build / "bin" / name).exists()]
    for file in [*programs, *HERE.glob("*.py"), *HERE.glob("kernels/*.cu")]:
        shutil.copy(file, folder)
    shutil.copy(build / "lib/libclprintf2vk-opencl.so", folder)
    for module in (module for root in corpus for module in root.rglob("*.spv")):
        shutil.copy(module, folder / "corpus" / f"{module.parent.name}-{module.name}")

    for shader in HERE.glob("kernels/*.comp"):
        compile_glsl(shader, folder / f"{shader.stem}-glsl.spv")
    for kernel in HERE.glob("kernels/*.cl"):
        for level in "02":
            compile_opencl(folder, kernel.stem, kernel.read_text(), level)
    for name, flood in workloads.FLOODS.items():
        compile_opencl(folder, name, flood.source())
    compile_opencl(folder, "large", workloads.large_printing_source())
    compile_opencl(folder, "ends", ENDS_SOURCE)
    compile_opencl(folder, "readable", READABLE_SOURCE)
    for name, axis in growth.AXES.items():
        compile_growth(folder, name, axis)
