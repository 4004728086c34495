#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "runner/opencl/status.h"

// What the clGet...Info functions give back. A query's type is part of the API, so each is named.

namespace clprintf2vk::opencl {

using Answer = std::vector<std::byte>;

template <typename Range>
Answer List(const Range& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

template <typename T>
Answer One(const T& value) {
  return List(std::span(&value, 1));
}

inline Answer Bool(bool value) { return One<cl_bool>(value ? CL_TRUE : CL_FALSE); }
inline Answer Uint(cl_uint value) { return One(value); }
inline Answer Ulong(cl_ulong value) { return One(value); }
inline Answer Size(size_t value) { return One(value); }
inline Answer Pointer(const void* value) { return One(value); }

inline Answer Text(std::string_view text) {
  Answer answer = List(text);
  answer.push_back(std::byte{0});
  return answer;
}

/// Where an answer goes: the last three parameters of every query.
struct Reply {
  size_t room;
  void* value;
  size_t* size;

  void Send(const Answer& answer) const {
    Require(value == nullptr || room >= answer.size(), CL_INVALID_VALUE);
    if (value != nullptr) std::ranges::copy(answer, static_cast<std::byte*>(value));
    Store(size, answer.size());
  }
};

}  // namespace clprintf2vk::opencl
