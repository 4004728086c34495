#include "runner/opencl/compile_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>

#include "clprintf2vk/fail.h"
#include "runner/compile/text_in_memory.h"
#include "runner/platform/files.h"

namespace clprintf2vk::opencl {
namespace {

namespace fs = std::filesystem;

/// A new folder, which is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = fs::temp_directory_path() / "clprintf2vk-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      Fail(ErrorCode::kSystem, "cannot make the folder {}: {}", name, std::strerror(errno));
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

std::string Named(std::string_view name, std::string_view text) {
  std::string spelled;
  for (const char c : name) {
    if (c == '"' || c == '\\') spelled += '\\';
    spelled += c;
  }
  return fmt::format("#line 1 \"{}\"\n{}", spelled, DecodeText(std::string(text)));
}

/// Returns the folder to include from. It lies so deep in `root` that no ".." leads out.
fs::path WriteHeaders(std::span<const EmbeddedHeader> headers, const fs::path& root) {
  ptrdiff_t depth = 0;
  for (const EmbeddedHeader& header : headers) {
    const fs::path name = header.name;
    if (name.is_absolute() || !name.has_filename())
      Fail(ErrorCode::kInvalidArgument, "the header's name '{}' is no relative path", header.name);
    depth = std::max(depth, std::count(name.begin(), name.end(), ".."));
  }
  fs::path folder = root;
  while (depth-- > 0) folder /= "inner";
  for (const EmbeddedHeader& header : headers) {
    const fs::path path = folder / header.name;
    fs::create_directories(path.parent_path());
    // Of two with one name, the first counts.
    if (fs::exists(path)) continue;
    const std::string text = Named(header.name, header.text);
    WriteFiles({{OutputFile{path, text}}});
  }
  return folder;
}

}  // namespace

LoadedModule CompileText(std::string_view text, std::span<const EmbeddedHeader> headers,
                         SourceOptions options) {
  std::optional<ScratchFolder> scratch;
  if (!headers.empty()) {
    options.include_folders.insert(options.include_folders.begin(),
                                   WriteHeaders(headers, scratch.emplace().path()));
  }
  options.include_folders.emplace_back(".");
  options.language = Language::kOpenClC;
  const TextInMemory source(Named(kSourceName, text));
  return LoadModule(source.path(), options);
}

}  // namespace clprintf2vk::opencl
