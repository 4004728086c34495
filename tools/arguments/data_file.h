#pragma once

#include <optional>

#include "tools/arguments/array.h"

// A data file's extension gives its format: .npy, .png, text for .csv, .tsv and .txt, and raw for
// .bin and .raw. Under any other name, and on standard input, its content does.

namespace clprintf2vk {

/// The values in the bytes of the file `path`, in elements like those of `model`. Those of a .npy
/// file are converted, and as floats those of a .png file run from 0 to 1.
Array ParseDataFileAs(const std::string& path, std::string bytes, const Array& model,
                      const WarningCallback& warn);

/// Likewise for a number type. Without one, a raw file is bytes and a text file is a UsageError.
Array ParseDataFile(const std::string& path, std::string bytes, std::optional<NumberType> type,
                    const WarningCallback& warn);

/// Throws Error if the bytes of a raw file are really text.
void RefuseText(const std::string& path, std::string_view bytes);

bool IsPngFile(const std::string& path);

/// Throws UsageError unless FormatDataFile can write what the name promises.
void CheckFitsDataFile(const std::string& path, const Array& array);
std::string FormatDataFile(const std::string& path, const Array& array);

}  // namespace clprintf2vk
