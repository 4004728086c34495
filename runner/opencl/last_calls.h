#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "runner/opencl/status.h"

namespace clprintf2vk::opencl {

/// The host's destructor callbacks for one object. They run as this is destroyed, newest first.
class LastCalls {
 public:
  ~LastCalls();

  /// For the object's destructor, when no other thread can add one.
  bool empty() const { return calls_.empty(); }

  template <typename Handle>
  void Add(void (*callback)(Handle, void*), Handle handle, void* user_data) {
    Require(callback != nullptr, CL_INVALID_VALUE);
    const std::lock_guard lock(mutex_);
    calls_.emplace_back([=] { callback(handle, user_data); });
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> calls_;
};

}  // namespace clprintf2vk::opencl
