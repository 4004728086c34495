#include <algorithm>
#include <cmath>
#include <numeric>

#include "clprintf2vk/fail.h"
#include "tests/maths/checks.h"
#include "tests/maths/elementwise.h"

namespace clprintf2vk::maths {
namespace {

using Vector = std::vector<Exact>;

Exact Dot(const Vector& p, const Vector& q) {
  return std::inner_product(p.begin(), p.end(), q.begin(), 0.0L);
}

Vector Length(const Vector& p, const Vector& /*unused*/) { return {std::sqrt(Dot(p, p))}; }

Vector Distance(const Vector& p, const Vector& q) {
  Vector difference(p.size());
  std::ranges::transform(p, q, difference.begin(), std::minus());
  return Length(difference, {});
}

Vector Normalize(const Vector& p, const Vector& /*unused*/) {
  Vector unit = p;
  if (std::ranges::any_of(p, [](Exact x) { return std::isinf(x); })) {
    for (Exact& x : unit) x = std::isinf(x) ? std::copysign(1, x) : 0 * x;
  }
  const Exact length = Length(unit, {})[0];
  for (Exact& x : unit) x = length == 0 ? x : x / length;
  return unit;
}

Vector Cross(const Vector& p, const Vector& q) {
  Vector product{p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]};
  product.resize(p.size());
  return product;
}

enum class Accuracy {
  kFullRange,  ///< In ulp of the result, with no overflow or underflow on the way.
  kFast,       ///< In ulp of the result, for moderate floats.
  kProducts,   ///< In epsilons times the square of the largest operand, for moderate numbers.
};

struct GeometricFunction {
  const char* name;
  size_t operands;
  int fewest_components;
  Accuracy accuracy;
  double limit;  ///< OpenCL's limit is this plus the next for each component.
  double limit_per_component;
  Vector (*reference)(const Vector&, const Vector&);
};

constexpr GeometricFunction kFunctions[] = {
    {"length", 1, 1, Accuracy::kFullRange, 2.75, 0.5, Length},
    {"distance", 2, 1, Accuracy::kFullRange, 2.5, 2, Distance},
    {"normalize", 1, 1, Accuracy::kFullRange, 2, 1, Normalize},
    {"fast_length", 1, 1, Accuracy::kFast, 8191.5, 1, Length},
    {"fast_distance", 2, 1, Accuracy::kFast, 8191.5, 2, Distance},
    {"fast_normalize", 1, 1, Accuracy::kFast, 8192, 1, Normalize},
    {"cross", 2, 3, Accuracy::kProducts, 3, 0, Cross},
    {"OpDot", 2, 2, Accuracy::kProducts, -1, 2,
     [](const Vector& p, const Vector& q) { return Vector{Dot(p, q)}; }},
};

// The first row is zero. Each other row has a scale of its own, clear of float subnormals.
std::vector<Column> Samples(Accuracy accuracy, const FloatFormat& format, int components) {
  const bool full_range = accuracy == Accuracy::kFullRange;
  const int highest = full_range ? format.max_exponent : 4;
  const int lowest = full_range && format.width > 16 ? format.precision + 8 - highest : -2;
  const bool may_be_subnormal = full_range && format.width == 64;
  std::vector<Column> columns(2, Column(components));
  Random random(components);
  for (int row = 1; row < 2000; ++row) {
    int exponent = lowest + static_cast<int>(random() % (highest - lowest + 1));
    if (may_be_subnormal && row % 8 == 0) exponent = lowest - static_cast<int>(random() % 110);
    for (Column& column : columns) {
      for (int c = 0; c < components; ++c) {
        Exact value = std::ldexp(Uniform(0.05L, 0.45L, random), exponent);
        if (random() % 16 == 0) value = 0;
        if (full_range && random() % 64 == 0) value = random() % 2 == 0 ? kInfinity : kNan;
        column.push_back(format.Encode(random() % 2 == 0 ? value : -value));
      }
    }
  }
  return columns;
}

void Check(const GeometricFunction& function, const FloatFormat& format, int components) {
  const Type operand{'f', format.width, components};
  const Vector zero(components);
  const Type result{'f', format.width, static_cast<int>(function.reference(zero, zero).size())};
  const std::vector<Column> in = Samples(function.accuracy, format, components);
  const Column out = Evaluate(
      {{operand, operand}, {result}, Apply(function.name, result, function.operands)}, in)[0];

  const Exact limit = function.limit + function.limit_per_component * components;
  for (size_t row = 0; row < out.size() / result.components; ++row) {
    Vector p;
    Vector q;
    Exact largest = 0;
    for (int c = 0; c < components; ++c) {
      p.push_back(format.Decode(in[0][row * components + c]));
      q.push_back(format.Decode(in[1][row * components + c]));
      largest = std::max({largest, std::abs(p[c]), std::abs(q[c])});
    }
    const Vector expected = function.reference(p, q);
    for (int c = 0; c < result.components; ++c) {
      const Exact actual = format.Decode(out[row * result.components + c]);
      const Exact unit = function.accuracy == Accuracy::kProducts
                             ? largest * largest * format.Ulp(1)
                             : format.Ulp(expected[c]);
      if (std::isnan(expected[c]) ? std::isnan(actual)
                                  : actual == format.Round(expected[c]) ||
                                        std::abs(actual - expected[c]) <= limit * unit) {
        continue;
      }
      Fail(ErrorCode::kSystem, "{} of {}, row {}, component {}, gave {} for {}", function.name,
           operand.Id(), row, c, static_cast<double>(actual), static_cast<double>(expected[c]));
    }
  }
}

}  // namespace

void AddGeometricChecks(Checks& checks) {
  for (const GeometricFunction& function : kFunctions) {
    checks[function.name] = [&function] {
      for (const FloatFormat& format : kFloatFormats) {
        if (function.accuracy == Accuracy::kFast && format.width != 32) continue;
        for (int n = function.fewest_components; n <= 4; ++n) Check(function, format, n);
      }
    };
  }
}

}  // namespace clprintf2vk::maths
