#include "translator/quirks/stale_indexes.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "translator/quirks/patch_code.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spv::Op;

/// Above any index, and odd enough that the kernel takes no minimum with it.
constexpr uint32_t kAboveAnyIndex = 0x7FFFFFF5;

bool IsPrivateElement(const spirv::ModuleIndex& index, const Instruction& inst) {
  if (inst.op() != Op::OpAccessChain && inst.op() != Op::OpInBoundsAccessChain) return false;
  const auto storage = static_cast<spv::StorageClass>(index.Definition(inst.type())[2]);
  return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
}

}  // namespace

void CopyPrivateIndexes(spirv::Editor& module, const spirv::ModuleIndex& index) {
  PatchCode(module, index, [&](spirv::Code& code, const Instruction& inst, spirv::Words& operands) {
    if (!IsPrivateElement(index, inst)) return true;
    for (Id& element : std::span(operands).subspan(3)) {
      if (!index.IsLocal(index.PositionOf(element))) continue;
      const Instruction& type = index.TypeOf(element);
      const uint32_t bits = type[2];
      // The driver widens a narrower index, which is a copy already.
      if (bits < 32) continue;
      element = code.Value(Op::OpExtInst, type.result(),
                           {module.Import("GLSL.std.450"), GLSLstd450UMin, element,
                            module.Constant(type.result(), bits, kAboveAnyIndex)});
    }
    return true;
  });
}

}  // namespace clprintf2vk
