#include "runner/opencl/last_calls.h"

#include "runner/opencl/callback_thread.h"

namespace clprintf2vk::opencl {

LastCalls::~LastCalls() {
  for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) Guard([&] { CallHost(*call); });
}

}  // namespace clprintf2vk::opencl
