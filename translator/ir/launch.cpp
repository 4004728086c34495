#include "translator/ir/launch.h"

#include <algorithm>

namespace clprintf2vk::ir {
namespace {

using Constant = LaunchConstant::Kind;
using Field = LaunchField::Kind;
using spv::BuiltIn;

constexpr LaunchConstant kLaunchConstants[] = {
    {Constant::kGroupItems, 0, 0},        {Constant::kLocalSize, 0, 1},
    {Constant::kLocalSize, 1, 2},         {Constant::kLocalSize, 2, 3},
    {Constant::kEnqueuedLocalSize, 0, 4}, {Constant::kEnqueuedLocalSize, 1, 5},
    {Constant::kEnqueuedLocalSize, 2, 6}, {Constant::kDeviceFusesFma, 0, 7},
    {Constant::kDeviceDoubles, 0, 8},
};

Value LocalId(Builder& b, uint32_t dimension) {
  const auto size = [&](uint32_t d) { return ReadLaunchConstant(b, Constant::kLocalSize, d); };
  Value id = LocalIndex(b);
  Value covered = size(0);
  for (uint32_t d = 0; d < dimension; ++d) {
    id = b.Binary(Op::kUDiv, id, size(d));
    covered = b.Mul(covered, size(d + 1));
  }
  // The conditions are constant in a pipeline, so the usual shapes need no division at all.
  if (dimension < 2) {
    Value is_last = b.Eq(covered, GroupItems(b));
    id = b.Select(is_last, id, b.Binary(Op::kURem, id, size(dimension)));
  }
  return dimension == 0 ? id : b.Select(b.Eq(size(dimension), 1), b.U32(0), id);
}

Value GroupId(Builder& b, uint32_t dimension) {
  return b.Add(DeviceBuiltin(b, BuiltIn::WorkgroupId, dimension),
               ReadLaunchField(b, Field::kGroupBase, dimension));
}

Value DivideUp(Builder& b, Value x, Value y) {
  return b.Binary(Op::kUDiv, b.Add(x, b.Sub(y, 1)), y);
}

/// Word `word` of the mask of the lanes below `lane`.
Value LanesBelow(Builder& b, Value lane, uint32_t word) {
  Value count = b.Min(true, b.Max(true, b.Sub(lane, 32 * word), b.U32(0)), b.U32(32));
  return b.Resize(b.Sub(b.Shl(b.U64(1), b.Resize(count, 64)), 1), 32);
}

Value LaneMask(Builder& b, BuiltIn builtin, uint32_t word) {
  Value below = LanesBelow(b, SubgroupLane(b), word);
  Value up_to = LanesBelow(b, b.Add(SubgroupLane(b), 1), word);
  switch (builtin) {
    case BuiltIn::SubgroupLtMask: return below;
    case BuiltIn::SubgroupLeMask: return up_to;
    case BuiltIn::SubgroupEqMask: return b.Xor(below, up_to);
    default: {
      Value all = LanesBelow(b, SubgroupWidth(b), word);
      return b.Xor(all, builtin == BuiltIn::SubgroupGeMask ? below : up_to);
    }
  }
}

bool IsSize(BuiltIn builtin) {
  return builtin == BuiltIn::GlobalSize || builtin == BuiltIn::NumWorkgroups ||
         builtin == BuiltIn::WorkgroupSize || builtin == BuiltIn::EnqueuedWorkgroupSize;
}

bool IsPerDimension(BuiltIn builtin) {
  return IsSize(builtin) || builtin == BuiltIn::GlobalInvocationId ||
         builtin == BuiltIn::LocalInvocationId || builtin == BuiltIn::WorkgroupId ||
         builtin == BuiltIn::GlobalOffset;
}

LaunchConstant ConstantOf(const Module& module, Constant kind, uint32_t dimension = 0) {
  return {kind, dimension, LaunchConstantId(module, kind, dimension)};
}

class KernelLaunch final : public LaunchAbi {
 public:
  Traits traits() const override {
    return {.has_flat_groups = true, .has_object_table = true, .sets_every_constant = true};
  }

  std::array<GroupExtent, 3> GroupShape(const Module& module, const Kernel&) const override {
    return {GroupExtent{.constant = ConstantOf(module, Constant::kGroupItems)}, GroupExtent{},
            GroupExtent{}};
  }

  Value LocalIndex(Builder& b) const override {
    return DeviceBuiltin(b, BuiltIn::LocalInvocationId);
  }
  Value GroupItems(Builder& b) const override {
    return ReadLaunchConstant(b, Constant::kGroupItems);
  }

