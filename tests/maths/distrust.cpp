#include "tests/maths/distrust.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "clprintf2vk/translate.h"
#include "translator/spirv/editor.h"

namespace clprintf2vk::maths {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::Op;

/// A constant without its id keeps its default, whatever the runner sets.
void FreezeDeviceConstants(spirv::Editor& module, const Kernel& kernel) {
  for (const LaunchConstant& constant : kernel.launch_constants) {
    if (!DeviceConstant(constant.kind, {})) continue;
    spirv::EraseIf(module[Section::kDecorations], [&](const Instruction& inst) {
      return inst.op() == Op::OpDecorate && inst[2] == spirv::Word(spv::Decoration::SpecId) &&
             inst[3] == constant.spec_id;
    });
  }
}

void SpoilDivision(spirv::Editor& module) {
  const Id glsl = module.FindImport("GLSL.std.450");
  const Id single = module.FloatType();
  const Id error = module.Constant(single, 32, std::bit_cast<uint32_t>(1 + 0x1p-21F));
  const spirv::Words original = std::exchange(module[Section::kFunctions], {});
  spirv::Words& code = module[Section::kFunctions];
  for (const Instruction& inst : spirv::SplitInstructions(original)) {
    const bool is_root = inst.op() == Op::OpExtInst && inst[3] == glsl &&
                         (inst[4] == GLSLstd450Sqrt || inst[4] == GLSLstd450InverseSqrt);
    if (inst.op() != Op::OpFDiv && !is_root) {
      code.insert(code.end(), inst.words().begin(), inst.words().end());
      continue;
    }
    spirv::Words operands(inst.From(1).begin(), inst.From(1).end());
    const Id right = operands[1] = module.NewId();
    spirv::Append(code, inst.op(), operands);
    spirv::Append(code, Op::OpFMul, {inst[1], inst[2], right, inst[1] == single ? error : right});
  }
}

}  // namespace

test::Module DistrustingModule(const test::Module& original) {
  const Translation portable = Translate(original);
  spirv::Editor module(portable.module);
  FreezeDeviceConstants(module, portable.reflection.kernels.at(0));
  SpoilDivision(module);
  return module.Assemble();
}

}  // namespace clprintf2vk::maths
