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

Value DeviceBuiltin(Builder& b, BuiltIn builtin, uint64_t component = 0) {
  return b.function().Leaf(Op::kDeviceBuiltin, 32,
                           static_cast<uint64_t>(builtin) | component << 32);
}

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
    Value is_last = b.Eq(covered, ReadLaunchConstant(b, Constant::kGroupItems));
    id = b.Select(is_last, id, b.Binary(Op::kURem, id, size(dimension)));
  }
  return dimension == 0 ? id : b.Select(b.Eq(size(dimension), 1), b.U32(0), id);
}

Value GroupId(Builder& b, uint32_t dimension) {
  return b.Add(DeviceBuiltin(b, BuiltIn::WorkgroupId, dimension),
               ReadLaunchField(b, Field::kGroupBase, dimension));
}

Value SubgroupsIn(Builder& b, Value items) {
  return b.Binary(Op::kUDiv, b.Add(items, b.Sub(SubgroupWidth(b), 1)), SubgroupWidth(b));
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

Value PerDimension(Builder& b, BuiltIn builtin, uint32_t dimension) {
  const bool is_size = builtin == BuiltIn::GlobalSize || builtin == BuiltIn::NumWorkgroups ||
                       builtin == BuiltIn::WorkgroupSize ||
                       builtin == BuiltIn::EnqueuedWorkgroupSize;
  if (dimension > 2) return b.U32(is_size ? 1 : 0);
  switch (builtin) {
    case BuiltIn::GlobalInvocationId:
      return b.Add(RangeId(b, dimension), ReadLaunchField(b, Field::kGlobalOffset, dimension));
    case BuiltIn::LocalInvocationId: return LocalId(b, dimension);
    case BuiltIn::WorkgroupId: return GroupId(b, dimension);
    case BuiltIn::GlobalSize: return ReadLaunchField(b, Field::kGlobalSize, dimension);
    case BuiltIn::GlobalOffset: return ReadLaunchField(b, Field::kGlobalOffset, dimension);
    case BuiltIn::NumWorkgroups: return ReadLaunchField(b, Field::kGroupCount, dimension);
    case BuiltIn::WorkgroupSize: return ReadLaunchConstant(b, Constant::kLocalSize, dimension);
    default: return ReadLaunchConstant(b, Constant::kEnqueuedLocalSize, dimension);
  }
}

Value ShaderValue(Builder& b, BuiltIn builtin, uint32_t component) {
  switch (builtin) {
    case BuiltIn::GlobalInvocationId:
    case BuiltIn::LocalInvocationId:
    case BuiltIn::WorkgroupId:
    case BuiltIn::NumWorkgroups:
      return component < 3 ? DeviceBuiltin(b, builtin, component) : b.U32(0);
    case BuiltIn::LocalInvocationIndex:
    case BuiltIn::SubgroupId:
    case BuiltIn::NumSubgroups:
    case BuiltIn::SubgroupSize:
    case BuiltIn::SubgroupLocalInvocationId: return DeviceBuiltin(b, builtin);
    default: return nullptr;
  }
}

}  // namespace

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

uint32_t LocalArgumentSpecId(const Module& module, uint32_t parameter) {
  return module.first_own_spec_id + std::size(kLaunchConstants) + parameter;
}

Value LocalIndex(Builder& builder) { return DeviceBuiltin(builder, BuiltIn::LocalInvocationId); }

Value LocalIndexOf(Builder& b, std::span<const Value> id) {
  Value index = b.U32(0);
  for (uint32_t d = std::min<size_t>(id.size(), 3); d-- > 0;) {
    index = b.Mul(index, ReadLaunchConstant(b, Constant::kLocalSize, d));
    index = b.Add(index, b.Resize(id[d], 32));
  }
  return index;
}

Value SubgroupLane(Builder& builder) {
  return DeviceBuiltin(builder, BuiltIn::SubgroupLocalInvocationId);
}

Value SubgroupWidth(Builder& builder) { return DeviceBuiltin(builder, BuiltIn::SubgroupSize); }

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
  if (b.module().is_shader) return ShaderValue(b, builtin, component);
  Value items = ReadLaunchConstant(b, Constant::kGroupItems);
  switch (builtin) {
    case BuiltIn::GlobalInvocationId:
    case BuiltIn::LocalInvocationId:
    case BuiltIn::WorkgroupId:
    case BuiltIn::GlobalSize:
    case BuiltIn::GlobalOffset:
    case BuiltIn::NumWorkgroups:
    case BuiltIn::WorkgroupSize:
    case BuiltIn::EnqueuedWorkgroupSize: return PerDimension(b, builtin, component);
    case BuiltIn::WorkDim: return ReadLaunchField(b, Field::kWorkDim);
    case BuiltIn::LocalInvocationIndex: return LocalIndex(b);
    case BuiltIn::GlobalLinearId: {
      Value id = RangeId(b, 2);
      for (const uint32_t d : {1U, 0U}) {
        id = b.Mul(id, ReadLaunchField(b, Field::kGlobalSize, d));
        id = b.Add(id, RangeId(b, d));
      }
      return id;
    }
    // Mesa 22.3 miscounts subgroups when the last one is partial, so they are counted here.
    case BuiltIn::SubgroupId: return b.Binary(Op::kUDiv, LocalIndex(b), SubgroupWidth(b));
    case BuiltIn::NumSubgroups: return SubgroupsIn(b, items);
    case BuiltIn::NumEnqueuedSubgroups: {
      Value full = b.U32(1);
      for (uint32_t d = 0; d < 3; ++d) {
        full = b.Mul(full, ReadLaunchConstant(b, Constant::kEnqueuedLocalSize, d));
      }
      return SubgroupsIn(b, full);
    }
    case BuiltIn::SubgroupSize:
      return b.Min(false, SubgroupWidth(b), b.Sub(items, b.Sub(LocalIndex(b), SubgroupLane(b))));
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