  // OpenCL promises that only the last subgroup is narrower than this, while Vulkan lets a driver
  // run fewer lanes than its SubgroupSize. The number of subgroups tells how many it does run.
  Value SubgroupWidth(Builder& b) const override {
    Value stated = DeviceBuiltin(b, BuiltIn::SubgroupSize);
    Value count = DeviceBuiltin(b, BuiltIn::NumSubgroups);
    Value average = DivideUp(b, GroupItems(b), count);
    Value log2 = b.Add(b.Emit(Op::kFindMsb, 32, {b.Sub(average, 1)}), 1);
    return b.Select(b.Eq(count, 1), stated, b.Shl(b.U32(1), log2));
  }

  Value OwnBuiltin(Builder& b, BuiltIn builtin, uint32_t dimension) const override {
    switch (builtin) {
      case BuiltIn::GlobalInvocationId:
        return b.Add(RangeId(b, dimension), ReadLaunchField(b, Field::kGlobalOffset, dimension));
      case BuiltIn::LocalInvocationId: return LocalId(b, dimension);
      case BuiltIn::WorkgroupId: return GroupId(b, dimension);
      case BuiltIn::GlobalSize: return ReadLaunchField(b, Field::kGlobalSize, dimension);
      case BuiltIn::GlobalOffset: return ReadLaunchField(b, Field::kGlobalOffset, dimension);
      case BuiltIn::NumWorkgroups: return ReadLaunchField(b, Field::kGroupCount, dimension);
      case BuiltIn::WorkgroupSize: return ReadLaunchConstant(b, Constant::kLocalSize, dimension);
      case BuiltIn::EnqueuedWorkgroupSize:
        return ReadLaunchConstant(b, Constant::kEnqueuedLocalSize, dimension);
      case BuiltIn::WorkDim: return ReadLaunchField(b, Field::kWorkDim);
      case BuiltIn::GlobalLinearId: {
        Value id = RangeId(b, 2);
        for (const uint32_t d : {1U, 0U}) {
          id = b.Mul(id, ReadLaunchField(b, Field::kGlobalSize, d));
          id = b.Add(id, RangeId(b, d));
        }
        return id;
      }
      case BuiltIn::NumEnqueuedSubgroups: {
        Value full = b.U32(1);
        for (uint32_t d = 0; d < 3; ++d) {
          full = b.Mul(full, ReadLaunchConstant(b, Constant::kEnqueuedLocalSize, d));
        }
        return b.Select(b.Eq(full, GroupItems(b)), DeviceBuiltin(b, BuiltIn::NumSubgroups),
                        DivideUp(b, full, SubgroupWidth(b)));
      }
      case BuiltIn::SubgroupSize: return b.function().Leaf(Op::kSubgroupItems, 32, 0);
      default: return nullptr;
    }
  }
};

class ShaderLaunch final : public LaunchAbi {
 public:
  Traits traits() const override { return {}; }

  std::array<GroupExtent, 3> GroupShape(const Module& module, const Kernel& kernel) const override {
    std::array<GroupExtent, 3> shape;
    for (uint32_t d = 0; d < 3; ++d) {
      if (kernel.required_local_size) {
        shape[d].fixed = (*kernel.required_local_size)[d];
      } else {
        shape[d].constant = ConstantOf(module, Constant::kLocalSize, d);
      }
    }
    return shape;
  }

  Value LocalIndex(Builder& b) const override {
    return DeviceBuiltin(b, BuiltIn::LocalInvocationIndex);
  }

  Value GroupItems(Builder& b) const override {
    const auto size = [&](uint32_t d) { return DeviceBuiltin(b, BuiltIn::WorkgroupSize, d); };
    Value plane = b.Mul(size(0), size(1));
    return b.Mul(plane, size(2));
  }

  Value SubgroupWidth(Builder& b) const override { return DeviceBuiltin(b, BuiltIn::SubgroupSize); }

