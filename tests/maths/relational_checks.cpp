// Instructions that test numbers, and those that choose among bits and components.

#include <cmath>

#include "clprintf2vk/fail.h"
#include "tests/maths/checks.h"
#include "tests/maths/elementwise.h"
#include "tests/maths/reference.h"
#include "tests/maths/sweep.h"

namespace clprintf2vk::maths {
namespace {

struct Predicate {
  const char* name;
  size_t operands;
  bool (*reference)(const Operands&);
};

#define VALUE(...) [](const Operands& o) -> bool { return __VA_ARGS__; }

constexpr Predicate kPredicates[] = {
    {"OpIsNan", 1, VALUE(std::isnan(o.x))},
    {"OpIsInf", 1, VALUE(std::isinf(o.x))},
    {"OpIsFinite", 1, VALUE(std::isfinite(o.x))},
    {"OpIsNormal", 1, VALUE(std::isnormal(o.x) && !o.format.IsSubnormal(o.x))},
    {"OpSignBitSet", 1, VALUE(std::signbit(o.x))},
    {"OpOrdered", 2, VALUE(!std::isunordered(o.x, o.y))},
    {"OpUnordered", 2, VALUE(std::isunordered(o.x, o.y))},
    {"OpLessOrGreater", 2, VALUE(std::islessgreater(o.x, o.y))},
    {"OpFOrdEqual", 2, VALUE(o.x == o.y)},
    {"OpFOrdNotEqual", 2, VALUE(std::islessgreater(o.x, o.y))},
    {"OpFOrdLessThan", 2, VALUE(o.x < o.y)},
    {"OpFOrdGreaterThan", 2, VALUE(o.x > o.y)},
    {"OpFOrdLessThanEqual", 2, VALUE(o.x <= o.y)},
    {"OpFOrdGreaterThanEqual", 2, VALUE(o.x >= o.y)},
    {"OpFUnordEqual", 2, VALUE(!std::islessgreater(o.x, o.y))},
    {"OpFUnordNotEqual", 2, VALUE(o.x != o.y)},
    {"OpFUnordLessThan", 2, VALUE(!(o.x >= o.y))},
    {"OpFUnordGreaterThan", 2, VALUE(!(o.x <= o.y))},
    {"OpFUnordLessThanEqual", 2, VALUE(!(o.x > o.y))},
    {"OpFUnordGreaterThanEqual", 2, VALUE(!(o.x < o.y))},
};

#undef VALUE

void CheckPredicate(const Predicate& predicate, const FloatFormat& format) {
  const Type type{'f', format.width};
  const std::vector<Column> in = Combinations(std::vector(2, format.SpecialValues()));
  const std::string body = fmt::format("%test = {} %bool %x0 {}\n%r0 = OpSelect %i64 %test %n1 %n0",
                                       predicate.name, predicate.operands == 2 ? "%x1" : "");
  const Column actual = Evaluate({{type, type}, {{'i', 64}}, body}, in)[0];
  for (size_t i = 0; i < actual.size(); ++i) {
    const Operands operands{format, format.Decode(in[0][i]), format.Decode(in[1][i])};
    if (actual[i] == Bits{predicate.reference(operands)}) continue;
    if (predicate.operands == 2 &&
        (format.IsSubnormal(operands.x) || format.IsSubnormal(operands.y)) &&
        FlushesSubnormals(format)) {
      continue;
    }
    Fail(ErrorCode::kSystem, "{} {} of {:#x} {:#x} gave {}", format.name, predicate.name, in[0][i],
         in[1][i], actual[i]);
  }
}

// lavapipe 22.3 miscompiles this if the extension reaches it as an OpSConvert.
void CheckExtendedAgainstConstant() {
  const Type flag{'i', 64};
  const Column in = SpecialIntegers(32);
  const std::vector<Column> out = Evaluate({{{'i', 32}}, {flag, flag}, R"(
    %wide = OpSConvert %i64 %x0
    %below = OpSLessThan %bool %wide %n2
    %above = OpSLessThan %bool %n1 %wide
    %r0 = OpSelect %i64 %below %n1 %n0
    %r1 = OpSelect %i64 %above %n1 %n0)"},
                                           {in});
  for (size_t i = 0; i < in.size(); ++i) {
    const int64_t value = SignExtend(in[i], 32);
    if (out[0][i] != Bits{value < 2} || out[1][i] != Bits{1 < value}) {
      Fail(ErrorCode::kSystem, "{} compares wrongly once extended to 64 bits", value);
    }
  }
}

// Runs an instruction that only moves bits. `expected` gives the result at an index of its column.
void CheckMoves(const std::string& name, const std::vector<Type>& operands, const Type& result,
                const std::function<Bits(const std::vector<Column>&, size_t)>& expected) {
  Random random(result.width);
  std::vector<Column> in;
  for (const Type& type : operands) {
    Column& column = in.emplace_back(256 * type.components);
    for (Bits& bits : column) bits = RandomInteger(type.width, random);
  }
  const Column actual = Evaluate({operands, {result}, Apply(name, result, operands.size())}, in)[0];
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] != expected(in, i)) {
      Fail(ErrorCode::kSystem, "{} to {} gave {:#x} for {:#x}", name, result.Id(), actual[i],
           expected(in, i));
    }
  }
}

