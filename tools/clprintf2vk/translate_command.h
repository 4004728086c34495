#pragma once

#include <string>
#include <vector>

#include "tools/cli/console.h"

namespace clprintf2vk::cli {

/// Does what a clprintf2vk command line asks.
void TranslateMain(std::vector<std::string> words, Console& console);

}  // namespace clprintf2vk::cli
