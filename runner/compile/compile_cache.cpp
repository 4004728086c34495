#include "runner/compile/compile_cache.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>
#include <sstream>
#include <tuple>
#include <utility>

#include "clprintf2vk/translate.h"
#include "runner/platform/environment.h"
#include "runner/platform/files.h"

namespace clprintf2vk {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxFileBytes = uint64_t{256} << 20;

/// Lists of further folders in which Clang looks for includes.
constexpr const char* kFolderVariables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
constexpr const char* kOptionVariable = "CCC_OVERRIDE_OPTIONS";

/// The program or shared library that holds this code.
std::string OwnBinary() {
  Dl_info symbol{};
  link_map* binary = nullptr;
  dladdr1(&kMaxFileBytes, &symbol, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP);
  return binary == nullptr || *binary->l_name == '\0' ? "/proc/self/exe" : binary->l_name;
}

/// Changes whenever the file does. Programs are too large to read.
std::string Stamp(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

/// Whether the text asks for the time, or for files that Clang does not list when they are missing.
bool MayVary(std::string_view text) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"__DATE__", "__TIME", "__has_include", "__has_embed"},
      [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

bool IsSystemHeader(std::string_view path) {
  return path.starts_with("/usr/") && path.find("/include/") != std::string_view::npos;
}

/// Adds the files that follow the colon of a Make rule.
void AddPrerequisites(std::string_view rule, std::set<std::string>& files) {
  std::string path;
  for (size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const std::string_view pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      path += rule[++at];
    } else if (rule[at] != ' ' && rule[at] != '\n' && pair != "\\\n") {
      path += rule[at];
    } else if (!path.empty()) {
      files.insert(std::exchange(path, ""));
    }
  }
}

/// Every file that an #include which found one of `files` could find in these folders, or beside
/// one of the user's files. The directive may have spelled any tail of the path.
std::set<std::string> Rivals(const std::vector<std::string>& files, std::set<std::string> folders) {
  std::set<std::string_view> tails;
  for (const std::string_view file : files) {
    if (!IsSystemHeader(file)) folders.insert(fs::path(file).parent_path() / ".");
    if (!file.starts_with('/')) tails.insert(file);
    for (size_t slash = file.find('/'); slash != std::string_view::npos;
         slash = file.find('/', slash + 1))
      tails.insert(file.substr(slash + 1));
  }
  std::set<std::string> rivals;
  for (const std::string& folder : folders) {
    for (const std::string_view tail : tails) {
      std::string path = fmt::format("{}/{}", folder, tail);
      if (access(path.c_str(), F_OK) == 0) rivals.insert(std::move(path));
    }
  }
  return rivals;
}

/// Clang lists "./a" as "a".
std::string_view WithoutLeadingDot(std::string_view path) {
  while (path.starts_with("./")) path.remove_prefix(2);
  return path;
}

bool IsUnchangedSince(const std::string& path, std::timespec time) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) <
             std::tie(time.tv_sec, time.tv_nsec);
}

}  // namespace

CompileCache::CompileCache(const std::vector<std::string>& programs, const std::string& source_path,
                           const std::vector<std::string>& options)
    : source_path_(WithoutLeadingDot(source_path)) {
  std::error_code ignored;
  if (!fs::is_regular_file(source_path, ignored)) folder_.reset();
  if (!folder_) return;
  // Files are stamped with this clock.
  clock_gettime(CLOCK_REALTIME_COARSE, &start_);
  const auto add = [&](std::string_view part) { key_ += fmt::format("{}:{}", part.size(), part); };
  const auto add_text = [&](const std::string& path) {
    const std::string text = ReadFile(path, kMaxFileBytes);
    if (MayVary(text)) folder_.reset();
    add(text);
  };

  add(Stamp(OwnBinary()));
  for (const std::string& program : programs) add(Stamp(program));
  add_text(source_path);
  std::string_view previous;
  for (const std::string& option : options) {
    TextInMemory::IsPath(option) ? add_text(option) : add(option);
    if (MayVary(option)) folder_.reset();
    if (previous == "-I" || previous == "-isystem") include_folders_.push_back(option);
    if (option.starts_with("-I") && option.size() > 2) include_folders_.push_back(option.substr(2));
    previous = option;
  }
  for (const char* variable : kFolderVariables) {
    std::istringstream list(VariableOr(variable, ""));
    add(list.str());
    for (std::string folder; std::getline(list, folder, ':');) include_folders_.push_back(folder);
  }
  if (!VariableOr(kOptionVariable, "").empty()) folder_.reset();
}

