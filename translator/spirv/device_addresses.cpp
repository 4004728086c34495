#include "translator/spirv/device_addresses.h"

namespace clprintf2vk::spirv {

void UseDeviceAddresses(Editor& module) {
  constexpr uint32_t kCoreVersion = 0x00010500;
  module.Capability(spv::Capability::Int64);
  module.Capability(spv::Capability::PhysicalStorageBufferAddresses);
  if (module.version() < kCoreVersion) module.Extension("SPV_KHR_physical_storage_buffer");
  module[Section::kMemoryModel].at(1) = Word(spv::AddressingModel::PhysicalStorageBuffer64);
}

}  // namespace clprintf2vk::spirv
