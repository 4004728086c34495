#include "translator/passes/lay_out_launch.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "translator/ir/launch.h"

namespace clprintf2vk {
namespace {

using ir::Op;
using ir::Value;

/// Gives each field an offset, the 64-bit ones first so that all are aligned. Returns their size.
uint32_t PlaceFields(ir::Function& function, std::vector<LaunchField>& fields) {
  const auto order = [](const LaunchField& field) {
    return std::tuple(field.size != 8, field.kind, field.dimension);
  };
  fields.clear();
  for (Value word : function.UsedLeaves(Op::kLaunchField)) {
    const LaunchField field = ir::DescribeLaunchField(word);
    if (std::ranges::find(fields, order(field), order) == fields.end()) fields.push_back(field);
  }
  std::ranges::sort(fields, {}, order);
  uint32_t size = 0;
  for (LaunchField& field : fields) field.offset = std::exchange(size, size + field.size);
  return size;
}

void LoadArgumentsFromBuffer(ir::Function& function) {
  const ir::Values words = function.UsedLeaves(Op::kArgumentWord);
  ir::EmitAtEntry(function, [&](ir::Builder& b) {
    Value block = ir::ReadLaunchField(b, LaunchField::Kind::kArgumentBlock);
    for (Value word : words)
      word->replacement = b.LoadInvariant(b.PtrAdd(block, word->immediate), 32);
  });
  ir::ResolveOperands(function);
}

void ResolveGroupSize(ir::Function& function, const Kernel& kernel) {
  const auto shape = function.module.launch->GroupShape(function.module, kernel);
  for (Value leaf : function.UsedLeaves(Op::kDeviceBuiltin)) {
    if (ir::BuiltinOf(leaf) != spv::BuiltIn::WorkgroupSize) continue;
    const auto& [fixed, constant] = shape[ir::ComponentOf(leaf)];
    leaf->replacement = constant ? function.Leaf(Op::kSpecConstant, 32, constant->spec_id)
                                 : function.Leaf(Op::kConstant, 32, fixed);
  }
}

/// Those that the code reads, and those that shape the group.
void ListLaunchConstants(const ir::Function& function, Kernel& kernel) {
  std::set<uint64_t> used;
  if (function.module.launch->traits().sets_every_constant) {
    for (Value leaf : function.UsedLeaves(Op::kSpecConstant)) used.insert(leaf->immediate);
  }
  for (const auto& extent : function.module.launch->GroupShape(function.module, kernel)) {
    if (extent.constant) used.insert(extent.constant->spec_id);
  }
  for (const LaunchConstant& constant : ir::AllLaunchConstants(function.module)) {
    if (used.contains(constant.spec_id)) kernel.launch_constants.push_back(constant);
  }
}

}  // namespace

void LayOutLaunch(ir::Function& function, Kernel& kernel) {
  const auto push_constant = [&](uint64_t offset) {
    return function.Leaf(Op::kPushConstant, 32, offset);
  };
  const auto start =
      static_cast<uint32_t>(ir::AlignUp(PlaceFields(function, kernel.launch_fields), 8));
  // A large argument is copied in a loop, which needs the block's address.
  const bool needs_address =
      std::ranges::count(kernel.launch_fields, LaunchField::Kind::kArgumentBlock,
                         &LaunchField::kind) != 0;
  if (!needs_address &&
      start + kernel.argument_block_size <= function.module.target.limits.push_constant_bytes) {
    kernel.argument_block_offset = start;
    kernel.push_constant_size = start + kernel.argument_block_size;
    for (Value word : function.UsedLeaves(Op::kArgumentWord)) {
      word->replacement = push_constant(start + word->immediate);
    }
  } else {
    LoadArgumentsFromBuffer(function);
    kernel.push_constant_size = PlaceFields(function, kernel.launch_fields);
  }
  for (Value word : function.UsedLeaves(Op::kLaunchField)) {
    const LaunchField part = ir::DescribeLaunchField(word);
    const auto field = std::ranges::find_if(kernel.launch_fields, [&](const LaunchField& placed) {
      return placed.kind == part.kind && placed.dimension == part.dimension;
    });
    word->replacement = push_constant(field->offset + part.offset);
  }
  ResolveGroupSize(function, kernel);
  ir::ResolveOperands(function);
  ListLaunchConstants(function, kernel);
}

}  // namespace clprintf2vk
