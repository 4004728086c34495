#pragma once

#include <bit>
#include <cstdint>

#include "clprintf2vk/stream.h"

// In a stream's ring a record lies over older ones, may be cut short by a crash, and may be hit by
// a writer that was held up for a whole turn. So its header there is a seal: the site, under a
// checksum of the position and of all the other words. The device and the host share these
// templates, whose `Word` is a value in code that is being built or a uint32_t.

namespace clprintf2vk {

template <typename Word>
Word AddToChecksum(Word checksum, Word word) {
  const Word product = (checksum + word) * uint32_t{0x9E3779B1};
  return product + (product >> uint32_t{15});
}

template <typename Word>
Word StartChecksum(Word position) {
  const Word within_period = position & (StreamCounters::kCursorPeriod - 1);
  return AddToChecksum(within_period, within_period + uint32_t{1});
}

/// The bits of a seal that hold the site.
constexpr uint32_t SealedSiteMask(uint32_t site_limit) { return std::bit_ceil(site_limit) - 1; }

template <typename Word>
Word Seal(Word checksum, Word site, uint32_t site_limit) {
  return (checksum & ~SealedSiteMask(site_limit)) | site;
}

}  // namespace clprintf2vk
