#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "runner/attempt.h"
#include "runner/vulkan/buffer.h"
#include "runner/vulkan/pipeline.h"

namespace clprintf2vk {

/// One attempt's Vulkan objects. It owns all that Run touches, so a kernel that never ends can be
/// left running.
class Dispatch {
 public:
  /// Uploads the arguments and compiles the pipelines.
  Dispatch(std::shared_ptr<vulkan::Context> context, std::shared_ptr<Exchange> exchange,
           const Job& job);
  Dispatch(const Dispatch&) = delete;
  Dispatch& operator=(const Dispatch&) = delete;
  ~Dispatch();

  /// Returns when the kernel has ended.
  void Run();
  /// After Run, brings the counters, records and buffers into the exchange.
  void Collect(const Job& job);
  /// Brings in what can be read of the records while the device is busy or lost.
  void Salvage();

 private:
  struct Step {
    VkPipeline pipeline = VK_NULL_HANDLE;
    std::vector<std::byte> push_constants;
    Extent groups{};
  };
  /// The values of the launch fields that are addresses.
  struct Addresses {
    uint64_t program_data = 0;
    uint64_t argument_block = 0;
    uint64_t object_table = 0;
  };

  vulkan::Buffer& Upload(std::span<const std::byte> bytes);
  /// A buffer for part of the exchange: the same memory if the device allows, or else its own.
  vulkan::Buffer& Mirror(const HostMemory& memory);
  void PlaceStream(const Job& job, std::vector<vulkan::BufferBinding>& bindings);
  void PlaceBuffers(const Job& job, std::vector<vulkan::BufferBinding>& bindings);
  uint64_t PlaceProgramData(const Reflection& reflection);
  uint64_t PlaceObjectTable(const Job& job, uint64_t program_data);
  std::vector<std::byte> ArgumentBlock(const Job& job) const;
  void PlanSteps(const Job& job, const Addresses& addresses, std::span<const std::byte> block);
  void Submit(const Step& step, const Extent& groups);

  std::shared_ptr<vulkan::Context> context_;
  std::shared_ptr<Exchange> exchange_;
  bool in_place_;
  transport::StreamOptions stream_options_;
  transport::PieceReceiver receiver_;
  std::deque<vulkan::Buffer> buffers_;
  std::vector<vulkan::Buffer*> arguments_;
  vulkan::Buffer* stream_ = nullptr;
  vulkan::Buffer* counters_ = nullptr;
  std::optional<vulkan::ComputeShader> shader_;
  std::vector<Step> steps_;
};

}  // namespace clprintf2vk
