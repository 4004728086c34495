#include "translator/checks/index_report.h"

#include <fmt/format.h>

namespace clprintf2vk::checks {

std::optional<Account> AccountOfIndex(const FaultRecord& fault, const CheckedPlace& place) {
  using Kind = CheckedPlace::Kind;
  if (place.kind != Kind::kIndexRead && place.kind != Kind::kIndexWrite) return std::nullopt;
  const uint64_t length = fault.pointer >> 32;
  return Account{
      .kind = "bounds",
      .summary = "accessed memory out of bounds",
      .location = place.location,
      .deed = fmt::format("{} element {} of {}, which has {} element{}",
                          place.kind == Kind::kIndexRead ? "reads" : "writes",
                          static_cast<int32_t>(fault.pointer),
                          place.name.empty() ? "an array" : fmt::format("'{}'", place.name), length,
                          length == 1 ? "" : "s")};
}

}  // namespace clprintf2vk::checks
