#pragma once

#include <ctime>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "runner/compile/cache_folder.h"
#include "runner/compile/source.h"
#include "runner/compile/text_in_memory.h"

namespace clprintf2vk {

/// Remembers what one compilation with Clang made, for as long as it would make the same: until the
/// source, a file that it includes, an option, a compiler or this program changes, or a new file
/// would be included in place of another.
///
/// Make it before the compiler starts. If Find has nothing, add ListingOptions to each command that
/// reads the source, and Keep the results.
class CompileCache {
 public:
  /// `options` are the words of the command, and anything else that shapes the results. One that is
  /// the path of a TextInMemory stands for its text.
  CompileCache(const std::vector<std::string>& programs, const std::string& source_path,
               const std::vector<std::string>& options);

  /// Results that serve only some uses are kept and found under the name of that `variant`.
  std::optional<std::vector<std::string>> Find(const std::string& variant = "");
  std::optional<LoadedModule> FindModule(const std::string& variant = "");

  /// Options that make Clang tell this object which files it reads.
  std::vector<std::string> ListingOptions();

  void Keep(std::vector<std::string> results, const std::string& variant = "");
  void KeepModule(const LoadedModule& module, const std::string& variant = "");

  /// LoadedModule::prerequisites for what was last found or kept, even if the cache is off.
  std::string Prerequisites() const;

 private:
  std::string KeyOf(const std::string& variant) const { return key_ + "/" + variant; }

  bool IsSource(const std::string& file) const;
  /// A digest of `files_`, and of any that could take their place. Nothing if one is missing,
  /// was written since this object was made, or can compile differently each time.
  std::optional<std::string> Fingerprint() const;

  std::optional<CacheFolder> folder_ = CacheFolder::FromEnvironment();
  std::string source_path_;
  std::string key_;
  std::vector<std::string> include_folders_{"."};
  std::timespec start_{};
  std::list<TextInMemory> listings_;
  std::vector<std::string> files_;  ///< Those that Clang read, but for texts in memory.
};

}  // namespace clprintf2vk
