#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// SPIR-V keeps neither an integer's sign nor which members of a struct only pad it. These read
// Clang's output, and leave the answers in the module as the strings that the translator's
// ParameterHints reads.

namespace clprintf2vk {

/// The options that make Clang print the layout of each struct.
inline constexpr std::array kDumpLayouts{"-Xclang", "-fdump-record-layouts", "-Xclang",
                                         "-fdump-record-layouts-canonical"};

/// Adds each struct's true members, and perhaps their names and signs. Without those, it does
/// nothing unless a function takes a struct by value. `layouts` is what kDumpLayouts made Clang
/// print.
void DescribeStructs(std::vector<uint32_t>& module, std::string_view layouts, bool wants_names);

/// Likewise for every struct in `layouts`, whose name in the module starts with `prefix`.
void DescribeLayouts(std::vector<uint32_t>& module, std::string_view layouts, bool wants_names,
                     std::string_view prefix = "");

struct KernelTypes {
  std::string name;
  std::vector<std::string> types;  ///< Of its parameters, with typedefs resolved.
};

/// Adds and returns each kernel's parameter types.
std::vector<KernelTypes> DescribeParameterTypes(std::vector<uint32_t>& module,
                                                std::string_view llvm_text);

/// The options that take `inline` out of a source, so that each function has a body.
inline constexpr std::array kWithoutInline{"-Dinline=", "-D__inline=", "-D__inline__="};

/// Gives LinkOnceODR linkage to the functions that are exported only because of kWithoutInline.
/// It runs `clang_command`, the one that made the module, once more.
void MarkInlineFunctions(std::vector<uint32_t>& module, std::vector<std::string> clang_command);

}  // namespace clprintf2vk
