#pragma once

#include <string>
#include <vector>

#include "clprintf2vk/translate.h"
#include "tests/support/kernels.h"

namespace clprintf2vk::test {

template <typename T>
std::string Bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

struct Shown {
  std::string text;
  std::vector<std::string> messages;
  std::string warnings;
  Translation translation;
};

/// What a program with none of our code shows for one group of the module's first kernel.
Shown Show(const Module& module, const std::vector<std::string>& arguments = {}, uint32_t items = 1,
           const TranslateOptions& options = {});

}  // namespace clprintf2vk::test
