#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace clprintf2vk::vulkan {

class Buffer;

/// The buffers whose Buffer::host_address a program has been told. It keeps none of them alive.
/// Any thread may use it.
class AddressBook {
 public:
  void Add(const std::shared_ptr<Buffer>& buffer);
  /// The buffer that `address` lies in or just after, or null.
  std::shared_ptr<Buffer> Find(uint64_t address);
  /// In the order of their addresses.
  std::vector<std::shared_ptr<Buffer>> List();

 private:
  void ForgetFreed();

  std::mutex mutex_;
  std::map<uint64_t, std::weak_ptr<Buffer>> buffers_;
  size_t live_when_counted_ = 0;
};

}  // namespace clprintf2vk::vulkan
