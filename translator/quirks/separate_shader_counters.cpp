#include "translator/quirks/separate_shader_counters.h"

#include <unordered_set>

#include "translator/quirks/patch_code.h"
#include "translator/spirv/generator.h"

namespace clprintf2vk {

void SeparateShaderCounters(spirv::Editor& module) {
  std::unordered_set<spirv::Id> loop_merges;
  bool has_exchange = false;
  for (const spirv::Instruction& inst :
       spirv::SplitInstructions(module[spirv::Section::kFunctions])) {
    if (inst.op() == spv::Op::OpLoopMerge) loop_merges.insert(inst[1]);
    has_exchange |=
        inst.op() == spv::Op::OpAtomicCompareExchange || inst.op() == spv::Op::OpAtomicExchange;
  }
  if (!has_exchange || loop_merges.size() < 2) return;

  spirv::Generator generator(module);
  const spirv::Id square = generator.PrivateWord();
  // No square leaves 5 when divided by 8.
  DisguiseLoopTests(module, loop_merges, [&](spirv::Code& code) {
    return code.Bool(spv::Op::OpIEqual, {code.Load(square), code.Constant(5)});
  });
  generator.WrapEntryPoint([&](spirv::Code& code, spirv::Id original) {
    const spirv::Id lane = generator.LoadBuiltIn(code, spv::BuiltIn::LocalInvocationIndex, 1);
    code.Store(square, code.Uint(spv::Op::OpIMul, {lane, lane}));
    code.Call(original);
  });
}

}  // namespace clprintf2vk
