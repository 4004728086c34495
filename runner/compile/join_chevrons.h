#pragma once

#include <string>

namespace clprintf2vk {

/// Visual Studio's formatter writes a launch as `k << <1, 2 >> > ()`, which nvcc takes and Clang
/// does not. This joins those chevrons, and moves nothing else in the source.
std::string JoinChevrons(std::string source);

}  // namespace clprintf2vk
