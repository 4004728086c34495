#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/target.h"
#include "runner/compile/language.h"

namespace clprintf2vk {

struct SourceOptions {
  std::optional<Language> language{};  ///< Overrides the extension.
  std::vector<std::string> defines{};  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_folders{};
  std::vector<std::string> forced_includes{};  ///< Files to read before the source.
  bool hide_warnings = false;
  bool warnings_are_errors = false;
  bool list_prerequisites = false;
  std::string entry{};  ///< The function of an HLSL shader. It may be empty if there is just one.
  std::string cuda_standard = "c++17";  ///< For CUDA and HIP. It is nvcc's default.
  // The rest apply to OpenCL alone.
  std::string standard = "CL3.0";
  std::string optimization = "2";       ///< What follows -O.
  std::vector<std::string> cl_flags{};  ///< Such as -cl-fast-relaxed-math.
  bool has_32_bit_addresses = false;
  /// Run Clang once more to learn which parameters are unsigned, even behind a typedef.
  bool resolve_parameter_types = false;
  /// Tell the names and signs of structs' members. If there are any, Clang may run once more.
  bool name_struct_members = false;
  /// The module is for Link, so run Clang once more to learn which functions are `inline`.
  bool for_linking = false;
  /// The module is for TranslateOptions::check_bounds, so the optimizer leaves out the steps that
  /// would most often hide a bad access or its line.
  bool for_checks = false;
  /// No kernel but this one will run, so the others may come out empty.
  std::string only_kernel{};
  /// What the device lacks, as in Target. The macros of the extensions that need it stay undefined.
  std::set<std::string, std::less<>> missing_features{};
};

struct LoadedModule {
  std::vector<uint32_t> words;
  std::string diagnostics;  ///< The compiler's warnings, as it wrote them.
  /// On request, the files that the source includes, as they follow the colon of a Make rule.
  std::string prerequisites{};

  std::string Bytes() const {
    return {reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes()};
  }
};

/// The module in a file of any Language; "-" is standard input.
/// Throws an Error that carries the compiler's own messages if the source does not compile.
LoadedModule LoadModule(const std::string& path, const SourceOptions& options = {});

/// Likewise for a device, which sets SourceOptions::missing_features. It is asked for last, so that
/// it can be opening meanwhile.
LoadedModule LoadModule(const std::string& path, SourceOptions options,
                        const std::function<const Target&()>& target);

/// Compiles an OpenCL C file with the toolchain that FindOpenClToolchain gives.
LoadedModule CompileOpenCl(const std::string& path, const SourceOptions& options = {});

/// Whether these SourceOptions::missing_features can change what CompileOpenCl makes.
bool DependsOnFeatures(const std::set<std::string, std::less<>>& missing);
/// False if they take away this OpenCL extension or feature, such as "cl_khr_fp64".
bool HasExtension(const std::set<std::string, std::less<>>& missing, std::string_view name);

/// Compiles a GLSL compute shader. `path` names it in messages and anchors its #includes.
LoadedModule CompileGlsl(std::string_view text, const std::string& path,
                         const SourceOptions& options = {});

/// Likewise for HLSL. If two resources would share a binding, all are numbered in the order of
/// their declarations, from 0 in each space.
LoadedModule CompileHlsl(std::string_view text, const std::string& path,
                         const SourceOptions& options = {});

/// Assembles SPIR-V text. `path` names it in messages.
std::vector<uint32_t> Assemble(std::string_view text, const std::string& path);

std::string Disassemble(std::span<const uint32_t> module);

/// A path as a Make rule spells it.
std::string EscapeForMake(std::string_view path);

/// The text of a source file or of a file that it includes.
std::string ReadSource(const std::string& path);

}  // namespace clprintf2vk
