#pragma once

#include <list>
#include <optional>
#include <string>

#include "runner/compile/text_in_memory.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {

/// Links a host program with one shared library. It starts before the objects are ready, because
/// loading Clang takes half of its time.
class Linker {
 public:
  Linker(const std::string& clang, const std::string& library);

  /// Returns the executable, or throws Error with the linker's messages. Call it once.
  std::string Link(const std::list<TextInMemory>& objects);

 private:
  TextInMemory program_{""};
  FileHandle object_names_;
  std::optional<Subprocess> process_;
};

}  // namespace clprintf2vk
