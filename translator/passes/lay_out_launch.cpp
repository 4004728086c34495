#include "translator/passes/lay_out_launch.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "translator/ir/launch.h"

namespace clprintf2vk {
namespace {

using ir::Op;
using ir::Value;

/// The least that Vulkan promises, and all that Mesa 22.3 has.
constexpr uint32_t kPushConstantBytes = 128;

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

}  // namespace

void LayOutLaunch(ir::Function& function, Kernel& kernel) {
  const auto push_constant = [&](uint64_t offset) {
    return function.Leaf(Op::kPushConstant, 32, offset);
  };
  const auto start =
      static_cast<uint32_t>(ir::AlignUp(PlaceFields(function, kernel.launch_fields), 8));
  if (start + kernel.argument_block_size <= kPushConstantBytes) {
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
  ir::ResolveOperands(function);

  if (kernel.is_shader && kernel.required_local_size) return;
  const auto sizing =
      kernel.is_shader ? LaunchConstant::Kind::kLocalSize : LaunchConstant::Kind::kGroupItems;
  const ir::Values read = kernel.is_shader ? ir::Values{} : function.UsedLeaves(Op::kSpecConstant);
  for (const LaunchConstant& constant : ir::AllLaunchConstants(function.module)) {
    if (constant.kind == sizing ||
        std::ranges::find(read, uint64_t{constant.spec_id}, &ir::Inst::immediate) != read.end()) {
      kernel.launch_constants.push_back(constant);
    }
  }
}

}  // namespace clprintf2vk
