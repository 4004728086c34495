#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "clprintf2vk/launch.h"
#include "clprintf2vk/translate.h"

// A device that stays open, for a program that launches many kernels. It starts no process and
// leaves the environment alone.
//
// Runtime, DeviceBuffer, DeviceModule and DeviceKernel are handles. A copy names the same object,
// which lives as long as a handle or a queued launch needs it, and any thread may use one.

namespace clprintf2vk {

namespace vulkan {
class Buffer;
class Context;
}  // namespace vulkan
namespace runtime {
struct Handles;
class ResidentKernel;
class ResidentModule;
}  // namespace runtime

struct DeviceLimits {
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  /// A CPU's cores. Vulkan does not tell those of a GPU, which is given a typical number.
  uint32_t compute_units = 0;
  uint32_t subgroup_size = 0;
  uint32_t max_group_items = 0;  ///< In all, and in any one dimension.
  uint64_t local_memory_bytes = 0;
  uint64_t memory_bytes = 0;
  uint64_t max_buffer_bytes = 0;
  /// Kernels work in the host's own pages, so every buffer is mapped, at its device address.
  bool shares_host_memory = false;
};

class Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options = {});

  DeviceInfo info() const;
  const Target& target() const;
  DeviceLimits limits() const;

 private:
  friend struct runtime::Handles;

  explicit Runtime(std::shared_ptr<vulkan::Context> context) : context_(std::move(context)) {}

  std::shared_ptr<vulkan::Context> context_;
};

/// Memory that stays on the device. It starts as zeros.
class DeviceBuffer {
 public:
  enum class Memory {
    kDevice,
    kHost,  ///< Always mapped. A GPU reaches it over the bus.
  };

  DeviceBuffer(const Runtime& runtime, uint64_t size, Memory memory = Memory::kDevice);

  /// The same memory as a smaller buffer, whose ends are the bounds that checks go by.
  DeviceBuffer Part(uint64_t offset, uint64_t size) const;

  uint64_t size() const;
  /// Empty if the host cannot reach it. No queued command may be using the bytes that it touches.
  std::span<std::byte> mapped() const;
  /// What a pointer to it holds in memory, for a module with ModuleOptions::host_addresses. It is
  /// that of mapped(), if there is one. From now on any launch may reach the buffer.
  uint64_t address() const;

 private:
  friend struct runtime::Handles;

  explicit DeviceBuffer(std::shared_ptr<vulkan::Buffer> buffer) : buffer_(std::move(buffer)) {}

  std::shared_ptr<vulkan::Buffer> buffer_;
};

/// A pointer into a buffer, through which a kernel may reach all of it.
struct DevicePointer {
  DeviceBuffer buffer;
  uint64_t offset = 0;
};

/// The place that an address names, in or just after a live buffer whose address() was taken.
std::optional<DevicePointer> FindAddress(const Runtime& runtime, uint64_t address);

struct ModuleOptions {
  /// The one kernel to translate. Empty means every kernel.
  std::string entry{};
  /// Report bad accesses, traps and failed assertions. It needs an original Kernel module.
  bool check = false;
  /// Values, as bits, for the module's own specialization constants, by id.
  std::map<uint32_t, uint64_t> spec_values{};
  /// As TranslateOptions::check_all. It implies `check`.
  bool check_all = false;
  /// Pointers in memory and in by-value arguments hold DeviceBuffer::address, even with checks,
  /// so the host and other modules can write and follow them.
  bool host_addresses = false;
  /// As in TranslateOptions. A Queue does not try a launch again.
  bool may_spend_iterations = false;
};

/// A module and its program-scope variables, which keep their values from launch to launch.
class DeviceModule {
 public:
  /// `module` is original, and is then translated for the device, or already translated.
  DeviceModule(const Runtime& runtime, std::span<const uint32_t> module,
               const ModuleOptions& options = {});

  const Translation& translation() const;
  /// The memory of a program-scope variable, if the module has one of that name.
  std::optional<DeviceBuffer> FindVariable(std::string_view name) const;

 private:
  friend struct runtime::Handles;

  std::shared_ptr<runtime::ResidentModule> module_;
};

/// A kernel, which keeps the pipeline for each group size that it has been launched with.
class DeviceKernel {
 public:
  /// `name` may be empty if the module has one kernel.
  explicit DeviceKernel(const DeviceModule& module, const std::string& name = {});

  const Kernel& description() const;

 private:
  friend struct runtime::Handles;

  std::shared_ptr<runtime::ResidentKernel> kernel_;
};

/// A scalar, vector or by-value struct, laid out as Parameter::fields says.
struct DeviceValue {
  /// The eight bytes at `offset` become the address of `buffer`.
  struct Pointer {
    uint32_t offset = 0;
    DeviceBuffer buffer;
  };

  template <typename T>
  static DeviceValue Of(const T& value) {
    const auto bytes = std::as_bytes(std::span(&value, 1));
    return {{bytes.begin(), bytes.end()}, {}};
  }

  std::vector<std::byte> bytes;
  std::vector<Pointer> pointers;
};

/// An image or a texture: a buffer with a shape. Other launches may use the buffer as it is.
struct DeviceImage {
  DeviceBuffer buffer;
  ImageShape shape;
  std::optional<Sampler> sampler{};  ///< Only for a shader's texture with a combined sampler.
};

using DeviceArgument = std::variant<DeviceValue, DeviceBuffer, LocalArgument, NullArgument,
                                    DeviceImage, Sampler, DevicePointer>;

struct QueueOptions {
  /// How long one call may wait for the device. The kernel is then abandoned, and keeps running.
  std::optional<std::chrono::duration<double>> timeout{};
  /// Becomes true, from any thread or a signal handler, to end a wait as a timeout does.
  const std::atomic<bool>* cancel = nullptr;
  WarningCallback on_warning{};
  /// A lower limit than kMaxRecordBytes, for each launch.
  uint64_t max_record_bytes = kMaxRecordBytes;
};

/// Carries out commands once each, in order. Use it from one thread at a time.
///
/// The launches' text goes to `output`, in their order, during any call that has to wait for them.
/// The callbacks must not use the queue. A launch that fails does not stop later ones: its Error
/// comes from the next Finish, Read or Write. After a timeout, a cancellation or the loss of the
/// device, the call that was waiting throws, and the queue refuses everything from then on.
class Queue {
 public:
  Queue(const Runtime& runtime, Output output, QueueOptions options = {});
  Queue(Queue&&) noexcept;
  Queue& operator=(Queue&&) noexcept;
  /// Waits for what is queued and delivers its text. Call Finish first to learn of failures.
  ~Queue();

  /// Copies the arguments. Throws Error, with nothing queued, if the launch is refused.
  void Enqueue(const DeviceKernel& kernel, std::span<const DeviceArgument> arguments,
               const Launch& launch);
  /// The two ranges must not overlap.
  void Copy(const DeviceBuffer& from, uint64_t from_offset, const DeviceBuffer& to,
            uint64_t to_offset, uint64_t size);

  /// Hands what is queued to the device, which otherwise gets it in batches.
  void Flush();
  /// Returns when everything has run and its text is delivered.
  void Finish();

  /// Each calls Finish first, and returns when the bytes are copied.
  void Write(const DeviceBuffer& buffer, std::span<const std::byte> bytes, uint64_t offset = 0);
  void Read(const DeviceBuffer& buffer, std::span<std::byte> bytes, uint64_t offset = 0);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace clprintf2vk
