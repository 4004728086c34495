"""Kernels that are slow to compile. Each takes one buffer of words and runs 8 work-items."""


def kernel(body: str, before: str = "") -> str:
    return (f"{before}\nkernel void k(global uint* p) {{\n"
            f"  p += get_global_id(0) * 32;\n{body}\n}}\n")


def small() -> str:
    return kernel("for (int i = 1; i < 32; ++i) p[i] += p[i - 1] * 3;")


def fused(real: str) -> str:
    steps = "".join(f"z = fma(z, c, ({real})({i}));\n" for i in range(64))
    return kernel(f"{real}4 c = convert_{real}4(vload4(0, p) % 64) / 67, z = c;\n{steps}"
                  "vstore4(convert_uint4(z * 1000), 0, p);")


def maths() -> str:
    """The two libraries round differently, so only the leading digits are kept."""
    steps = "".join(f"sum += {name}(x + {i}.0f / 16);\n"
                    for i in range(32) for name in ("sin", "exp", "log", "atan"))
    return kernel(f"float x = 1 + p[0] % 2, sum = 0;\n{steps}p[0] = sum;")


def doubles() -> str:
    steps = "".join(f"x = x * y + {i}; y = y * 0.5 + 0.25;\n" for i in range(100))
    return kernel(f"double x = p[0] % 9, y = p[1] % 2;\n{steps}p[0] = x * 100;")


def switch_calls() -> str:
    cases = "".join(
        f"case {n}: " + "".join(f"w[{i}] = w[{(i + n) % 16}] << {n % 31 + 1} ^ w[{i * n % 16}];"
                                for i in range(16)) + " break;\n" for n in range(48))
    return kernel("uint w[16];\n" + "".join(f"w[{i}] = p[{i}];" for i in range(16))
                  + "".join(f"shuffle_words(w, w[{i}] % 53);\n" for i in range(16))
                  + "".join(f"p[{i}] = w[{i}];" for i in range(16)),
                  f"void shuffle_words(uint* w, uint n) {{ switch (n) {{\n{cases}}} }}")


def hash_calls() -> str:
    """A block function, called in branches of a loop as a password hash does."""
    rounds = "".join(f"h[{i % 4}] = rotate(h[{i % 4}] + (h[{(i + 1) % 4}] ^ h[{(i + 2) % 4}])"
                     f" + w[{i * 7 % 16}] + {i * 2654435761 % 2**32}u, {i % 29 + 1}u);\n"
                     for i in range(160))
    calls = "".join(f"if (i % {n + 2} != 0) compress(h, w); w[{n}] ^= h[{n % 4}];\n"
                    for n in range(16))
    return kernel("uint h[4] = {1, 2, 3, 4}, w[16];\n"
                  + "".join(f"w[{i}] = p[{i}];" for i in range(16))
                  + f"for (uint i = 0; i < p[16] % 8; ++i) {{\n{calls}}}\n"
                  + "".join(f"p[{i}] = h[{i}];" for i in range(4)),
                  f"void compress(uint* h, const uint* w) {{\n{rounds}}}")


def byte_shifts() -> str:
    """A switch of switches that shifts a buffer by any number of bytes, as a hash's update does."""
    cases = "".join(
        f"case {n}: " + "".join(
            f"w[{i}] = align({f'w[{i - n - 1}]' if i > n else 0}, {f'w[{i - n}]' if i >= n else 0},"
            " bytes);" for i in reversed(range(16))) + " break;\n" for n in range(16))
    calls = "".join(f"shift(w, w[15] % 64); for (int i = 0; i < 16; ++i) w[i] += p[i] * {n};\n"
                    for n in range(3, 11))
    return kernel("uint w[16];\nfor (int i = 0; i < 16; ++i) w[i] = p[i];\n"
                  f"{calls}for (int i = 0; i < 16; ++i) p[i] = w[i];",
                  "uint align(uint a, uint b, uint n) { switch (n % 4) {\n"
                  + "".join(f"case {n}: return a >> {32 - 8 * n} | b << {8 * n};\n"
                            for n in (1, 2, 3)) + "} return b; }\n"
                  f"void shift(uint* w, uint bytes) {{ switch (bytes / 4) {{\n{cases}}} }}")


def prints() -> str:
    return kernel("".join(f'if (p[0] == {1000 + i}) printf("{i}: %u %x\\n", p[1], p[{i % 32}]);\n'
                          for i in range(64)))


def private_arrays() -> str:
    steps = "".join(f"n = a[n % 64] += n * {2 * i + 3};\n" for i in range(48))
    return kernel("uint a[64], n = p[0];\nfor (int i = 0; i < 64; ++i) a[i] = p[i % 32];\n"
                  f"{steps}p[0] = n;")


LARGE_KERNELS = {
    "a small kernel": small(), "256 float fma": fused("float"), "256 double fma": fused("double"),
    "128 maths calls": maths(), "400 double operations": doubles(),
    "16 calls of a switch": switch_calls(), "16 calls of a hash": hash_calls(),
    "8 shifts of a buffer": byte_shifts(),
    "64 printf calls": prints(), "a private array": private_arrays(),
}
