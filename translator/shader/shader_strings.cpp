#include "translator/shader/shader_strings.h"

namespace clprintf2vk {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::Op;

ShaderStrings::ShaderStrings(const ShaderModule& module) : module_(module) {
  for (const Instruction& global : module[Section::kGlobals]) {
    if (global.op() == Op::OpVariable && global.size() > 4 &&
        global[3] == spirv::Word(spv::StorageClass::UniformConstant)) {
      AddVariable(global);
    }
  }
  if (places_.empty()) return;
  for (const Instruction& instruction : module[Section::kFunctions]) AddPointer(instruction);
}

void ShaderStrings::AddVariable(const Instruction& variable) {
  const Instruction array = module_.PointeeOf(variable[2]);
  if (array.op() != Op::OpTypeArray) return;
  const Instruction element = module_.Definition(array[2]);
  if (element.op() != Op::OpTypeInt || element[2] != 8) return;

  const Instruction initializer = module_.Definition(variable[4]);
  const Op op = initializer.op();
  if (op != Op::OpConstantNull && op != Op::OpConstantComposite &&
      op != Op::OpSpecConstantComposite) {
    return;
  }
  const auto [bytes, is_new] = arrays_.try_emplace(initializer[2]);
  if (is_new) {
    for (const Id byte : initializer.From(3)) {
      const std::optional<uint64_t> value = module_.ValueOf(byte);
      if (!value) {
        arrays_.erase(bytes);
        return;
      }
      bytes->second += static_cast<char>(*value);
    }
  }
  places_[variable[2]] = {initializer[2], 0};
}

void ShaderStrings::AddPointer(const Instruction& pointer) {
  const Op op = pointer.op();
  const bool has_element = op == Op::OpPtrAccessChain || op == Op::OpInBoundsPtrAccessChain;
  if (!has_element && op != Op::OpAccessChain && op != Op::OpInBoundsAccessChain &&
      op != Op::OpBitcast && op != Op::OpCopyObject) {
    return;
  }
  const auto base = places_.find(pointer[3]);
  if (base == places_.end() || module_.TypeOf(pointer[2]).op() != Op::OpTypePointer) return;
  Place place = base->second;
  for (size_t i = 4; i < pointer.size(); ++i) {
    const std::optional<uint64_t> index = module_.ValueOf(pointer[i]);
    const bool steps_over_arrays =
        has_element && i == 4 && module_.PointeeOf(pointer[3]).op() != Op::OpTypeInt;
    if (!index || (steps_over_arrays && *index != 0)) return;
    place.offset += *index;
  }
  if (place.offset <= arrays_.at(place.initializer).size()) places_[pointer[2]] = place;
}

std::optional<std::string> ShaderStrings::Find(Id id) const {
  if (const auto place = places_.find(id); place != places_.end()) {
    return std::string(arrays_.at(place->second.initializer).c_str() + place->second.offset);
  }
  const Instruction definition = module_.Definition(id);
  if (definition.op() == Op::OpString) return std::string(definition.String(2));
  return std::nullopt;
}

std::unordered_set<Id> ShaderStrings::Pointers() const {
  std::unordered_set<Id> pointers;
  for (const auto& [id, place] : places_) pointers.insert(id);
  return pointers;
}

}  // namespace clprintf2vk
