#include "translator/quirks/number_subgroups.h"

#include <map>

#include "translator/quirks/patch_code.h"
#include "translator/spirv/classify.h"
#include "translator/spirv/generator.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::CodeValue;
using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spv::BuiltIn;
using spv::Op;

}  // namespace

void NumberSubgroups(spirv::Editor& module, uint32_t lanes) {
  std::map<Id, bool> is_count;  // By the variable of either built-in.
  for (const Instruction& decoration : spirv::SplitInstructions(module[Section::kDecorations])) {
    if (spirv::DecoratesBuiltIn(decoration, BuiltIn::SubgroupId)) is_count[decoration[1]] = false;
    if (spirv::DecoratesBuiltIn(decoration, BuiltIn::NumSubgroups)) is_count[decoration[1]] = true;
  }
  if (is_count.empty()) return;

  const spirv::ModuleIndex index(module);
  spirv::Generator generator(module);
  const Id own = generator.PrivateWord();
  const Id count = generator.PrivateWord();
  PatchCode(module, index, [&](Code& code, const Instruction& inst, spirv::Words&) {
    if (inst.op() != Op::OpLoad || !is_count.contains(inst[3])) return true;
    const Id value = code.Load(is_count[inst[3]] ? count : own);
    code.Effect(inst.type() == module.UintType() ? Op::OpCopyObject : Op::OpBitcast,
                {inst.type(), inst.result(), value});
    return false;
  });
  generator.WrapEntryPoint([&](Code& code, Id original) {
    const auto [width, height, depth] = GroupSize(code, index);
    const Id id = generator.LoadBuiltIn(code, BuiltIn::LocalInvocationId, 3);
    const CodeValue in_row = code.Extract(id, 0) / lanes;
    const CodeValue y = code.Extract(id, 1);
    const CodeValue per_row = (width + (lanes - 1)) / lanes;
    code.Store(own, ((code.Extract(id, 2) * height + y) * per_row + in_row).id);
    code.Store(count, (per_row * height * depth).id);
    code.Call(original);
  });
}

}  // namespace clprintf2vk
