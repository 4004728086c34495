#include "translator/checks/shadow.h"

#include <cstddef>

#include "translator/ir/launch.h"

namespace clprintf2vk::checks {
namespace {

using ir::Builder;
using ir::Value;
using spv::BuiltIn;

/// Counts x fastest.
Value Flatten(Builder& b, const std::function<Value(BuiltIn, uint32_t)>& read) {
  Value index = read(BuiltIn::WorkgroupId, 2);
  for (const uint32_t dimension : {1U, 0U}) {
    index = b.Mul(index, read(BuiltIn::NumWorkgroups, dimension));
    index = b.Add(index, read(BuiltIn::WorkgroupId, dimension));
  }
  return index;
}

Value UncheckedAtomic(Builder& b, spv::Op atomic, unsigned bits, Value address,
                      std::span<const Value> operands) {
  Value result = b.Atomic(atomic, bits, address, ir::Space::kGlobal, operands);
  result->is_unchecked = true;
  return result;
}

}  // namespace

Shadow& ShadowOf(Kernel& kernel) {
  return kernel.shadow ? *kernel.shadow : kernel.shadow.emplace();
}

Value ReserveForGroup(Builder& b, Kernel& kernel, uint64_t bytes, uint32_t factor) {
  Shadow& shadow = ShadowOf(kernel);
  Value offset =
      b.Add(b.Mul(LocalArgumentBytes(b, kernel), shadow.local_argument_factor), shadow.group_bytes);
  shadow.group_bytes += ir::AlignUp(bytes, kShadowUnit);
  shadow.local_argument_factor += factor;

  Value group = Flatten(b, [&](BuiltIn builtin, uint32_t dimension) {
    return ir::DeviceBuiltin(b, builtin, dimension);
  });
  Value stride = ReadShadowTable(b, b.U64(offsetof(ShadowHeader, group_stride)));
  offset = b.Add(offset, b.Mul(b.Resize(group, 64), stride));
  return b.PtrAdd(ReadShadowTable(b, b.U64(offsetof(ShadowHeader, groups_address))), offset);
}

Value LocalArgumentBytes(Builder& b, const Kernel& kernel) {
  Value bytes = b.U32(0);
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.kind != Parameter::Kind::kLocal) continue;
    Value size = b.function().Leaf(ir::Op::kSpecConstant, 32, parameter.spec_id);
    bytes = b.Add(bytes, b.And(b.Add(size, kShadowUnit - 1), ~(kShadowUnit - 1)));
  }
  return b.Resize(bytes, 64);
}

Value ReadShadowTable(Builder& b, Value offset) {
  return b.LoadInvariant(b.PtrAdd(ir::ReadLaunchField(b, LaunchField::Kind::kShadowTable), offset),
                         64);
}

Value UpdateShadow(Builder& b, spv::Op atomic, Value address, Value operand) {
  return UncheckedAtomic(b, atomic, operand->bits, address, {&operand, 1});
}

Value LoadShadow(Builder& b, Value address, unsigned bits) {
  return UncheckedAtomic(b, spv::Op::OpAtomicLoad, bits, address, {});
}

Value GroupIndex(Builder& b) {
  return Flatten(b, [&](BuiltIn builtin, uint32_t dimension) {
    return b.Resize(ir::WorkItemValue(b, builtin, dimension), 32);
  });
}

Value FullGroupItems(Builder& b) {
  Value items = b.U32(1);
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    items = b.Mul(items,
                  ir::ReadLaunchConstant(b, LaunchConstant::Kind::kEnqueuedLocalSize, dimension));
  }
  return items;
}

}  // namespace clprintf2vk::checks
