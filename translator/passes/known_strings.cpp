#include "translator/passes/known_strings.h"

#include <algorithm>

namespace clprintf2vk {
namespace {

using ir::Op;
using ir::Value;

/// Each candidate costs a comparison in the kernel, so beyond this copying the text is cheaper.
constexpr size_t kMaxCandidates = 64;
constexpr size_t kMaxSteps = 256;

bool Add(KnownStrings& known, ir::StaticAddress address) {
  std::optional<std::string> text;
  if (address.variable != nullptr) {
    if (!address.variable->is_constant || !address.Holds(1) ||
        !address.variable->relocations.empty()) {
      return false;
    }
    const std::vector<uint8_t>& bytes = address.variable->initializer;
    const auto begin =
        bytes.begin() + static_cast<ptrdiff_t>(std::min(address.offset, bytes.size()));
    text.emplace(begin, std::find(begin, bytes.end(), 0));
  } else if (address.offset != 0) {
    return false;
  }
  const bool is_new = std::ranges::none_of(known.candidates, [&](const auto& other) {
    return other.address.variable == address.variable && other.address.offset == address.offset;
  });
  if (is_new) known.candidates.push_back({address, std::move(text)});
  return known.candidates.size() <= kMaxCandidates;
}

bool AddTable(KnownStrings& known, Value entry, uint64_t offset) {
  const ir::Inst* root = ir::RootOf(entry);
  if (root->op != Op::kAddress || !root->variable->is_constant) return false;
  const ir::Variable& table = *root->variable;
  known.is_overestimate = true;
  const bool has_other_entries = table.size != 8 * table.relocations.size();
  return !table.relocations.empty() &&
         std::ranges::all_of(table.relocations,
                             [&](const auto& slot) {
                               return Add(known, {slot.second.target, slot.second.addend + offset});
                             }) &&
         (!has_other_entries || Add(known, {}));
}

}  // namespace

Value KnownStrings::Candidate::Pointer(ir::Builder& builder) const {
  if (address.variable == nullptr) return builder.U64(0);
  return builder.PtrAdd(builder.Address(address.variable), address.offset);
}

std::optional<KnownStrings> FindKnownStrings(Value pointer) {
  KnownStrings known;
  std::vector<std::pair<Value, uint64_t>> steps{{pointer, 0}};
  const auto follow = [&](Value value, uint64_t offset) {
    const std::pair step{ir::Resolve(value), offset};
    if (std::ranges::find(steps, step) == steps.end()) steps.push_back(step);
    return steps.size() <= kMaxSteps;
  };
  for (size_t done = 0; done != steps.size();) {
    const uint64_t offset = steps[done].second;
    const ir::Inst* value = steps[done++].first;
    bool is_known = false;
    switch (value->op) {
      case Op::kConstant: is_known = Add(known, {nullptr, value->immediate + offset}); break;
      case Op::kAddress: is_known = Add(known, {value->variable, offset}); break;
      case Op::kLoad: is_known = AddTable(known, value->operands[0], offset); break;
      case Op::kPtrAdd:
        is_known = value->operands[1]->is_constant() &&
                   follow(value->operands[0], offset + value->operands[1]->immediate);
        break;
      case Op::kSelect:
      case Op::kPhi:
        is_known = std::ranges::all_of(value->operands.subspan(value->op == Op::kSelect ? 1 : 0),
                                       [&](Value choice) { return follow(choice, offset); });
        break;
      default: break;
    }
    if (!is_known) return std::nullopt;
  }
  return known;
}

}  // namespace clprintf2vk
