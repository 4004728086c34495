#include "tools/arguments/shape.h"

#include <algorithm>
#include <set>

namespace clprintf2vk {
namespace {

/// The number of elements in a row, in a plane and so on, up to the whole.
std::set<uint64_t> PartSizes(const std::vector<uint64_t>& shape) {
  std::set<uint64_t> sizes{1};
  for (size_t axis = shape.size(); axis-- > 0;) sizes.insert(*sizes.rbegin() * shape[axis]);
  return sizes;
}

bool HasPartsOf(const std::set<uint64_t>& fine, std::set<uint64_t> coarse) {
  coarse.erase(*coarse.rbegin());
  return std::ranges::includes(fine, coarse);
}

}  // namespace

std::vector<uint64_t> ShapeInFile(const Array& array) {
  if (array.text_columns == 0) return array.shape;
  return {array.size() / array.text_columns, array.text_columns};
}

bool ShapesAgree(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b) {
  return HasPartsOf(PartSizes(a), PartSizes(b)) || HasPartsOf(PartSizes(b), PartSizes(a));
}

}  // namespace clprintf2vk
