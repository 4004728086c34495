#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "runner/opencl/answer.h"

namespace clprintf2vk::opencl {

/// The base of each kind of object that the host retains and releases.
///
/// Objects own each other through shared pointers, and the host's references together are one more
/// owner. A handle is looked up and never followed, so a wrong or stale one gives `kInvalid`.
template <typename Self, typename Handle, cl_int kInvalid>
class Object : public Handle, public std::enable_shared_from_this<Self> {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  /// Null unless the handle names a live object of this kind.
  static std::shared_ptr<Self> Find(const Handle* handle) {
    const std::lock_guard lock(registry().mutex);
    const auto found = registry().objects.find(handle);
    return found != registry().objects.end() ? found->second->weak_from_this().lock() : nullptr;
  }

  static std::shared_ptr<Self> From(const Handle* handle, cl_int otherwise = kInvalid) {
    std::shared_ptr<Self> object = Find(handle);
    Require(object != nullptr, otherwise);
    return object;
  }

  /// Gives the host a reference.
  Handle* Share() {
    const std::lock_guard lock(registry().mutex);
    registry().objects.emplace(this, this);
    is_registered_ = true;
    if (references_++ == 0) held_by_host_ = this->shared_from_this();
    return this;
  }

  static cl_int Retain(const Handle* handle) {
    return Guard([&] { From(handle)->Share(); });
  }

  static cl_int Release(const Handle* handle) {
    // A child that only exits still runs its parent's destructors.
    if (IsForkedChild()) return CL_SUCCESS;
    return Guard([&] {
      const std::shared_ptr<Self> self = From(handle);
      Object& object = *self;
      const std::lock_guard lock(registry().mutex);
      Require(object.references_ > 0, kInvalid);
      if (--object.references_ == 0) object.held_by_host_.reset();
    });
  }

  static cl_int Query(const Handle* handle, cl_uint name, const Reply& reply) {
    return Guard([&] { reply.Send(From(handle)->Info(name)); });
  }

  const Handle* handle() const { return this; }

 protected:
  ~Object() {
    if (!is_registered_) return;
    const std::lock_guard lock(registry().mutex);
    registry().objects.erase(this);
  }

  /// An object that the host has let go of lives on while another needs it.
  Answer ReferenceCount() const {
    const std::lock_guard lock(registry().mutex);
    return Uint(std::max(references_, 1U));
  }

 private:
  friend Self;
  Object() = default;

  struct Registry {
    std::mutex mutex;
    std::unordered_map<const Handle*, Object*> objects;
  };
  /// It is never destroyed, because the host may release objects from its own exit handlers.
  static Registry& registry() {
    static Registry& instance = *new Registry;
    return instance;
  }

  bool is_registered_ = false;
  cl_uint references_ = 0;
  std::shared_ptr<Self> held_by_host_;
};

}  // namespace clprintf2vk::opencl
