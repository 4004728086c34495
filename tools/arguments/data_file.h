#pragma once

#include <optional>

#include "tools/arguments/array.h"

// A data file's extension gives its format: .npy, .png, text for .csv, .tsv and .txt, and otherwise
// raw.

namespace clprintf2vk {

/// The values in the bytes of the file `path`. With a `type`, those of a .npy file are converted,
/// and as floats those of a .png file run from 0 to 1. Without one, a raw file is bytes and a text
/// file is a UsageError.
Array ParseDataFile(const std::string& path, std::string bytes, std::optional<NumberType> type,
                    const WarningCallback& warn);

bool IsPngFile(const std::string& path);

std::string FormatDataFile(const std::string& path, const Array& array);

}  // namespace clprintf2vk
