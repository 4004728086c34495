#include "translator/abi/site_layout.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk {
namespace {

using Kind = PrintOperand::Kind;

bool IsWellFormed(const PrintOperand& operand) {
  const bool is_number = operand.kind == Kind::kInteger || operand.kind == Kind::kFloat;
  if (operand.components == 0 || operand.components > (is_number ? 16 : 1)) return false;
  switch (operand.kind) {
    case Kind::kInteger: return operand.bits >= 1 && operand.bits <= 64;
    case Kind::kFloat: return operand.bits == 16 || operand.bits == 32 || operand.bits == 64;
    case Kind::kKnownString: return !operand.strings.empty();
    default: return true;
  }
}

uint32_t ComponentWords(const PrintOperand& operand) {
  switch (operand.kind) {
    case Kind::kInteger:
    case Kind::kFloat: return operand.bits > 32 ? 2 : 1;
    case Kind::kPointer:
    case Kind::kPointerOrString: return 2;
    case Kind::kKnownString: return operand.strings.size() > 1 ? 1 : 0;
    case Kind::kCopiedString: return 0;
  }
  return 0;
}

}  // namespace

SiteLayout LayOutSite(const PrintSite& site) {
  SiteLayout layout;
  if (!site.format) layout.length_words.push_back(layout.fixed_words++);
  const size_t max_copies = layout.length_words.size() + kMaxCopiedStrings;
  for (const PrintOperand& operand : site.operands) {
    if (!IsWellFormed(operand)) {
      Fail(ErrorCode::kUnsupported,
           "operand {} of a printf call has a type that cannot be printed ({} x {} bits)",
           layout.operands.size() + 1, operand.components, operand.bits);
    }
    const SiteLayout::Operand place{layout.fixed_words, ComponentWords(operand),
                                    static_cast<uint32_t>(layout.length_words.size())};
    layout.operands.push_back(place);
    layout.fixed_words += place.component_words * operand.components;
    if (operand.kind == Kind::kCopiedString || operand.kind == Kind::kPointerOrString) {
      layout.length_words.push_back(layout.fixed_words++);
    } else if (operand.kind == Kind::kKnownString && place.component_words > 0) {
      layout.choices.push_back({place.word, static_cast<uint32_t>(operand.strings.size())});
    }
    if (layout.fixed_words > kMaxFixedWords) {
      Fail(ErrorCode::kLimitExceeded,
           "the operands of a printf call take more than the limit of {} bytes",
           4 * kMaxFixedWords);
    }
    if (layout.length_words.size() > max_copies) {
      Fail(ErrorCode::kLimitExceeded,
           "a printf call has more than the limit of {} run-time strings", kMaxCopiedStrings);
    }
  }
  return layout;
}

}  // namespace clprintf2vk
