#pragma once

#include <cstdint>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "translator/abi/record.h"

namespace clprintf2vk {

/// Where a site's operands lie in its records (record.h), in words from the start of the fixed
/// part.
struct SiteLayout {
  struct Operand {
    uint32_t word = 0;
    uint32_t component_words = 0;
    uint32_t copy = 0;  ///< For a copied string, its index in `length_words`.
  };
  /// A word that picks one of `count` known strings.
  struct Choice {
    uint32_t word = 0;
    uint32_t count = 0;
  };

  uint32_t fixed_words = 0;
  std::vector<Operand> operands;
  std::vector<uint32_t> length_words;  ///< One for each copied string, a copied format first.
  std::vector<Choice> choices;
};

/// Throws Error if an operand has a shape that records cannot hold, or the call is too large.
SiteLayout LayOutSite(const PrintSite& site);

}  // namespace clprintf2vk
