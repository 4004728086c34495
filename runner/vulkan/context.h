#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "runner/vulkan/address_book.h"
#include "runner/vulkan/instance.h"
#include "runner/vulkan/physical_device.h"

namespace clprintf2vk::vulkan {

class Staging;

/// An open device and its one Vulkan queue. Any thread may use it.
class Context {
 public:
  Context(std::shared_ptr<Instance> instance, PhysicalDevice physical);
  ~Context();

  VkDevice device() const { return device_.get(); }
  const PhysicalDevice& physical() const { return physical_; }
  Instance& instance() const { return *instance_; }
  AddressBook& addresses() { return addresses_; }
  /// Made when it is first asked for.
  Staging& staging();

  void Submit(VkCommandBuffer commands, VkFence fence);
  /// Returns once the layer has delivered the messages of all that was submitted.
  void WaitForLayer();

  /// Counts the times that work was left running. All later work waits behind it.
  void NoteAbandonment() { ++abandonments_; }
  uint64_t abandonments() const { return abandonments_; }

 private:
  std::shared_ptr<Instance> instance_;
  PhysicalDevice physical_;
  OwnedDevice device_;
  std::mutex queue_mutex_;
  VkQueue queue_ = VK_NULL_HANDLE;
  std::atomic<uint64_t> abandonments_ = 0;
  AddressBook addresses_;
  std::mutex staging_mutex_;
  std::unique_ptr<Staging> staging_;
};

/// Opens the device that `options` ask for, in an instance of its own.
std::shared_ptr<Context> OpenContext(const RuntimeOptions& options, LayerUse layer);

}  // namespace clprintf2vk::vulkan
