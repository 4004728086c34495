#pragma once

#include <string>
#include <vector>

#include "tools/cli/console.h"

namespace clprintf2vk::cli {

/// Does what a vk-run command line asks.
void VkRunMain(std::vector<std::string> words, Console& console);

}  // namespace clprintf2vk::cli
