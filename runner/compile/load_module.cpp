#include <filesystem>
#include <list>

#include "clprintf2vk/fail.h"
#include "clprintf2vk/translate.h"
#include "runner/compile/compile_cuda.h"
#include "runner/compile/readable_again.h"
#include "runner/compile/source.h"
#include "runner/compile/text_in_memory.h"
#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

/// Assembly takes several times the room of the module that it spells.
constexpr uint64_t kMaxSourceBytes = 4 * kMaxModuleBytes;

std::string NameInMessages(const std::string& path) {
  return path == kStandardStream ? "<stdin>" : path;
}

LoadedModule CompileForDevice(const std::string& path, SourceOptions options,
                              const std::function<const Target&()>& target) {
  // Most devices have every feature that source can test for, so compiling does not wait to learn.
  LoadedModule module = CompileOpenCl(path, options);
  if (!target || !DependsOnFeatures(target().missing_features)) return module;
  options.missing_features = target().missing_features;
  return CompileOpenCl(path, options);
}

LoadedModule LoadCuda(const std::string& path, SourceOptions options) {
  std::list<TextInMemory> texts;
  const std::string readable = ReadableAgain(path, options, texts);
  return CompileCuda(readable, LanguageOf(path, options.language), options);
}

LoadedModule LoadOpenCl(std::string path, SourceOptions options,
                        const std::function<const Target&()>& target) {
  std::list<TextInMemory> texts;
  path = ReadableAgain(std::move(path), options, texts);
  if (IsCppStandard(options.standard)) {
    // Without this, Clang 15 refuses a kernel's pointer to a template that it has yet to
    // instantiate.
    texts.emplace_back(
        "#pragma OPENCL EXTENSION __cl_clang_non_portable_kernel_param_types : enable\n");
    options.forced_includes.insert(options.forced_includes.begin(), texts.back().path());
  }
  return CompileForDevice(path, std::move(options), target);
}

LoadedModule LoadBinary(const std::string& path) {
  for (const char* other : {".cpp", ".mlir", ".zig"}) {
    if (ExtensionOf(path) != other) continue;
    Fail(ErrorCode::kUnsupported,
         "only OpenCL, CUDA, HIP, GLSL, HLSL and SPIR-V assembly are compiled here\n"
         "  note: make a .spv with the language's own compiler, as producers.md in the manual "
         "shows, or name one of those with -x");
  }
  const std::string bytes = ReadFile(path, kMaxModuleBytes);
  return {LoadWords(std::as_bytes(std::span(bytes)))};
}

}  // namespace

std::string EscapeForMake(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

std::string ReadableAgain(std::string path, SourceOptions& options,
                          std::list<TextInMemory>& texts) {
  if (path == "/dev/stdin") path = kStandardStream;
  std::error_code ignored;
  if (path != kStandardStream && !std::filesystem::is_fifo(path, ignored)) return path;
  options.include_folders.insert(options.include_folders.begin(), ".");
  return texts
      .emplace_back(fmt::format("#line 1 \"{}\"\n{}", NameInMessages(path), ReadSource(path)))
      .path();
}

std::string ReadSource(const std::string& path) {
  return DecodeText(ReadFile(path, kMaxSourceBytes));
}

LoadedModule LoadModule(const std::string& path, const SourceOptions& options) {
  return LoadModule(path, options, {});
}

LoadedModule LoadModule(const std::string& path, SourceOptions options,
                        const std::function<const Target&()>& target) {
  switch (LanguageOf(path, options.language)) {
    case Language::kBinary: return LoadBinary(path);
    case Language::kAssembly: return {Assemble(ReadSource(path), NameInMessages(path))};
    case Language::kGlsl: return CompileGlsl(ReadSource(path), NameInMessages(path), options);
    case Language::kHlsl: return CompileHlsl(ReadSource(path), NameInMessages(path), options);
    case Language::kCuda:
    case Language::kHip: return LoadCuda(path, std::move(options));
    case Language::kOpenClCpp:
      if (!IsCppStandard(options.standard)) options.standard = "CLC++2021";
      break;
    case Language::kOpenClC: break;
  }
  return LoadOpenCl(path, std::move(options), target);
}

}  // namespace clprintf2vk
