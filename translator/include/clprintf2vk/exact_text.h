#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "clprintf2vk/message.h"
#include "clprintf2vk/reflection.h"

// Exact printf text for a program that has its own Vulkan device and debug callback.

namespace clprintf2vk {

/// One kernel of a translated module, with DebugPrintf calls that carry raw operands for a
/// MessageDecoder in place of readable text. It needs no descriptor or feature beyond the kernel's.
std::vector<uint32_t> PrepareExactText(std::span<const uint32_t> translated, const Kernel& kernel);

/// Turns the layer's messages from such a module into the text that C would print.
class MessageDecoder {
 public:
  explicit MessageDecoder(const Reflection& reflection);
  MessageDecoder(MessageDecoder&&) noexcept;
  MessageDecoder& operator=(MessageDecoder&&) noexcept;
  ~MessageDecoder();

  /// Takes the `pMessage` of each debug-utils callback, in order and from one thread at a time, and
  /// returns false if it is not ours. A long call takes several messages, and `callback` runs when
  /// the last arrives. Work-items are counted from the start of the range, without its offset.
  bool Decode(std::string_view layer_message, const MessageCallback& callback);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clprintf2vk
