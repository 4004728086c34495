#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/arguments/record.h"

namespace clprintf2vk {

struct ColumnMatch {
  size_t given = 0;  ///< An index.
  bool is_by_name = false;
};

/// For each of `wanted`, its counterpart among `given`, which are as many. Members that have one
/// name on both sides meet, in any case of letters, and the rest meet in order.
std::vector<ColumnMatch> MatchNames(const std::vector<std::string>& given,
                                    const std::vector<std::string>& wanted);

/// Likewise for records. `given` may have more columns only if they fill the gaps of the same
/// layout, as the fourth float of a float3 does. No value if there is no such match.
std::optional<std::vector<ColumnMatch>> MatchColumns(const Record& given, const Record& wanted);

/// A warning, if two of the file's named fields could be swapped with nothing to show it.
std::optional<std::string> DoubtAboutOrder(std::string_view file, const Record& given,
                                           const Record& wanted);

}  // namespace clprintf2vk
