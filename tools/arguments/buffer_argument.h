#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>
#include <string_view>

#include "tools/arguments/array.h"
#include "tools/arguments/generated_values.h"

namespace clprintf2vk {

inline constexpr uint64_t kMaxBufferBytes = uint64_t{4} << 30;
/// The element type that stands for the struct that a parameter points to.
inline constexpr std::string_view kStructType = "struct";

struct ArgumentContext {
  std::function<std::string(const std::string& path)> read_file;
  WarningCallback warn;
  uint64_t max_buffer_bytes = kMaxBufferBytes;
  RandomWords random = std::mt19937(0);
};

/// Whether the text has the form TYPE[SHAPE]=VALUES or @FILE.
bool IsBuffer(std::string_view text);
bool NamesPngFile(std::string_view text);

/// Reads such text. `pointee` is what kStructType stands for, if anything.
Array ParseBuffer(std::string_view text, const std::optional<StructLayout>& pointee,
                  const ArgumentContext& context);

/// The values of @FILE, in elements like those of `model`.
Array ReadDataFileAs(std::string_view reference, const Array& model,
                     const ArgumentContext& context);

}  // namespace clprintf2vk
