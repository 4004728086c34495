"""Programs that grow along one axis, to show that translation keeps in step with their size."""

from dataclasses import dataclass
from typing import Callable

import workloads

FACTOR = 10


@dataclass
class Axis:
    source: Callable[[int], str]
    usual: int
    options: tuple[str, ...] = ()
    is_shader: bool = False

    def sizes(self) -> tuple[int, int]:
        return self.usual, self.usual * FACTOR


def repeat(text: str, count: int) -> str:
    """Copies of a line, in each of which @ is the copy's number."""
    return "".join(text.replace("@", str(k)) + "\n" for k in range(count))


def kernel(line: str, head: str = "", tail: str = "", *, outside: str = "", before: str = "",
           after: str = "") -> Callable[[int], str]:
    """One kernel that repeats `line` between `head` and `tail`. The other three repeat too."""
    return lambda count: (
        f"{repeat(outside, count)}kernel void grown(global uint* data, uint n) {{\n"
        f"uint i = get_global_id(0), x = data[i];\n{repeat(before, count)}{head}\n"
        f"{repeat(line, count)}{tail}\n{repeat(after, count)}"
        'data[i] = x;\nprintf("%u\\n", x);\n}\n')


def shader(line: str) -> Axis:
    return Axis(lambda count: (
        "#version 450\n#extension GL_EXT_debug_printf : require\n"
        "layout(binding = 0) buffer Data { uint data[]; };\n"
        f"void main() {{\nuint x = data[gl_GlobalInvocationID.x];\n{repeat(line, count)}"
        'debugPrintfEXT("%u\\n", x);\n}\n'), 1000, is_shader=True)


def table(count: int) -> str:
    values = ",".join(str(k * 2654435761 & workloads.MASK) + "u" for k in range(count))
    return (f"constant uint table[] = {{{values}}};\n"
            "kernel void grown(global uint* data) { data[0] = table[data[0]]; }\n")


STEP = "x = x * 31 + data[@];"
AXES = {
    "kernels": Axis(workloads.many_kernels_source, 150),
    "tiny-kernels": Axis(lambda count: repeat(
        r'kernel void k@(global uint* data) { printf("@ %u\n", data[@]); }', count), 500),
    "statements": Axis(kernel(STEP), 5000),
    "ifs": Axis(kernel(f"if (x % 7 == data[@]) {STEP}"), 1000),
    "ifs-checked": Axis(kernel(f"if (x % 7 == data[@]) {STEP}"), 500, ("--check",)),
    "else-ifs": Axis(kernel(f"if (x == data[@]) {STEP} else", tail="x = 0;"), 200),
    "returns": Axis(kernel(f"if (x == data[@]) return; {STEP}"), 1000),
    "cases": Axis(kernel(f"case @: {STEP} break;", "switch (x) {", "}"), 1000),
    "interpreter": Axis(kernel(f"case @: if (x == n) return; {STEP} break;",
                               "for (uint j = 0; j < n; ++j) switch (data[j]) {", "}"), 500),
    "fall-through": Axis(kernel(f"case @: {STEP}", "switch (x) {", "}"), 1000),
    "loops": Axis(kernel("for (uint j = 0; j < x % 9; ++j) x += data[j + @];"), 500),
    "breaks": Axis(kernel(f"if (x == data[@]) break; if (x < n) continue; {STEP}",
                          "for (uint j = 0; j < n; ++j) {", "}"), 500),
    "gotos": Axis(kernel(f"at@: {STEP} if (x == n) goto at0; if (x == data[@]) goto end;",
                         "if (n == 3) goto at7;", "end:"), 500),
    "crossing-gotos": Axis(kernel(f"to@: {STEP}", before="if (x == data[@]) goto to@;"), 500),
    "loop-entries": Axis(kernel(f"case @: {STEP}", "switch (n) { do {", "} while (x > 5); }"), 500),
    "live-variables": Axis(kernel("case @: v@ += x; break;", "switch (x) {", "}",
                                  before="uint v@ = data[@];", after="data[@] = v@;"), 500),
    "variables": Axis(kernel("uint v@ = n; if (x > @) v@ = data[@]; x += v@;"), 1000),
    "arrays": Axis(kernel("uint a@[4] = {x, n, i, @}; x += a@[x % 4];"), 500),
    "pointers-checked": Axis(kernel("uint a@[2] = {x, n}; if (x == data[@]) p = a@; x += p[x % 2];",
                                    "uint* p = &x;"), 200, ("--check",)),
    "pointer-steps": Axis(kernel("data += n; x += *data;"), 3000),
    "barriers": Axis(kernel("row[i % 64] = x; barrier(CLK_LOCAL_MEM_FENCE); x += row[@ % 64];",
                            "local uint row[64];"), 2000),
    "functions": Axis(kernel("x = f@(x, data);", outside=(
        f"uint f@(uint x, global uint* data) {{ if (x > @) {STEP} return x; }}")), 1000),
    "maths": Axis(kernel("x += as_uint(sin(as_float(x)) + pow(as_float(x), @.5f));"), 1000),
    "prints": Axis(kernel(r'printf("site @: %u %f %s\n", x, x * 0.5f, x > @ ? "a" : "b");'), 500),
    "constants": Axis(kernel("x += c@[x % 2];", outside="constant uint c@[] = {@, 1};"), 1000),
    "table": Axis(table, 6500),
    "shader-branches": shader(f"if (x % 7 == data[@]) {STEP} else for (; x > @; x /= 2) {{}}"),
    "shader-prints": shader(r'debugPrintfEXT("site @: %u %f\n", x, float(x));'),
}
