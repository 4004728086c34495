#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "clprintf2vk/address_map.h"
#include "runner/runtime/address_space.h"
#include "runner/runtime/object_numbers.h"
#include "runner/runtime/translated_module.h"
#include "runner/vulkan/buffer.h"
#include "runner/vulkan/image.h"

namespace clprintf2vk::runtime {

using SharedBuffer = std::shared_ptr<vulkan::Buffer>;

/// The buffers that a checked launch may reach, in the order of their object numbers
/// (clprintf2vk/pointer.h). A number that is not in use has a null entry.
using ObjectList = std::vector<SharedBuffer>;

/// A module on a device, with its program-scope data. Any thread may use it.
class ResidentModule {
 public:
  ResidentModule(std::shared_ptr<vulkan::Context> context,
                 std::shared_ptr<const TranslatedModule> translated);

  const std::shared_ptr<vulkan::Context>& context() const { return context_; }
  const TranslatedModule& translated() const { return *translated_; }
  uint64_t data_address() const { return data_address_; }
  /// The first words of the program's data, as a texel buffer.
  vulkan::OwnedBufferView ViewOfData(uint32_t words) const;
  /// The memory of one of Reflection::program_variables.
  SharedBuffer Variable(size_t index) const;
  /// Takes up those of another translation of the same module, if it has the same ones.
  bool ShareVariables(const ResidentModule& other);

  /// Makes it as good as new. No launch of it may be queued.
  void Reset();

  /// Gives each of `buffers` an object number if it has none. A buffer keeps its number, so a
  /// pointer that one launch stores is good in the next.
  ObjectList NumberObjects(std::span<const SharedBuffer> buffers);
  /// The pointer by which a kernel knows `buffer`.
  uint64_t PointerTo(const SharedBuffer& buffer, const ObjectList& objects) const;
  std::vector<std::array<uint64_t, 2>> ObjectTable(const ObjectList& objects) const;

  /// Where a 32-bit module sees `buffer`. Throws Error if there is no room for it.
  uint32_t AddressOf(const SharedBuffer& buffer);
  std::vector<AddressMapRow> AddressMap(const ObjectList& objects);

 private:
  uint64_t PointerToVariable(size_t index) const;

  std::shared_ptr<vulkan::Context> context_;
  std::shared_ptr<const TranslatedModule> translated_;
  SharedBuffer data_;
  uint64_t data_address_ = 0;
  std::mutex mutex_;
  ObjectNumbers numbers_;
  AddressSpace addresses_;
};

}  // namespace clprintf2vk::runtime
