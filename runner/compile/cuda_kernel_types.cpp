#include "runner/compile/cuda_kernel_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "clprintf2vk/demangle.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// The items of the list that `text` starts with, after its opening bracket.
std::vector<std::string> ItemsOf(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char c : text) {
    if (std::string_view("(<[{").find(c) != kNowhere) ++depth;
    if (std::string_view(")>]}").find(c) != kNowhere && --depth < 0) break;
    if (depth == 0 && c == ',') {
      items.emplace_back();
    } else if (c != ' ' || !items.back().empty()) {
      items.back() += c;
    }
  }
  return items;
}

/// `parameters` are as LLVM has them.
std::vector<std::string> TypesOf(const std::string& kernel,
                                 const std::vector<std::string>& parameters) {
  const std::string text = Demangle(kernel);
  const size_t open = DropSuffix(text, '(', ')').size();
  std::vector<std::string> types(parameters.size());
  if (open != text.size()) types = ItemsOf(text.substr(open + 1));
  if (types.size() != parameters.size()) return {};
  for (size_t i = 0; i < types.size(); ++i) {
    const bool is_pointer = parameters[i].starts_with("ptr ") &&
                            parameters[i].find(" byval(") == kNowhere &&
                            parameters[i].find(" byref(") == kNowhere;
    if (!is_pointer) {
      types[i].clear();
    } else if (types[i].empty()) {
      types[i] = fmt::format("__clprintf2vk_parameter<decltype({}), {}>::__pointee*", kernel, i);
    } else if (const size_t array = types[i].find(" (*) ["); array != kNowhere) {
      types[i] = types[i].erase(array, 5) + "*";
    } else if (types[i].ends_with(" const*")) {
      types[i].erase(types[i].rfind(' ')) += '*';
    }
  }
  return types;
}

}  // namespace

std::vector<KernelTypes> CudaKernelTypes(std::string_view llvm_text) {
  std::vector<KernelTypes> kernels;
  for (size_t at = 0; (at = llvm_text.find("\ndefine ", at)) != kNowhere;) {
    ++at;
    const std::string_view line = llvm_text.substr(at, llvm_text.find('\n', at) - at);
    constexpr std::string_view kKernel = " spir_kernel void @";
    const size_t label = line.find(kKernel);
    if (label == kNowhere) continue;
    const std::string_view rest = line.substr(label + kKernel.size());
    const std::string name(rest.substr(0, rest.find('(')));
    kernels.push_back({name, TypesOf(name, ItemsOf(rest.substr(name.size() + 1)))});
  }
  return kernels;
}

}  // namespace clprintf2vk
