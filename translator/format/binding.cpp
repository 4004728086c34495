#include "translator/format/binding.h"

#include "clprintf2vk/fail.h"
#include "clprintf2vk/quote.h"
#include "translator/format/call_plan.h"

namespace clprintf2vk {

Binding BindCall(std::string_view format, std::span<const PrintOperand> operands,
                 PrintSite::Dialect dialect) {
  // Until the format has been read, any pointer may turn out to be a string.
  std::vector<PrintOperand> undecided(operands.begin(), operands.end());
  for (PrintOperand& operand : undecided) {
    if (operand.kind == PrintOperand::Kind::kPointer) {
      operand.kind = PrintOperand::Kind::kPointerOrString;
    }
  }
  const CallPlan plan = PlanCall(format, undecided, dialect);
  const auto in_format = [&](const std::string& problem) {
    return fmt::format("in printf format {}, {}", QuotedAsLiteral(format), problem);
  };
  if (!plan.errors.empty()) throw Error(ErrorCode::kInvalidModule, in_format(plan.errors.front()));

  Binding binding;
  for (const std::string& warning : plan.warnings) binding.warnings.push_back(in_format(warning));
  for (const PlannedValue& value : plan.values) {
    binding.uses.resize(value.operand + 1);
    if (value.value_class != ValueClass::kString) continue;
    OperandUse& use = binding.uses.back();
    use.is_string = true;
    if (value.spelling.precision >= 0) use.max_bytes = value.spelling.precision;
    use.max_bytes_operand = value.precision_operand;
  }
  return binding;
}

}  // namespace clprintf2vk
