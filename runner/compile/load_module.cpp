#include "clprintf2vk/fail.h"
#include "clprintf2vk/translate.h"
#include "runner/compile/source.h"
#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

/// Assembly takes several times the room of the module that it spells.
constexpr uint64_t kMaxSourceBytes = 4 * kMaxModuleBytes;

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

std::string ReadSource(const std::string& path) {
  return DecodeText(ReadFile(path, kMaxSourceBytes));
}

LoadedModule LoadModule(const std::string& path, const SourceOptions& options) {
  const std::string extension = ExtensionOf(path);
  if (extension == ".cl") return CompileOpenCl(path, options);
  if (extension == ".comp") return CompileGlsl(ReadSource(path), path, options);
  if (extension == ".spvasm") return {Assemble(ReadSource(path), path)};
  for (const char* other : {".cu", ".hip", ".cpp", ".mlir", ".zig"}) {
    if (extension != other) continue;
    Fail(ErrorCode::kUnsupported,
         "only .cl, .comp and .spvasm sources are compiled here\n"
         "  note: make a .spv with the language's own compiler, as producers.md in the manual "
         "shows");
  }
  const std::string bytes = ReadFile(path, kMaxModuleBytes);
  return {LoadWords(std::as_bytes(std::span(bytes)))};
}

}  // namespace clprintf2vk
