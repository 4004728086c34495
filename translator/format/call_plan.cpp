#include "translator/format/call_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "clprintf2vk/quote.h"

namespace clprintf2vk {
namespace {

using Kind = PrintOperand::Kind;

std::string Describe(const PrintOperand& operand) {
  if (operand.kind == Kind::kKnownString || operand.kind == Kind::kCopiedString) return "a string";
  if (operand.kind != Kind::kInteger && operand.kind != Kind::kFloat) return "a pointer";
  const char* noun = operand.kind == Kind::kFloat ? "float" : "integer";
  if (operand.components > 1) {
    return fmt::format("a vector of {} {}-bit {}s", operand.components, operand.bits, noun);
  }
  return fmt::format("{} {}-bit {}", operand.bits == 8 ? "an" : "a", operand.bits, noun);
}

std::string DescribeNeed(ValueClass value_class, uint32_t components) {
  const bool is_float = value_class == ValueClass::kFloat;
  if (value_class == ValueClass::kString) return "a string";
  if (value_class == ValueClass::kPointer) return "a pointer";
  if (components == 1) return is_float ? "a float" : "an integer";
  return fmt::format("a vector of {} {}", components, is_float ? "floats" : "integers");
}

bool HasAddress(const PrintOperand& operand) {
  return operand.kind == Kind::kPointer || operand.kind == Kind::kPointerOrString;
}

bool Suits(const PrintOperand& operand, ValueClass value_class, uint32_t components) {
  if (operand.components != components) return false;
  switch (value_class) {
    case ValueClass::kInteger:
    case ValueClass::kPointer: return operand.kind == Kind::kInteger || HasAddress(operand);
    case ValueClass::kFloat: return operand.kind == Kind::kFloat;
    case ValueClass::kCharacter: return operand.kind == Kind::kInteger;
    case ValueClass::kString:
      return operand.kind == Kind::kKnownString || operand.kind == Kind::kCopiedString ||
             operand.kind == Kind::kPointerOrString;
  }
  return false;
}

/// The width that a length modifier names, or 0.
uint32_t BitsOf(Length length) {
  switch (length) {
    case Length::kChar: return 8;
    case Length::kShort: return 16;
    case Length::kInt: return 32;
    case Length::kLong: return 64;
    default: return 0;
  }
}

/// Whether the language defines this pairing, given that the operand suits the conversion.
bool IsDefined(const Conversion& conversion, const PrintOperand& operand,
               PrintSite::Dialect dialect) {
  const Length length = conversion.length;
  switch (conversion.value_class) {
    case ValueClass::kCharacter:
    case ValueClass::kString: return true;
    case ValueClass::kPointer: return HasAddress(operand) || operand.bits == 64;
    default: break;
  }
  if (HasAddress(operand) || length == Length::kLongDouble) return false;
  if (conversion.components > 1 && dialect == PrintSite::Dialect::kC) {
    return BitsOf(length) == operand.bits;
  }
  if (conversion.value_class == ValueClass::kFloat) {
    return length == Length::kNone || length == Length::kLong || BitsOf(length) == operand.bits;
  }
  return (length == Length::kLong) == (operand.bits > 32);
}

class Planner {
 public:
  Planner(std::span<const PrintOperand> operands, PrintSite::Dialect dialect)
      : operands_(operands), dialect_(dialect) {}

  CallPlan Plan(std::string_view text) {
    Format format = ParseFormat(text);
    plan_.separator = dialect_ == PrintSite::Dialect::kGlsl ? ", " : ",";
    plan_.text_after = std::move(format.texts[0]);
    for (size_t i = 0; i < format.conversions.size(); ++i) {
      std::string& following = format.texts[i + 1];
      if (dialect_ == PrintSite::Dialect::kGlsl) ReadGlslHex(format.conversions[i], following);
      Add(format.conversions[i]);
      plan_.text_after += following;
    }
    return std::move(plan_);
  }

 private:
  /// In GLSL `%ul` prints a 64-bit integer in hexadecimal. Before a narrower one the `l` is text.
  void ReadGlslHex(Conversion& conversion, std::string& following) const {
    if (conversion.spelling.letter == 'u' && conversion.length == Length::kNone &&
        following.starts_with('l') && next_ < operands_.size() && operands_[next_].bits == 64) {
      conversion.spelling.letter = 'x';
      conversion.length = Length::kLong;
      following.erase(0, 1);
    }
  }

  void Add(const Conversion& conversion) {
    problem_ = conversion.problem;
    PlannedValue value{.value_class = conversion.value_class, .spelling = conversion.spelling};
    if (problem_.empty()) {
      if (conversion.width_is_operand) value.width_operand = Take(ValueClass::kCharacter, 1);
      if (conversion.precision_is_operand) {
        value.precision_operand = Take(ValueClass::kCharacter, 1);
      }
      value.operand = Take(conversion.value_class, conversion.components);
      if (conversion.spelling.ExceedsLimit()) {
        problem_ = fmt::format("has a width or precision above the limit of {}", kMaxFieldWidth);
      }
    }
    if (!problem_.empty()) {
      plan_.errors.push_back(fmt::format("{} {}", QuotedAsLiteral(conversion.source), problem_));
      plan_.text_after += ProblemMark(plan_.errors.back());
      return;
    }

    const PrintOperand& operand = operands_[value.operand];
    value.bits = HasAddress(operand) ? 64 : operand.bits;
    // On a scalar `h` and `hh` convert the value. On a vector they only describe it.
    if (conversion.value_class == ValueClass::kInteger && conversion.components == 1 &&
        (conversion.length == Length::kChar || conversion.length == Length::kShort)) {
      value.bits = std::min(value.bits, BitsOf(conversion.length));
    }
    if (!IsDefined(conversion, operand, dialect_)) {
      const bool narrowed = value.bits < operand.bits;
      plan_.warnings.push_back(fmt::format(
          "{} does not match operand {}, which is {}; printing its {}",
          QuotedAsLiteral(conversion.source), value.operand + 1, Describe(operand),
          narrowed ? fmt::format("low {} bits", value.bits) : std::string("true value")));
    }
    value.text_before = std::exchange(plan_.text_after, {});
    plan_.values.push_back(std::move(value));
  }

  /// Consumes an operand even if it does not suit, so that later conversions still line up.
  uint32_t Take(ValueClass value_class, uint32_t components) {
    const uint32_t index = next_++;
    if (!problem_.empty()) return index;
    if (index >= operands_.size()) {
      problem_ = fmt::format("needs operand {}, but the call has {}", index + 1, operands_.size());
    } else if (!Suits(operands_[index], value_class, components)) {
      problem_ =
          fmt::format("needs {}, but operand {} is {}", DescribeNeed(value_class, components),
                      index + 1, Describe(operands_[index]));
    }
    return index;
  }

  std::span<const PrintOperand> operands_;
  PrintSite::Dialect dialect_;
  uint32_t next_ = 0;
  std::string problem_;
  CallPlan plan_;
};

}  // namespace

CallPlan PlanCall(std::string_view format, std::span<const PrintOperand> operands,
                  PrintSite::Dialect dialect) {
  return Planner(operands, dialect).Plan(format);
}

std::string ProblemMark(std::string_view problem) { return fmt::format("<printf: {}>", problem); }

}  // namespace clprintf2vk
