#pragma once

#include "translator/ir/builder.h"

// What an entry point knows about its launch, in terms of the ABI in reflection.h.

namespace clprintf2vk::ir {

/// How the host starts an entry point, and so where its work-item's ids and sizes come from.
///
/// A kernel's Vulkan work-group is one-dimensional, and Vulkan's global ids and group counts are
/// never used: they know nothing of an offset, of partial groups, or of a range that takes several
/// dispatches. A shader keeps its own group shape, descriptors and built-ins.
class LaunchAbi {
 public:
  /// What the host and the passes may count on.
  struct Traits {
    /// Vulkan's group is a row of kGroupItems, and launch fields say where it is in the range.
    bool has_flat_groups = false;
    /// Every buffer has a device address, which the object table can hold with its size.
    bool has_object_table = false;
    /// Otherwise the host sets only those of the group's shape, and the rest keep their defaults.
    bool sets_every_constant = false;
  };

  /// One dimension of Vulkan's work-group.
  struct GroupExtent {
    uint32_t fixed = 1;  ///< Its size, unless the host sets that through `constant`.
    std::optional<LaunchConstant> constant{};
  };

  virtual ~LaunchAbi() = default;

  virtual Traits traits() const = 0;
  virtual std::array<GroupExtent, 3> GroupShape(const Module& module,
                                                const Kernel& kernel) const = 0;
  /// The 32-bit index of the work-item in its group, and the number of work-items there.
  virtual Value LocalIndex(Builder& builder) const = 0;
  virtual Value GroupItems(Builder& builder) const = 0;
  /// The 32-bit number of lanes in a full subgroup.
  virtual Value SubgroupWidth(Builder& builder) const = 0;
  /// Null for the built-ins that are the same in both forms, and for those that do not exist.
  virtual Value OwnBuiltin(Builder& builder, spv::BuiltIn builtin, uint32_t component) const = 0;
};

/// 32 bits of one of Vulkan's own built-ins. LayOutLaunch replaces WorkgroupSize.
Value DeviceBuiltin(Builder& builder, spv::BuiltIn builtin, uint64_t component = 0);
/// Which built-in a kDeviceBuiltin leaf is a component of.
inline spv::BuiltIn BuiltinOf(const Inst* leaf) {
  return static_cast<spv::BuiltIn>(leaf->immediate & Mask(32));
}
inline uint32_t ComponentOf(const Inst* leaf) {
  return static_cast<uint32_t>(leaf->immediate >> 32);
}

Value ReadLaunchField(Builder& builder, LaunchField::Kind kind, uint32_t dimension = 0);
/// The field that a kLaunchField leaf is a word of. `offset` is that of the word in the field.
LaunchField DescribeLaunchField(Value leaf);

Value ReadLaunchConstant(Builder& builder, LaunchConstant::Kind kind, uint32_t dimension = 0);
uint32_t LaunchConstantId(const Module& module, LaunchConstant::Kind kind, uint32_t dimension = 0);
/// Every launch constant that exists, whether or not a kernel reads it.
std::vector<LaunchConstant> AllLaunchConstants(const Module& module);
/// The id of the constant that sizes a local argument, or is an image's format or a sampler.
uint32_t ParameterSpecId(const Module& module, uint32_t parameter);

// These ask the module's LaunchAbi.
Value LocalIndex(Builder& builder);
Value GroupItems(Builder& builder);
Value SubgroupWidth(Builder& builder);

/// The 32-bit index of the work-item in its subgroup. It need have nothing to do with LocalIndex.
Value SubgroupLane(Builder& builder);

/// The LocalIndex of the work-item whose local id is `id`, of up to three components.
Value LocalIndexOf(Builder& builder, std::span<const Value> id);

/// A 32-bit zero that no compiler can prove to be one.
Value OpaqueZero(Builder& builder);

/// The 64-bit id of the work-item from the start of the range.
Value RangeId(Builder& builder, uint32_t dimension);

/// One component of a built-in variable, or null if there is no such variable. Components
/// beyond the third have OpenCL's out-of-range value.
Value WorkItemValue(Builder& builder, spv::BuiltIn builtin, uint32_t component);

}  // namespace clprintf2vk::ir
