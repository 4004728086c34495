#pragma once

#include <cstddef>
#include <span>
#include <string>

// Data that follows the end of a program's file, so that the program can be linked without it.

namespace clprintf2vk {

void Attach(std::string& program, std::span<const std::string> attachments);

/// One of those of the running program. Throws Error if it has no such attachment.
std::string ReadOwnAttachment(size_t index);

}  // namespace clprintf2vk
