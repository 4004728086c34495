#include "runner/compile/opencl_toolchain.h"

#include <algorithm>
#include <charconv>

#include "clprintf2vk/fail.h"
#include "runner/platform/environment.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {
namespace {

constexpr int kOldestVersion = 14;
constexpr int kNewestVersion = 40;
constexpr int kOldestBackEnd = 20;

/// The program that an environment variable names, or nothing if it is not set.
std::string Chosen(const char* variable) {
  const std::string name = VariableOr(variable, "");
  if (name.empty()) return "";
  std::string path = FindProgram(name);
  if (path.empty())
    Fail(ErrorCode::kNoCompiler, "{} is '{}', and there is no such program", variable, name);
  return path;
}

/// Asking takes as long as compiling a small kernel, so a version in the name is believed.
int VersionOf(const std::string& program) {
  int version = 0;
  const char* end = program.data() + program.size();
  if (std::from_chars(program.data() + program.rfind('-') + 1, end, version).ptr == end) {
    return version;
  }
  const std::string text = Subprocess({program, "--version"}).Wait().output;
  constexpr std::string_view kLabel = "version ";
  const size_t label = text.find(kLabel);
  if (label == std::string::npos) return 0;
  std::from_chars(text.data() + label + kLabel.size(), text.data() + text.size(), version);
  return version;
}

/// The installed versions of one program, looked up only as far as needed.
class Versions {
 public:
  Versions(std::string name, const char* variable)
      : name_(std::move(name)), chosen_(Chosen(variable)) {}

  bool is_chosen() const { return !chosen_.empty(); }

  std::string Numbered(int version) const {
    return is_chosen() ? "" : FindProgram(fmt::format("{}-{}", name_, version));
  }

  std::string Any(int version) {
    if (std::string numbered = Numbered(version); !numbered.empty()) return numbered;
    if (plain_version_ < 0) {
      plain_ = is_chosen() ? chosen_ : FindProgram(name_);
      plain_version_ = plain_.empty() ? 0 : VersionOf(plain_);
    }
    return version == plain_version_ ? plain_ : "";
  }

 private:
  std::string name_;
  std::string chosen_;
  std::string plain_;
  int plain_version_ = -1;
};

}  // namespace

OpenClToolchain FindOpenClToolchain() {
  Versions clangs("clang", "CLPRINTF2VK_CLANG");
  Versions converters("llvm-spirv", "CLPRINTF2VK_LLVM_SPIRV");
  for (int version = kNewestVersion; version >= kOldestVersion; --version) {
    std::string converter = converters.Any(version);
    std::string clang = converter.empty() ? "" : clangs.Any(version);
    if (!clang.empty()) return {std::move(clang), std::move(converter), version};
  }
  for (int version = kNewestVersion; version >= kOldestBackEnd && !converters.is_chosen();
       --version) {
    std::string clang = clangs.Any(version);
    if (!clang.empty()) return {std::move(clang), "", version};
  }
  Fail(
      ErrorCode::kNoCompiler,
      "no OpenCL C compiler was found: it takes Clang and llvm-spirv of the same version, or "
      "Clang {} or later\n"
      "  note: on Debian 12, apt install clang-15 llvm-spirv-15\n"
      "  note: CLPRINTF2VK_CLANG and CLPRINTF2VK_LLVM_SPIRV name programs that are not on the PATH",
      kOldestBackEnd);
}

}  // namespace clprintf2vk
