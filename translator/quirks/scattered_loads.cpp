#include "translator/quirks/scattered_loads.h"

#include <cstdint>
#include <iterator>
#include <optional>
#include <unordered_set>

#include "translator/quirks/patch_code.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::ModuleIndex;
using spirv::Word;
using spv::Op;

/// Twice the widest load.
constexpr uint64_t kWideBytes = 32;

/// Bytes of global memory at a constant distance from an address.
struct Stretch {
  Id base = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
};

std::optional<Stretch> LoadedStretch(const ModuleIndex& index, const Instruction& inst) {
  if (inst.op() != Op::OpLoad) return std::nullopt;
  const Instruction& pointer = index.Definition(inst[3]);
  if (pointer.op() != Op::OpConvertUToPtr) return std::nullopt;
  const Instruction& type = index.Definition(inst.type());
  const uint64_t bits =
      type.op() == Op::OpTypeVector ? index.Definition(type[2])[2] * type[3] : type[2];
  const Instruction& address = index.Definition(pointer[3]);
  const std::optional<uint64_t> offset =
      address.op() == Op::OpIAdd ? index.ConstantValue(address[4]) : std::nullopt;
  return Stretch{offset ? address[3] : pointer[3], offset.value_or(0), bits / 8};
}

/// The instructions that follow the last part of each wide load.
std::unordered_set<const Instruction*> FindEnds(const ModuleIndex& index) {
  std::unordered_set<const Instruction*> ends;
  Stretch whole;
  const Instruction* end = nullptr;
  for (const Instruction& inst : index[spirv::Section::kFunctions]) {
    if (inst.op() == Op::OpLabel) whole = {};
    const std::optional<Stretch> part = LoadedStretch(index, inst);
    if (!part) continue;
    if (part->base == whole.base && part->offset == whole.offset + whole.size) {
      whole.size += part->size;
      ends.erase(end);
    } else {
      whole = *part;
    }
    end = std::next(&inst);
    if (whole.size >= kWideBytes) ends.insert(end);
  }
  return ends;
}

}  // namespace

void KeepWideLoadsTogether(spirv::Editor& module, const ModuleIndex& index) {
  const std::unordered_set<const Instruction*> ends = FindEnds(index);
  if (ends.empty()) return;
  using Semantics = spv::MemorySemanticsMask;
  PatchCode(module, index, [&](spirv::Code& code, const Instruction& inst, spirv::Words&) {
    if (ends.contains(&inst)) {
      code.Effect(Op::OpMemoryBarrier,
                  {code.Constant(Word(spv::Scope::Subgroup)),
                   code.Constant(Word(Semantics::AcquireRelease | Semantics::UniformMemory))});
    }
    return true;
  });
}

}  // namespace clprintf2vk
