#pragma once

#include <span>
#include <string>

#include "runner/bound_arguments.h"
#include "translator/printf/decoder.h"

namespace clprintf2vk {

/// Describes a checked kernel's bad accesses: for each place and object, the first work-item in
/// full and the others as a count.
std::string DescribeFaults(const Program& program, const BoundArguments& arguments,
                           std::span<const FaultRecord> faults);

}  // namespace clprintf2vk
