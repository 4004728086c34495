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
#include <variant>
#include <vector>

#include "clprintf2vk/launch.h"
#include "clprintf2vk/translate.h"

// The CMake package defines this, as the place where the worker was built or installed.
#ifndef CLPRINTF2VK_WORKER_PATH
#define CLPRINTF2VK_WORKER_PATH ""
#endif

// Running one kernel on the caller's own memory. runtime.h is for many launches.

namespace clprintf2vk {

/// One kernel of a module, translated and ready to run any number of times.
class Program {
 public:
  /// `module` is original or already translated. `entry` is a kernel's exact name, and may be empty
  /// if there is just one. With `check`, runs report bad accesses, traps and failed assertions.
  /// Throws Error if that kernel is missing or cannot be translated.
  explicit Program(std::span<const uint32_t> module, std::string entry = {}, bool check = false);

  /// A run translates an original module again unless `options.target` is its device's.
  Program(std::span<const uint32_t> module, TranslateOptions options);

  const Kernel& kernel() const { return translation_->reflection.kernels[kernel_]; }
  const Translation& translation() const { return *translation_; }
  /// Whether the module was an original one, so that Retranslate can be called.
  bool has_original() const { return !original_.empty(); }
  const TranslateOptions& options() const { return options_; }
  /// The same kernel, translated with other options.
  Program Retranslate(TranslateOptions options) const;

 private:
  friend class Device;

  std::vector<uint32_t> original_;
  TranslateOptions options_;
  /// Copies share it, and a Device knows them by it.
  std::shared_ptr<const Translation> translation_;
  size_t kernel_ = 0;
};

/// The caller's memory. It is copied to the device, and back again if the run succeeds. Buffers
/// that start at the same address are one buffer on the device.
struct BufferArgument {
  std::span<std::byte> data;
  bool read_back = true;  ///< False saves the copy back.
};

/// A scalar, vector or by-value struct, laid out as Parameter::fields says.
struct ValueArgument {
  /// The eight bytes at `offset` become the address of `buffer`.
  struct Pointer {
    uint32_t offset = 0;
    BufferArgument buffer;
  };
  std::vector<std::byte> bytes;
  std::vector<Pointer> pointers;
};

/// An image or a texture: a buffer with a shape.
struct ImageArgument {
  BufferArgument buffer;
  ImageShape shape;
  std::optional<Sampler> sampler{};  ///< Only for a shader's texture with a combined sampler.
};

using Argument = std::variant<ValueArgument, BufferArgument, LocalArgument, NullArgument,
                              ImageArgument, Sampler>;

/// An argument with the bytes of `value`.
template <typename T>
Argument ByValue(const T& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return ValueArgument{{bytes.begin(), bytes.end()}, {}};
}

/// An argument for the elements of a vector, array or span, which must outlive the run.
template <typename Range>
Argument ByPointer(Range& elements) {
  return BufferArgument{std::as_writable_bytes(std::span(elements))};
}

enum class Transport {
  kAuto,    ///< On an isolated device, the layer while that is quick. Otherwise direct.
  kLayer,   ///< DebugPrintf and the validation layer's message callback. Always isolated.
  kDirect,  ///< A buffer of our own.
};

struct Progress {
  enum class Stage { kPreparing, kRunning };
  Stage stage = Stage::kPreparing;
  std::chrono::duration<double> elapsed{};  ///< Since Run was called.
};

struct RunOptions {
  Transport transport = Transport::kAuto;
  /// Values, as bits, for the module's own specialization constants, by id.
  std::map<uint32_t, uint64_t> spec_values{};
  /// How long the kernel may run. A process cannot stop its own kernel: unless the device is
  /// isolated, the kernel is abandoned and keeps running until the process ends.
  std::optional<std::chrono::duration<double>> timeout{};
  /// Becomes true, from any thread or a signal handler, to end the run as a timeout does.
  const std::atomic<bool>* cancel = nullptr;
  /// Called on the calling thread several times a second, until output starts.
  std::function<void(const Progress&)> on_progress{};
  /// Receives warnings about the run. Those about the module are in Program::translation().
  WarningCallback on_warning{};
  /// A lower limit than kMaxRecordBytes.
  uint64_t max_record_bytes = kMaxRecordBytes;
  /// No other run is expected, so a worker may close its device while the text is delivered.
  bool is_last = false;
};

struct RunResult {
  std::string device;
  uint64_t calls = 0;           ///< printf calls delivered.
  uint64_t layer_messages = 0;  ///< Messages that came through the layer's callback.
  uint32_t attempts = 1;        ///< A kernel runs once.
  /// Seconds spent making the device, compiling pipelines, running the kernel
  /// (with any compiling that the driver defers until then), and formatting and delivering text.
  double setup_seconds = 0;
  double compile_seconds = 0;
  double kernel_seconds = 0;
  double output_seconds = 0;
};

struct DeviceOptions {
  /// An index into ListDevices or part of a name. Empty picks the best GPU, and failing that a CPU.
  std::string name{};
  /// Do all Vulkan work in a worker process, so that the caller outlives a kernel that crashes a
  /// CPU driver, and a hung kernel really stops.
  bool isolate = false;
  /// Run under the layer's full validation, and fail on any error that it reports.
  bool validate = false;
  /// Act as if the device lacked these features, by Vulkan's names, such as "shaderFloat64".
  std::vector<std::string> masked_features{};
  /// The program clprintf2vk-worker, if it is not beside the running one or on the PATH.
  std::string worker = CLPRINTF2VK_WORKER_PATH;
  /// Have the worker open the device while the caller translates. That is time wasted if the first
  /// run goes through the layer, which opens it in another way.
  bool open_early = false;
};

/// Runs kernels, one at a time. It keeps its Vulkan device, and the pipelines of the latest
/// programs, from run to run.
class Device {
 public:
  explicit Device(DeviceOptions options = {});
  Device(Device&&) noexcept;
  Device& operator=(Device&&) noexcept;
  ~Device();

  /// What to translate for. Throws Error if there is no such device.
  const Target& target();

  /// Runs the kernel, with one argument for each of its parameters, and delivers all it printed.
  ///
  /// Throws Error if the launch is refused. If the kernel faults, fails a check, times out, is
  /// cancelled or prints more than the limit, Run first delivers the output it has, then throws.
  RunResult Run(const Program& program, std::span<const Argument> arguments, const Launch& launch,
                const Output& output, const RunOptions& options = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace clprintf2vk
