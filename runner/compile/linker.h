#pragma once

#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "runner/compile/text_in_memory.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {

/// Links a host program with one shared library. It starts before the objects are ready, because
/// loading Clang takes half of its time.
class Linker {
 public:
  Linker(const std::string& clang, const std::string& library);

  void Add(std::string source_path, std::string_view object);
  /// Returns the executable, or throws Error with the linker's messages. Call it once.
  std::string Link();

 private:
  std::list<std::pair<std::string, TextInMemory>> objects_;  ///< Each after its source's path.
  TextInMemory program_{""};
  FileHandle object_names_;
  std::optional<Subprocess> process_;
};

}  // namespace clprintf2vk
