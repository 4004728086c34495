#include "translator/spirv/device_addresses.h"

namespace clprintf2vk::spirv {
namespace {

/// From this version neither needs its extension.
constexpr uint32_t kCoreVersion = 0x00010500;

}  // namespace

void UseDeviceAddresses(Editor& module) {
  module.Capability(spv::Capability::Int64);
  module.Capability(spv::Capability::PhysicalStorageBufferAddresses);
  if (module.version() < kCoreVersion) module.Extension("SPV_KHR_physical_storage_buffer");
  module[Section::kMemoryModel].at(1) = Word(spv::AddressingModel::PhysicalStorageBuffer64);
}

void UseByteAccess(Editor& module) {
  module.Capability(spv::Capability::StorageBuffer8BitAccess);
  if (module.version() < kCoreVersion) module.Extension("SPV_KHR_8bit_storage");
}

}  // namespace clprintf2vk::spirv
