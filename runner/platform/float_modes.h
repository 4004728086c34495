#pragma once

#include <cfenv>

namespace clprintf2vk {

/// While it lives, floats round and underflow as usual and trap on nothing, whatever the host
/// chose. Compilers fold constants on the calling thread, and threads that start meanwhile inherit
/// it.
class UsualFloatModes {
 public:
  UsualFloatModes() {
    fegetmode(&hosts_);
    fesetmode(FE_DFL_MODE);
  }
  UsualFloatModes(const UsualFloatModes&) = delete;
  UsualFloatModes& operator=(const UsualFloatModes&) = delete;
  ~UsualFloatModes() { fesetmode(&hosts_); }

 private:
  femode_t hosts_{};
};

}  // namespace clprintf2vk