// What is kept is the results, the listed files with a null between them, and their fingerprint.

std::optional<std::vector<std::string>> CompileCache::Find(const std::string& variant) {
  std::optional<std::vector<std::string>> kept =
      folder_ ? folder_->Find(KeyOf(variant)) : std::nullopt;
  if (!kept || kept->size() < 2) return std::nullopt;
  files_.clear();
  std::istringstream list(kept->at(kept->size() - 2));
  for (std::string file; std::getline(list, file, '\0');) files_.push_back(file);
  if (Fingerprint() != kept->back()) return std::nullopt;
  kept->resize(kept->size() - 2);
  return kept;
}

std::optional<LoadedModule> CompileCache::FindModule(const std::string& variant) {
  const std::optional<std::vector<std::string>> kept = Find(variant);
  if (!kept) return std::nullopt;
  return LoadedModule{LoadWords(std::as_bytes(std::span(kept->at(0)))), kept->at(1)};
}

std::vector<std::string> CompileCache::ListingOptions() {
  return {"-MD", "-MT", "target", "-MF", listings_.emplace_back("").path()};
}

void CompileCache::Keep(std::vector<std::string> results, const std::string& variant) {
  std::set<std::string> listed;
  for (const TextInMemory& listing : listings_)
    AddPrerequisites(ReadFile(listing.path(), kMaxFileBytes), listed);
  files_.assign(listed.begin(), listed.end());
  std::erase_if(files_, TextInMemory::IsPath);
  if (!folder_ || listed.empty()) return;
  const std::optional<std::string> fingerprint = Fingerprint();
  if (!fingerprint) return;
  results.push_back(fmt::to_string(fmt::join(files_, std::string_view("\0", 1))));
  results.push_back(*fingerprint);
  folder_->Keep(KeyOf(variant), results);
}

void CompileCache::KeepModule(const LoadedModule& module, const std::string& variant) {
  Keep({module.Bytes(), module.diagnostics}, variant);
}

std::string CompileCache::Prerequisites() const {
  std::string list;
  for (const std::string& file : files_) {
    if (IsSource(file)) continue;
    // Clang reaches the C++ library by a way with ".." after a link, which Ninja misreads.
    const bool is_indirect = file.starts_with('/') && file.find("/../") != std::string::npos;
    list += " " + EscapeForMake(is_indirect ? fs::weakly_canonical(file).string() : file);
  }
  return list;
}

bool CompileCache::IsSource(const std::string& file) const {
  return WithoutLeadingDot(file) == source_path_;
}

std::optional<std::string> CompileCache::Fingerprint() const {
  std::string fingerprint;
  for (const std::string& file : files_) {
    if (access(file.c_str(), R_OK) != 0 || !IsUnchangedSince(file, start_)) return std::nullopt;
    // Its text is in the key.
    if (IsSource(file)) continue;
    const std::string text = ReadFile(fs::absolute(file), kMaxFileBytes);
    if (!IsSystemHeader(file) && MayVary(text)) return std::nullopt;
    fingerprint += fmt::format("{} {:x}\n", text.size(), std::hash<std::string>()(text));
  }
  for (const std::string& rival :
       Rivals(files_, {include_folders_.begin(), include_folders_.end()})) {
    if (!IsUnchangedSince(rival, start_)) return std::nullopt;
    fingerprint += rival + '\n';
  }
  return fingerprint;
}

}  // namespace clprintf2vk