constexpr Type kChoiceTypes[] = {{'i', 8},     {'i', 8, 4},  {'i', 16, 3}, {'i', 32}, {'i', 64, 2},
                                 {'f', 16, 2}, {'f', 32, 3}, {'f', 32},    {'f', 64}};

void CheckBitselect() {
  for (const Type& type : kChoiceTypes) {
    CheckMoves("bitselect", {type, type, type}, type, [](const std::vector<Column>& in, size_t i) {
      return (in[0][i] & ~in[2][i]) | (in[1][i] & in[2][i]);
    });
  }
}

// A scalar condition counts if it is not zero, and a vector's component if its top bit is set.
void CheckSelect() {
  for (const Type& type : kChoiceTypes) {
    const Type condition{'i', type.width, type.components};
    CheckMoves("select", {type, type, condition}, type,
               [&](const std::vector<Column>& in, size_t i) {
                 const int64_t c = SignExtend(in[2][i], type.width);
                 return in[(type.components == 1 ? c != 0 : c < 0) ? 1 : 0][i];
               });
  }
}

void CheckShuffle(const std::string& name, size_t sources) {
  for (const auto& [from, count] : {std::pair{Type{'i', 8, 16}, 4},
                                    {{'f', 16, 4}, 2},
                                    {{'f', 32, 2}, 16},
                                    {{'i', 32, 8}, 8},
                                    {{'f', 64, 4}, 4}}) {
    std::vector<Type> operands(sources, from);
    operands.push_back({'i', from.width, count});
    const size_t in_size = from.components;
    const size_t out_size = count;
    CheckMoves(name, operands, {from.kind, from.width, count},
               [&](const std::vector<Column>& in, size_t i) {
                 const size_t pick = in.back()[i] % (sources * in_size);
                 return in[pick / in_size][i / out_size * in_size + pick % in_size];
               });
  }
}

}  // namespace

void AddRelationalChecks(Checks& checks) {
  for (const Predicate& predicate : kPredicates) {
    checks[predicate.name] = [&predicate] {
      for (const FloatFormat& format : kFloatFormats) CheckPredicate(predicate, format);
    };
  }
  checks["OpSLessThan"] = CheckExtendedAgainstConstant;
  checks["bitselect"] = CheckBitselect;
  checks["select"] = CheckSelect;
  checks["shuffle"] = [] { CheckShuffle("shuffle", 1); };
  checks["shuffle2"] = [] { CheckShuffle("shuffle2", 2); };
}

}  // namespace clprintf2vk::maths
