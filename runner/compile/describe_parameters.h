#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// SPIR-V keeps neither an integer's sign nor which members of a struct only pad it. These ask
// Clang, and leave the answers in the module as the strings that the translator's ParameterHints
// reads. Each runs `clang_command`, the one that made the module, once more. If that tells nothing,
// the module stays as it is.

namespace clprintf2vk {

/// The options that make Clang print the layout of each struct.
inline constexpr std::array kDumpLayouts{"-Xclang", "-fdump-record-layouts", "-Xclang",
                                         "-fdump-record-layouts-canonical"};

/// Adds each struct's true members, and perhaps their names and signs. Without those, it does
/// nothing unless a function takes a struct by value. Clang does not run if `layouts` holds what
/// kDumpLayouts made it print.
void DescribeStructs(std::vector<uint32_t>& module, std::vector<std::string> clang_command,
                     bool wants_names, std::optional<std::string> layouts);

/// Likewise for every struct in `layouts`, whose name in the module starts with `prefix`.
void DescribeLayouts(std::vector<uint32_t>& module, std::string_view layouts, bool wants_names,
                     std::string_view prefix = "");

struct KernelTypes {
  std::string name;
  std::vector<std::string> types;  ///< Of its parameters, with typedefs resolved.
};

/// Adds and returns each kernel's parameter types. Clang does not run if there is `llvm_text`.
std::vector<KernelTypes> DescribeParameterTypes(std::vector<uint32_t>& module,
                                                std::vector<std::string> clang_command,
                                                std::optional<std::string> llvm_text);

/// The options that take `inline` out of a source, so that each function has a body.
inline constexpr std::array kWithoutInline{"-Dinline=", "-D__inline=", "-D__inline__="};

/// Gives LinkOnceODR linkage to the functions that are exported only because of kWithoutInline.
void MarkInlineFunctions(std::vector<uint32_t>& module, std::vector<std::string> clang_command);

}  // namespace clprintf2vk
