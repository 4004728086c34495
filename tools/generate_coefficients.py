#!/usr/bin/env python3
"""Writes the device library's constants and polynomials to standard output.

    tools/generate_coefficients.py > shaders/library/coefficients.glsl

Each polynomial is a Chebyshev series, cut off at the first term that meets its tolerance. That is
within a fraction of a bit of the minimax polynomial.
"""

import decimal
import itertools
import math
import struct
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

# erfc(28) cancels 340 digits, and the table of 2 / pi holds 370.
decimal.getcontext().prec = 450
NEGLIGIBLE = Decimal("1e-440")
NODES = 40


def series(first: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """The sum of a series whose term n is term n - 1 times ratio(n)."""
    total = term = first
    n = 0
    while abs(term) > NEGLIGIBLE:
        n += 1
        term *= ratio(n)
        total += term
    return total


def sin(x: Decimal) -> Decimal:
    return series(x, lambda n: -x * x / (2 * n * (2 * n + 1)))


def cos(x: Decimal) -> Decimal:
    return series(Decimal(1), lambda n: -x * x / (2 * n * (2 * n - 1)))


def asin(x: Decimal) -> Decimal:
    return series(x, lambda n: x * x * (2 * n - 1) ** 2 / (2 * n * (2 * n + 1)))


def atan(x: Decimal) -> Decimal:
    return asin(x / (1 + x * x).sqrt())


def sinh(x: Decimal) -> Decimal:
    return (x.exp() - (-x).exp()) / 2


def tanh(x: Decimal) -> Decimal:
    return 1 - 2 / ((2 * x).exp() + 1)


def atanh(x: Decimal) -> Decimal:
    return ((1 + x) / (1 - x)).ln() / 2


PI = 6 * asin(Decimal("0.5"))
LN2 = Decimal(2).ln()
LN10 = Decimal(10).ln()


def erf(x: Decimal) -> Decimal:
    return 2 / PI.sqrt() * (-x * x).exp() * series(x, lambda n: 2 * x * x / (2 * n + 1))


def bernoulli_numbers(count: int) -> list[Fraction]:
    numbers = [Fraction(1)]
    for m in range(1, count):
        total = sum((math.comb(m + 1, k) * b for k, b in enumerate(numbers)), Fraction(0))
        numbers.append(-total / (m + 1))
    return numbers


BERNOULLI = bernoulli_numbers(32)


def stirling(y: Decimal) -> Decimal:
    return (y - Decimal("0.5")) * y.ln() - y + (2 * PI).ln() / 2


def log_gamma(x: Decimal) -> Decimal:
    """Good to 50 digits: the asymptotic series at x + 100, and the recurrence back to x."""
    y = x + 100
    tail = sum(b.numerator / (b.denominator * k * (k - 1) * y ** (k - 1))
               for k, b in enumerate(BERNOULLI) if k >= 2)
    rising = Decimal(math.prod(x + k for k in range(100)))
    return stirling(y) + tail - rising.ln()


@dataclass(frozen=True)
class Format:
    width: int
    precision: int
    exponent_bits: int
    quadrant_bits: int  # Of the largest multiple of pi / 2 that is reduced without the table.
    erfc_centre: int
    erfc_limit: int  # erfc underflows before this.

    @property
    def type(self) -> str:
        return "float" if self.width == 32 else "double"

    def round(self, value: Decimal) -> Decimal:
        code = "f" if self.width == 32 else "d"
        return Decimal(struct.unpack(code, struct.pack(code, float(value)))[0])

    def literal(self, value: Decimal) -> str:
        # glslang folds constants in double, so floats too are written with every digit.
        return repr(float(self.round(value))) + ("" if self.width == 32 else "LF")

    def word(self, value: int) -> str:
        return f"{value:#010x}u" if self.width == 32 else f"{value:#018x}UL"


FLOAT = Format(32, 24, 8, quadrant_bits=10, erfc_centre=2, erfc_limit=11)
DOUBLE = Format(64, 53, 11, quadrant_bits=20, erfc_centre=4, erfc_limit=28)


def to_multiple(value: Decimal, exponent: int) -> Decimal:
    """The multiple of 2^exponent that is nearest to the value."""
    unit = Decimal(2) ** exponent
    return (value / unit).to_integral_value() * unit


def constants(f: Format) -> Iterator[tuple[str, str]]:
    for name, value in {
        "kLn2": LN2,
        "kLog2E": 1 / LN2,
        "kSqrtHalf": Decimal("0.5").sqrt(),
        "kTwoOverPi": 2 / PI,
        "kDegreesPerRadian": 180 / PI,
        "kRadiansPerDegree": PI / 180,
        "kModerateAngle": Decimal(3 << (f.quadrant_bits - 1)),
        "kErfcCentre": Decimal(f.erfc_centre),
        "kErfcLimit": Decimal(f.erfc_limit),
    }.items():
        yield name, f.literal(value)

    for name, value in {
        "kPiPair": PI,
        "kInversePiPair": 1 / PI,
        "kLn10Pair": LN10,
        "kLog2EPair": 1 / LN2,
        "kLog10EPair": 1 / LN10,
        "kTwoThirdsPair": Decimal(2) / 3,
        "kStirlingConstantPair": ((2 * PI).ln() - 1) / 2,
    }.items():
        vector = "vec2" if f.width == 32 else "dvec2"
        yield name, f"{vector}({f.literal(value)}, {f.literal(value - f.round(value))})"

    # A head ends in enough zeros that its multiples are exact.
    for name, value, spare in ("kLn2", LN2, f.exponent_bits), ("kQuarterPi", PI / 4, 2):
        head = to_multiple(value, spare - f.precision)
        yield name + "Head", f.literal(head)
        yield name + "Tail", f.literal(value - head)

    rest = PI / 2
    short = f.precision - f.quadrant_bits
    for index, last_bit in enumerate((1 - short, -f.precision, -f.precision - short - 1), 1):
        part = to_multiple(rest, last_bit)
        yield f"kHalfPiPart{index}", f.literal(part)
        rest -= part
    yield "kHalfPiPart4", f.literal(rest)
    yield "kQuarterPiBits", f.word(round(PI / 4 * 2**f.width))


@dataclass(frozen=True)
class Polynomial:
    name: str
    meaning: str
    function: Callable[[Decimal], Decimal]
    low: float
    high: float
    tolerance: float  # Absolute, in units of 2^-precision.


def odd_tail(function: Callable[[Decimal], Decimal]) -> Callable[[Decimal], Decimal]:
    return lambda z: (function(z.sqrt()) / z.sqrt() - 1) / z


def polynomials(f: Format) -> Iterator[Polynomial]:
    def scaled_erfc(t: Decimal) -> Decimal:
        a = f.erfc_centre * (1 + t) / (1 - t)
        return (1 + 2 * a) * (a * a).exp() * (1 - erf(a))

    def erfc_variable(a: float) -> float:
        return (a - f.erfc_centre) / (a + f.erfc_centre)

    def stirling_tail(z: Decimal) -> Decimal:
        y = 1 / z.sqrt()
        return (log_gamma(y) - stirling(y)) * y

    yield Polynomial("ExpSeries", "(e^r - 1 - r) / r^2 at x = r",
                     lambda r: (r.exp() - 1 - r) / (r * r), -0.347, 0.347, 1.2)
    if f.width == 32:
        yield Polynomial("LogSeries", "(ln(1 + x) - x) / x^2",
                         lambda x: ((1 + x).ln() - x) / (x * x), -0.293, 0.415, 1)
    yield Polynomial("AtanhSeries", "(2 atanh s - 2 s - 2/3 s^3) / s^5 at x = s^2",
                     lambda z: 2 * (odd_tail(atanh)(z) - Decimal(1) / 3) / z, 0, 0.0295, 1)
    yield Polynomial("SinhSeries", "(sinh a - a) / a^3 at x = a^2", odd_tail(sinh), 0, 1, 0.5)
    yield Polynomial("TanhSeries", "(tanh a - a) / a^3 at x = a^2", odd_tail(tanh), 0, 0.391, 1)
    yield Polynomial("SinSeries", "(sin r - r) / r^3 at x = r^2", odd_tail(sin), 0, 0.618, 0.4)
    yield Polynomial("CosSeries", "(cos r - 1 + r^2 / 2) / r^4 at x = r^2",
                     lambda z: (cos(z.sqrt()) - 1 + z / 2) / (z * z), 0, 0.618, 0.4)
    yield Polynomial("AsinSeries", "(asin s - s) / s^3 at x = s^2", odd_tail(asin), 0, 0.25, 0.5)
    yield Polynomial("AtanSeries", "(atan t - t) / t^3 at x = t^2", odd_tail(atan), 0, 0.25, 0.5)
    yield Polynomial("ErfSeries", "erf a / a - 1 at x = a^2",
                     lambda z: erf(z.sqrt()) / z.sqrt() - 1, 0, 1, 0.2)
    yield Polynomial("ErfcSeries",
                     "(1 + 2 a) e^(a^2) erfc a at x = (a - kErfcCentre) / (a + kErfcCentre)",
                     scaled_erfc, erfc_variable(0.5), erfc_variable(f.erfc_limit), 0.3)
    yield Polynomial("StirlingSeries",
                     "y (ln gamma(y) - (y - 1/2) ln y + y - ln(2 pi) / 2) at x = 1 / y^2",
                     stirling_tail, 0, 0.0625, 0.05)
    yield Polynomial("LogGammaSeries", "ln gamma(2 + x) / x",
                     lambda t: log_gamma(2 + t) / t, -0.25, 0.25, 0.1)


def chebyshev_basis(offset: Decimal, slope: Decimal) -> Iterator[list[Decimal]]:
    """T_0, T_1, ... of offset + slope x, each as its coefficients in x, lowest first."""
    zero = Decimal(0)
    previous, current = [Decimal(1)], [offset, slope]
    while True:
        yield previous
        terms = itertools.zip_longest(current, [zero] + current, previous, fillvalue=zero)
        previous, current = current, [2 * (offset * a + slope * b) - c for a, b, c in terms]


COSINES = [cos(PI * k / (2 * NODES)) for k in range(4 * NODES)]


def fit(p: Polynomial, f: Format) -> list[Decimal]:
    """The coefficients, lowest first."""
    centre = (Decimal(p.high) + Decimal(p.low)) / 2
    radius = (Decimal(p.high) - Decimal(p.low)) / 2
    values = [p.function(centre + radius * COSINES[2 * k + 1]) for k in range(NODES)]
    weights = [sum((value * COSINES[j * (2 * k + 1) % len(COSINES)]
                    for k, value in enumerate(values)), Decimal(0)) * (2 if j else 1) / NODES
               for j in range(NODES)]
    tolerance = Decimal(p.tolerance) / 2**f.precision
    count = next(n for n in range(NODES) if sum(abs(w) for w in weights[n:]) < tolerance)

    coefficients = [Decimal(0)] * count
    for weight, basis in zip(weights[:count], chebyshev_basis(-centre / radius, 1 / radius)):
        for power, coefficient in enumerate(basis):
            coefficients[power] += weight * coefficient
    return coefficients


def print_polynomial(p: Polynomial, f: Format) -> None:
    highest, *middle, lowest = map(f.literal, reversed(fit(p, f)))
    print(f"// {p.meaning}, on [{p.low:.3g}, {p.high:.3g}].")
    print(f"{f.type} {p.name}(const {f.type} x) {{")
    print(f"  {f.type} sum = {highest};")
    for coefficient in middle:
        print(f"  sum = fma(sum, x, {coefficient});")
    print(f"  return fma(sum, x, {lowest});\n}}\n")


def print_two_over_pi(f: Format) -> None:
    """Prints a tree of selections, because drivers copy an indexed array into private memory."""
    last_index = (2 ** (f.exponent_bits - 1) - f.precision - 2 + f.width) // f.width
    words = [f.word(int(2 / PI * 2 ** (f.width * k)) % 2**f.width) for k in range(last_index + 4)]
    print("// Four words of 2 / pi from word `index` on. Word 0 lies before the point.")
    print(f"word_window TwoOverPiWords_f{f.width}(const int index) {{")
    for bit in reversed(range(last_index.bit_length())):
        step = 1 << bit
        print(f"  bool skip{step} = (index & {step}) != 0;")
        for k in range(min(step + 3, len(words) - step)):
            print(f"  word w{step}_{k} = Select(skip{step}, {words[k + step]}, {words[k]});")
            words[k] = f"w{step}_{k}"
        del words[step + 3:]
    print(f"  return word_window({', '.join(words)});\n}}\n")


def main() -> None:
    print("// Written by tools/generate_coefficients.py. Do not edit.\n")
    print("#define word_window BY_WIDTH(uvec4, u64vec4)")
    for (name, single), (_, wide) in zip(constants(FLOAT), constants(DOUBLE)):
        line = f"#define {name} BY_WIDTH({single}, {wide})"
        print(" \\\n".join(textwrap.wrap(line, 98, subsequent_indent="    ",
                                         break_on_hyphens=False)))
    for f, directive in (FLOAT, "\n#if kWidth == 32\n"), (DOUBLE, "#else\n"):
        print(directive)
        for polynomial in polynomials(f):
            print_polynomial(polynomial, f)
        print_two_over_pi(f)
    print("#endif")


if __name__ == "__main__":
    main()
