#pragma once

#include <span>
#include <string>
#include <vector>

#include "translator/spirv/instruction.h"

namespace clprintf2vk::spirv {

/// Vulkan's names for the device features and subgroup operations that a module with these
/// capabilities needs, sorted and without repeats. Capabilities that every Vulkan 1.2 device has,
/// that only a property grants, or that we do not know add nothing. Nor do those of atomics, which
/// any one of several features grants: see AtomicFeature.
std::vector<std::string> RequiredFeatures(std::span<const spv::Capability> capabilities);

/// Whether a module may declare `capability` on a device that has only `features`.
bool IsGranted(spv::Capability capability, std::span<const std::string> features);

bool IsAtomic(spv::Op op);
/// The word of an atomic instruction that holds its pointer. Its scope and semantics follow.
size_t AtomicPointerPosition(spv::Op op);

/// What decides the feature that an atomic instruction needs.
struct AtomicKind {
  spv::Op op = spv::Op::OpNop;
  uint32_t bits = 32;
  bool is_float = false;
  bool is_local = false;
};

/// Such as "shaderSharedInt64Atomics", or nothing if every device has this atomic.
std::string AtomicFeature(const AtomicKind& atomic);

/// Adds a feature for each capability that `features` does not grant yet, and sorts them.
void GrantCapabilities(std::span<const spv::Capability> capabilities,
                       std::vector<std::string>& features);

}  // namespace clprintf2vk::spirv
