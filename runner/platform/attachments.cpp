#include "runner/platform/attachments.h"

#include <cstdint>
#include <fstream>

#include "clprintf2vk/fail.h"

// Each attachment is followed by its size, and the first one ends the file.

namespace clprintf2vk {

void Attach(std::string& program, std::span<const std::string> attachments) {
  for (size_t index = attachments.size(); index-- > 0;) {
    const uint64_t size = attachments[index].size();
    program += attachments[index];
    program.append(reinterpret_cast<const char*>(&size), sizeof size);
  }
}

std::string ReadOwnAttachment(size_t index) {
  std::ifstream file("/proc/self/exe", std::ios::binary | std::ios::ate);
  auto start = static_cast<uint64_t>(file.tellg());
  uint64_t size = 0;
  for (size_t passed = 0; passed <= index; ++passed) {
    start -= sizeof size;
    file.seekg(static_cast<std::streamoff>(start));
    if (!file.read(reinterpret_cast<char*>(&size), sizeof size) || size > start)
      Fail(ErrorCode::kSystem, "cannot read the kernels at the end of /proc/self/exe");
    start -= size;
  }
  std::string attachment(size, '\0');
  file.seekg(static_cast<std::streamoff>(start));
  file.read(attachment.data(), std::ssize(attachment));
  return attachment;
}

}  // namespace clprintf2vk
