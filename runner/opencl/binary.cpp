#include "runner/opencl/binary.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "clprintf2vk/fail.h"

namespace clprintf2vk::opencl {
namespace {

constexpr std::array<char, 12> kMagic{"clprintf2vk"};
/// Programs keep binaries on disk. Every later version must start with the magic and this number.
constexpr uint32_t kVersion = 1;

constexpr uint32_t kUniformGroupsFlag = 1;
constexpr uint32_t kHiddenNamesFlag = 2;

/// The module's words follow.
struct Header {
  std::array<char, 12> magic = kMagic;
  uint32_t version = kVersion;
  uint32_t type = 0;
  uint32_t flags = 0;
  uint32_t module_words = 0;
  uint32_t checksum = 0;
};

uint32_t FlagsOf(const Binary& binary) {
  return (binary.needs_uniform_groups ? kUniformGroupsFlag : 0) |
         (binary.hides_argument_names ? kHiddenNamesFlag : 0);
}

/// FNV-1a, a word at a time.
uint32_t ChecksumOf(const Binary& binary) {
  uint32_t sum = 2166136261U;
  const auto add = [&](uint32_t word) { sum = (sum ^ word) * 16777619U; };
  add(binary.type);
  add(FlagsOf(binary));
  for (const uint32_t word : binary.module) add(word);
  return sum;
}

}  // namespace

size_t EncodedSize(const Binary& binary) {
  if (binary.type == CL_PROGRAM_BINARY_TYPE_NONE) return 0;
  return sizeof(Header) + std::span(binary.module).size_bytes();
}

void Encode(const Binary& binary, std::byte* place) {
  if (EncodedSize(binary) == 0) return;
  const Header header{.type = binary.type,
                      .flags = FlagsOf(binary),
                      .module_words = static_cast<uint32_t>(binary.module.size()),
                      .checksum = ChecksumOf(binary)};
  std::memcpy(place, &header, sizeof(header));
  std::ranges::copy(std::as_bytes(std::span(binary.module)), place + sizeof(header));
}

Binary Decode(std::span<const std::byte> bytes) {
  Header header{.magic = {}};
  if (bytes.size() >= sizeof(header)) std::memcpy(&header, bytes.data(), sizeof(header));
  if (header.magic != kMagic) Fail(ErrorCode::kInvalidModule, "it is not one of this driver's");
  if (header.version > kVersion) {
    Fail(ErrorCode::kUnsupported, "it has version {}, and this driver reads up to {}",
         header.version, kVersion);
  }
  const std::span module = bytes.subspan(sizeof(header));
  if (header.module_words == 0 || module.size() / sizeof(uint32_t) < header.module_words)
    Fail(ErrorCode::kInvalidModule, "it is cut short");
  Binary binary{header.type, (header.flags & kUniformGroupsFlag) != 0,
                (header.flags & kHiddenNamesFlag) != 0, std::vector<uint32_t>(header.module_words)};
  std::memcpy(binary.module.data(), module.data(), header.module_words * sizeof(uint32_t));
  if (ChecksumOf(binary) != header.checksum) Fail(ErrorCode::kInvalidModule, "it is damaged");
  return binary;
}

}  // namespace clprintf2vk::opencl
