#include "runner/opencl/last_calls.h"

#include <ranges>

#include "runner/opencl/callback_thread.h"

namespace clprintf2vk::opencl {

LastCalls::~LastCalls() {
  for (const auto& call : std::views::reverse(calls_)) Guard([&] { CallHost(call); });
}

}  // namespace clprintf2vk::opencl
