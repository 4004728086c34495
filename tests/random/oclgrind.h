#pragma once

#include <string>

#include "tests/random/family.h"

namespace clprintf2vk::test {

/// What Oclgrind reports of an unoptimized kernel under `option`, such as "--data-races". Throws
/// Error if it cannot run the kernel.
std::string AskOclgrind(const std::string& source, const std::string& kernel, const Shape& shape,
                        const std::string& option, const std::string& standard = "CL1.2");

}  // namespace clprintf2vk::test
