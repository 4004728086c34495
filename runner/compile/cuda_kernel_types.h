#pragma once

#include <string_view>
#include <vector>

#include "runner/compile/describe_parameters.h"

namespace clprintf2vk {

/// The parameters of the kernels in LLVM's text, for DescribePointees. Clang gives CUDA no metadata
/// for them, so they come from the mangled name. An `extern "C"` kernel's are spelled with
/// kParameterTrait.
std::vector<KernelTypes> CudaKernelTypes(std::string_view llvm_text);

inline constexpr std::string_view kParameterTrait = R"(
template <class, int> struct __clprintf2vk_parameter;
template <class __First, class... __Rest, int __index>
struct __clprintf2vk_parameter<void(__First, __Rest...), __index>
    : __clprintf2vk_parameter<void(__Rest...), __index - 1> {};
template <class __Pointee, class... __Rest>
struct __clprintf2vk_parameter<void(__Pointee*, __Rest...), 0> { using __pointee = __Pointee; };
)";

}  // namespace clprintf2vk
