"""The benchmark's kernels and data, and their expected results worked out in Python."""

import math
import random
from array import array
from dataclasses import dataclass
from typing import Callable

MASK = 0xFFFFFFFF
SITES = 200
WORDS = ["alpha", "beta", "gamma", "delta"]


@dataclass
class Flood:
    """Work-item i runs `body` and so prints `text(i)`."""

    body: str
    text: Callable[[int], str]
    items: int = 1 << 20

    def source(self) -> str:
        return f"kernel void flood() {{\n  uint i = get_global_id(0);\n  {self.body}\n}}\n"

    def lines(self, items: int = 0) -> list[str]:
        return "".join(map(self.text, range(items or self.items))).splitlines(keepends=True)


PLAIN = Flood(r'printf("item %u value %d ratio %f\n", i, (int)i * 7 - 1000, i * 0.125f);',
              lambda i: "item %u value %d ratio %f\n" % (i, i * 7 - 1000, i * 0.125))

FLOODS = {
    "plain": PLAIN,
    "doubles": Flood(r'printf("%u %f %.12f\n", i, i * 0.1, i * 1e-3);',
                     lambda i: "%u %f %.12f\n" % (i, i * 0.1, i * 1e-3)),
    "g-and-e": Flood(r'printf("%u %g %e\n", i, i * 0.375f, i * 0.75f);',
                     lambda i: "%u %g %e\n" % (i, i * 0.375, i * 0.75)),
    "strings": Flood(r'printf("%u %s\n", i, i & 2 ? (i & 1 ? "delta" : "gamma") '
                     r': (i & 1 ? "beta" : "alpha"));', lambda i: f"{i} {WORDS[i % 4]}\n"),
    "vectors": Flood(r'printf("%v4hlu %.2v2hlf\n", (uint4)(i, i + 1, i + 2, i + 3), '
                     r'(float2)(i * 0.25f, i * 0.5f));',
                     lambda i: f"{i},{i + 1},{i + 2},{i + 3} {i * 0.25:.2f},{i * 0.5:.2f}\n"),
    "short-lines": Flood(r'printf("%u\n", i & 7);', lambda i: f"{i & 7}\n"),
    "long-lines": Flood('printf("' + "a long line of text %u, " * 12 + r'\n"'
                        + "".join(f", i + {k}" for k in range(12)) + ");",
                        lambda i: "".join(f"a long line of text {i + k}, " for k in range(12))
                        + "\n", 1 << 18),
    "200-sites": Flood("\n  ".join(rf'printf("site {k}: %u\n", i + {k});' for k in range(SITES)),
                       lambda i: "".join(f"site {k}: {i + k}\n" for k in range(SITES)), 1 << 12),
}


def stir_statements(count: int, seed: int) -> str:
    rng = random.Random(seed)
    return "\n".join(f"  x = x * {rng.getrandbits(32) | 1}u + (x >> {rng.randrange(1, 31)});"
                     for _ in range(count))


def large_printing_source() -> str:
    """About 75 KB of SPIR-V that prints the plain flood's lines."""
    return (f"kernel void large(global uint* out) {{\n  uint i = get_global_id(0), x = i;\n"
            f"{stir_statements(1000, 1)}\n  out[i] = x;\n  {PLAIN.body}\n}}\n")


def many_kernels_source(count: int) -> str:
    """Ordinary kernels with loops, branches and private arrays: 150 make 1 MB of SPIR-V at -O0."""
    return "".join(
        f"kernel void k{k}(global uint* data, uint n) {{\n  uint x = data[get_global_id(0)];\n"
        f"  uint t[8];\n"
        f"  for (uint j = 0; j < n; ++j) {{\n{stir_statements(20, k)}\n    t[j % 8] = x;\n"
        f"    if (x % 5 == 0) continue;\n{stir_statements(20, -k)}\n    if (x < j) break;\n  }}\n"
        f'  data[get_global_id(0)] = t[x % 8];\n  printf("{k} %u\\n", x);\n}}\n'
        for k in range(count))


@dataclass
class Problem:
    """A launch of a kernel that prints little. The last buffer receives its result."""

    items: int
    buffers: list[bytes]
    is_right: Callable[[bytes], bool]


def samples(count: int) -> list[int]:
    return [0, count - 1] + random.Random(count).sample(range(count), 6)


def random_words(count: int) -> "array[int]":
    return array("I", random.Random(count).randbytes(min(count, 1000003) * 4)
                 * (count // 1000003 + 1))[:count]


def small_floats(count: int, seed: int) -> "array[float]":
    """Whole numbers, so that sums are exact in any order."""
    pattern = array("f", random.Random(seed).choices(range(-4, 5), k=10007))
    return (pattern * (count // len(pattern) + 1))[:count]


def matmul(on_gpu: bool) -> Problem:
    n = 4096 if on_gpu else 512
    a, b = small_floats(n * n, 1), small_floats(n * n, 2)

    def is_right(result: bytes) -> bool:
        c = array("f", result)
        return all(c[i] == sum(a[i // n * n + k] * b[k * n + i % n] for k in range(n))
                   for i in samples(n * n))

    return Problem(n * n, [array("I", [n]).tobytes(), a.tobytes(), b.tobytes(), bytes(n * n * 4)],
                   is_right)


def reduction(on_gpu: bool) -> Problem:
    groups = 65000 if on_gpu else 4096
    values = random_words(groups * 4096)
    return Problem(groups * 256, [values.tobytes(), bytes(groups * 4)], lambda result: all(
        array("I", result)[g] == sum(values[g * 4096:(g + 1) * 4096]) & MASK
        for g in samples(groups)))


def nbody(on_gpu: bool) -> Problem:
    n = 131072 if on_gpu else 4096
    rng = random.Random(3)
    bodies = array("f", (rng.uniform(0, 10) for _ in range(n * 4)))

    def pull_along_x(i: int) -> float:
        offsets = ([bodies[j * 4 + axis] - bodies[i * 4 + axis] for axis in range(3)]
                   for j in range(n))
        return sum(d[0] * bodies[j * 4 + 3] / math.pow(sum(x * x for x in d) + 0.5, 1.5)
                   for j, d in enumerate(offsets))

    wanted = {i: pull_along_x(i) for i in samples(n)}
    return Problem(n, [bodies.tobytes(), bytes(n * 16)], lambda result: all(
        abs(array("f", result)[i * 4] - pull) < n * 1e-4 for i, pull in wanted.items()))


def hashing(on_gpu: bool) -> Problem:
    n = 65000 * 256 if on_gpu else 1 << 19
    keys = random_words(n)

    def stirred(x: int) -> int:
        for lap in range(512):
            x = ((x ^ x >> 15) * 0x2545F491 + lap) & MASK
            x = (x << 13 | x >> 19) & MASK
        return x

    def is_right(result: bytes) -> bool:
        hashes = array("I", result)
        return all(hashes[i] == stirred(keys[i]) for i in samples(n))

    return Problem(n, [keys.tobytes(), bytes(n * 4)], is_right)


def sort(on_gpu: bool) -> Problem:
    groups = 65000 if on_gpu else 1024
    keys = random_words(groups * 512)

    def is_right(result: bytes) -> bool:
        runs = array("I", result)
        return all(list(runs[g * 512:(g + 1) * 512]) == sorted(keys[g * 512:(g + 1) * 512])
                   for g in samples(groups))

    return Problem(groups * 256, [keys.tobytes(), bytes(groups * 2048)], is_right)


PROBLEMS = {"matmul": matmul, "reduction": reduction, "nbody": nbody, "hash": hashing, "sort": sort}
