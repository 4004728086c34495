#pragma once

#include <list>
#include <string>

#include "runner/compile/source.h"
#include "runner/compile/text_in_memory.h"

namespace clprintf2vk {

/// A path that Clang can open several times. A pipe's text is moved into `texts`.
std::string ReadableAgain(std::string path, SourceOptions& options, std::list<TextInMemory>& texts);

}  // namespace clprintf2vk
