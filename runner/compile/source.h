#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clprintf2vk {

struct SourceOptions {
  std::vector<std::string> defines{};  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_folders{};
  bool list_prerequisites = false;
  // The rest apply to OpenCL C alone.
  std::string standard = "CL3.0";
  std::string optimization = "2";       ///< What follows -O.
  std::vector<std::string> cl_flags{};  ///< Such as -cl-fast-relaxed-math.
  /// Run Clang once more to learn which parameters are unsigned, even behind a typedef.
  bool resolve_parameter_types = false;
  /// The module is for TranslateOptions::check_bounds, so the optimizer leaves out the steps that
  /// would most often hide a bad access or its line.
  bool for_checks = false;
  /// What the device lacks, as in Target. The macros of the extensions that need it stay undefined.
  std::set<std::string, std::less<>> missing_features{};
};

struct LoadedModule {
  std::vector<uint32_t> words;
  std::string diagnostics;  ///< The compiler's warnings, as it wrote them.
  /// On request, the files that the source includes, as they follow the colon of a Make rule.
  std::string prerequisites;
};

/// The module in a .cl, .comp or .spvasm file, or else a binary one; "-" is standard input.
/// Throws an Error that carries the compiler's own messages if the source does not compile.
LoadedModule LoadModule(const std::string& path, const SourceOptions& options = {});

/// Compiles an OpenCL C file with the toolchain that FindOpenClToolchain gives.
LoadedModule CompileOpenCl(const std::string& path, const SourceOptions& options = {});

/// Whether these SourceOptions::missing_features can change what CompileOpenCl makes.
bool DependsOnFeatures(const std::set<std::string, std::less<>>& missing);

/// Compiles a GLSL compute shader. `path` names it in messages and anchors its #includes.
LoadedModule CompileGlsl(std::string_view text, const std::string& path,
                         const SourceOptions& options = {});

/// Assembles SPIR-V text. `path` names it in messages.
std::vector<uint32_t> Assemble(std::string_view text, const std::string& path);

std::string Disassemble(std::span<const uint32_t> module);

/// A path as a Make rule spells it.
std::string EscapeForMake(std::string_view path);

/// The text of a source file or of a file that it includes.
std::string ReadSource(const std::string& path);

}  // namespace clprintf2vk
