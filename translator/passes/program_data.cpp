#include "translator/passes/program_data.h"

#include <algorithm>
#include <cstring>

#include "clprintf2vk/address_map.h"
#include "clprintf2vk/fail.h"

namespace clprintf2vk {
namespace {

constexpr uint64_t kMaxProgramDataBytes = uint64_t{1} << 30;

uint64_t EndOf(const ProgramVariable& variable) {
  return ir::AlignUp(variable.offset + variable.size, ir::Variable::kPlacedAlign);
}

void WriteAddress(ProgramVariable& variable, uint64_t offset, uint32_t address) {
  std::vector<uint8_t>& bytes = variable.initializer;
  bytes.resize(std::max<uint64_t>(bytes.size(), offset + sizeof(address)));
  std::memcpy(&bytes[offset], &address, sizeof(address));
}

}  // namespace

uint32_t ProgramData::IndexOf(const ir::Variable* variable) {
  const uint32_t index = Reserve(variable);
  while (linked_ < variables_.size()) {
    const size_t next = linked_++;
    for (const auto& [offset, relocation] : variables_[next]->relocations) {
      const uint32_t target = Reserve(relocation.target);
      std::vector<ProgramVariable>& placed = reflection_.program_variables;
      if (has_32_bit_addresses_) {
        WriteAddress(placed[next], offset,
                     kProgramDataAddress + placed[target].offset + relocation.addend);
      } else {
        placed[next].relocations.push_back({offset, target, relocation.addend});
      }
    }
  }
  return index;
}

void ProgramData::RollBack() {
  for (; variables_.size() > committed_; variables_.pop_back()) indices_.erase(variables_.back());
  linked_ = committed_;
  std::vector<ProgramVariable>& kept = reflection_.program_variables;
  kept.resize(committed_);
  reflection_.program_data_size = kept.empty() ? 0 : EndOf(kept.back());
}

uint32_t ProgramData::Reserve(const ir::Variable* variable) {
  if (const auto known = indices_.find(variable); known != indices_.end()) return known->second;
  if (variable->descriptor)
    Fail(ErrorCode::kUnsupported, "an initializer points into the buffer '{}'", variable->name);
  // An address just past one variable must not be taken for the start of the next.
  const uint64_t gap = has_gaps_ ? 1 : 0;
  const uint64_t offset = ir::AlignUp(reflection_.program_data_size + gap,
                                      std::max(variable->align, ir::Variable::kPlacedAlign));
  if (offset + variable->size > kMaxProgramDataBytes) {
    Fail(ErrorCode::kLimitExceeded,
         "with '{}', program-scope variables pass the limit of {} bytes\n  note: pass large arrays "
         "as buffers",
         variable->name, kMaxProgramDataBytes);
  }
  reflection_.program_variables.push_back(
      {variable->name, offset, variable->size, variable->initializer});
  reflection_.program_data_size = EndOf(reflection_.program_variables.back());
  variables_.push_back(variable);
  return indices_[variable] = static_cast<uint32_t>(variables_.size() - 1);
}

}  // namespace clprintf2vk