  Value OwnBuiltin(Builder& b, BuiltIn builtin, uint32_t dimension) const override {
    switch (builtin) {
      case BuiltIn::GlobalInvocationId:
      case BuiltIn::LocalInvocationId:
      case BuiltIn::WorkgroupId:
      case BuiltIn::NumWorkgroups:
      case BuiltIn::WorkgroupSize: return DeviceBuiltin(b, builtin, dimension);
      case BuiltIn::SubgroupSize: return SubgroupWidth(b);
      default: return nullptr;
    }
  }
};

}  // namespace

const LaunchAbi& KernelAbi() {
  static const KernelLaunch abi;
  return abi;
}

const LaunchAbi& ShaderAbi() {
  static const ShaderLaunch abi;
  return abi;
}

Value DeviceBuiltin(Builder& b, BuiltIn builtin, uint64_t component) {
  return b.function().Leaf(Op::kDeviceBuiltin, 32,
                           static_cast<uint64_t>(builtin) | component << 32);
}

Value ReadLaunchField(Builder& builder, Field kind, uint32_t dimension) {
  const bool is_word =
      kind == Field::kGroupCount || kind == Field::kGroupBase || kind == Field::kWorkDim;
  const uint64_t field = static_cast<uint64_t>(kind) * 4 + dimension;
  const auto word = [&](uint64_t index) {
    return builder.function().Leaf(Op::kLaunchField, 32, field * 4 + (is_word ? 0 : 2 + index));
  };
  return is_word ? word(0) : builder.Concat(word(0), word(1));
}

LaunchField DescribeLaunchField(Value leaf) {
  const auto code = static_cast<uint32_t>(leaf->immediate);
  return {.kind = static_cast<Field>(code / 16),
          .dimension = code / 4 % 4,
          .offset = code % 2 * 4,
          .size = code % 4 >= 2 ? 8U : 4U};
}

uint32_t LaunchConstantId(const Module& module, Constant kind, uint32_t dimension) {
  const LaunchConstant* first = kLaunchConstants;
  while (first->kind != kind) ++first;
  return module.first_own_spec_id + first->spec_id + dimension;
}

Value ReadLaunchConstant(Builder& builder, Constant kind, uint32_t dimension) {
  return builder.function().Leaf(Op::kSpecConstant, 32,
                                 LaunchConstantId(builder.module(), kind, dimension));
}

std::vector<LaunchConstant> AllLaunchConstants(const Module& module) {
  std::vector<LaunchConstant> constants(std::begin(kLaunchConstants), std::end(kLaunchConstants));
  for (LaunchConstant& constant : constants) constant.spec_id += module.first_own_spec_id;
  return constants;
}

uint32_t ParameterSpecId(const Module& module, uint32_t parameter) {
  return module.first_own_spec_id + std::size(kLaunchConstants) + parameter;
}

Value LocalIndex(Builder& builder) { return builder.module().launch->LocalIndex(builder); }
Value GroupItems(Builder& builder) { return builder.module().launch->GroupItems(builder); }
Value SubgroupWidth(Builder& builder) { return builder.module().launch->SubgroupWidth(builder); }

Value LocalIndexOf(Builder& b, std::span<const Value> id) {
  Value index = b.U32(0);
  for (uint32_t d = std::min<size_t>(id.size(), 3); d-- > 0;) {
    index = b.Mul(index, WorkItemValue(b, BuiltIn::WorkgroupSize, d));
    index = b.Add(index, b.Resize(id[d], 32));
  }
  return index;
}

Value SubgroupLane(Builder& builder) {
  return DeviceBuiltin(builder, BuiltIn::SubgroupLocalInvocationId);
}

// No device allows 2^31 groups in the third dimension.
Value OpaqueZero(Builder& builder) {
  return builder.LShr(DeviceBuiltin(builder, BuiltIn::WorkgroupId, 2), 31);
}

Value RangeId(Builder& b, uint32_t dimension) {
  Value group = b.Resize(GroupId(b, dimension), 64);
  Value size = b.Resize(ReadLaunchConstant(b, Constant::kEnqueuedLocalSize, dimension), 64);
  Value first = b.Mul(group, size);
  return b.Add(first, b.Resize(LocalId(b, dimension), 64));
}

Value WorkItemValue(Builder& b, BuiltIn builtin, uint32_t component) {
  if (component > 2 && IsPerDimension(builtin)) return b.U32(IsSize(builtin) ? 1 : 0);
  if (Value own = b.module().launch->OwnBuiltin(b, builtin, component)) return own;
  switch (builtin) {
    case BuiltIn::LocalInvocationIndex: return LocalIndex(b);
    case BuiltIn::SubgroupId:
    case BuiltIn::NumSubgroups: return DeviceBuiltin(b, builtin);
    case BuiltIn::SubgroupMaxSize: return SubgroupWidth(b);
    case BuiltIn::SubgroupLocalInvocationId: return SubgroupLane(b);
    case BuiltIn::SubgroupEqMask:
    case BuiltIn::SubgroupGeMask:
    case BuiltIn::SubgroupGtMask:
    case BuiltIn::SubgroupLeMask:
    case BuiltIn::SubgroupLtMask: return LaneMask(b, builtin, component);
    default: return nullptr;
  }
}

}  // namespace clprintf2vk::ir
