#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runner/platform/file_handle.h"

namespace clprintf2vk {

/// The path that stands for standard input or standard output.
inline constexpr std::string_view kStandardStream = "-";

/// The path's extension in lower case, with its dot.
std::string ExtensionOf(const std::string& path);

/// The bytes of a file or pipe. Throws Error if there are more than `limit`.
std::string ReadFile(const std::string& path, uint64_t limit);

/// Likewise, from an open file's position to its end. `name` is for messages.
std::string ReadAll(int file, std::string_view name, uint64_t limit);

/// The text in UTF-8, with no byte-order mark. A mark may declare it to be UTF-16.
std::string DecodeText(std::string bytes);

/// Returns false if the file is a pipe that nobody reads any more, and throws Error for any
/// other failure. `name` is for messages.
bool WriteAll(int file, std::string_view name, std::string_view bytes);

/// An empty file that lives in memory, so that not even a crash leaves it behind.
FileHandle MemoryFile();

struct OutputFile {
  std::string path;
  std::string_view bytes;
};

/// Whether writing one path would replace the file at the other.
bool IsSameFile(const std::string& a, const std::string& b);

/// Throws Error if WriteFiles is bound to fail on the path, so that no long run is wasted.
void CheckWritable(const std::string& path);

/// Replaces each file whole, and none unless all of them could be written. A device or a pipe is
/// written in place.
void WriteFiles(std::span<const OutputFile> files);

}  // namespace clprintf2vk
