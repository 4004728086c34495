#pragma once

#include "translator/ir/builder.h"

// What a kernel knows about its launch, in terms of the ABI in reflection.h. Vulkan's work-group is
// one-dimensional, and its global ids and group counts are never used: they know nothing of an
// offset, of partial groups, or of a range that takes several dispatches.

namespace clprintf2vk::ir {

Value ReadLaunchField(Builder& builder, LaunchField::Kind kind, uint32_t dimension = 0);
/// The field that a kLaunchField leaf is a word of. `offset` is that of the word in the field.
LaunchField DescribeLaunchField(Value leaf);

Value ReadLaunchConstant(Builder& builder, LaunchConstant::Kind kind, uint32_t dimension = 0);
uint32_t LaunchConstantId(const Module& module, LaunchConstant::Kind kind, uint32_t dimension = 0);
/// Every launch constant that exists, whether or not a kernel reads it.
std::vector<LaunchConstant> AllLaunchConstants(const Module& module);
/// The id of the constant that sizes a local argument.
uint32_t LocalArgumentSpecId(const Module& module, uint32_t parameter);

/// The 32-bit index of the work-item in its group, and of the lane in its subgroup.
Value LocalIndex(Builder& builder);
Value SubgroupLane(Builder& builder);
Value SubgroupWidth(Builder& builder);

/// The LocalIndex of the work-item whose local id is `id`, of up to three components.
Value LocalIndexOf(Builder& builder, std::span<const Value> id);

/// A 32-bit zero that no compiler can prove to be one.
Value OpaqueZero(Builder& builder);

/// The 64-bit id of the work-item from the start of the range.
Value RangeId(Builder& builder, uint32_t dimension);

/// One component of an OpenCL built-in variable, or null if there is no such variable. Components
/// beyond the third have OpenCL's out-of-range value.
Value WorkItemValue(Builder& builder, spv::BuiltIn builtin, uint32_t component);

}  // namespace clprintf2vk::ir
