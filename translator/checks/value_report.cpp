#include "translator/checks/value_report.h"

#include <fmt/format.h>

#include "clprintf2vk/pointer.h"
#include "translator/checks/origin.h"
#include "translator/ir/module.h"

namespace clprintf2vk::checks {
namespace {

using Kind = CheckedPlace::Kind;

/// What the work-item does with `value`. Empty for a place that is no such use.
std::string UseOf(Kind kind, std::string_view value) {
  switch (kind) {
    case Kind::kUnsetStore: return fmt::format("stores {}", value);
    case Kind::kUnsetAtomic: return fmt::format("passes {} to an atomic operation", value);
    case Kind::kUnsetGroup: return fmt::format("passes {} to a group operation", value);
    case Kind::kUnsetBranch: return fmt::format("branches on {}", value);
    case Kind::kUnsetAddress: return fmt::format("makes an address from {}", value);
    case Kind::kUnsetPrint: return fmt::format("prints {}", value);
    default: return "";
  }
}

Account AccountOfMisalignment(const FaultScene& scene, const FaultRecord& fault,
                              const CheckedPlace& place) {
  const std::optional<MemoryObject> object = FindObject(scene, fault.pointer);
  const std::string where =
      object ? fmt::format("offset {} of {}", PointerOffset(fault.pointer), object->name)
             : fmt::format("the address {:#x}", fault.pointer);
  return {.kind = "misaligned",
          .summary = "made a misaligned access",
          .location = place.location,
          .deed = fmt::format("{} at {}, with a type that must be aligned to {}",
                              place.kind == Kind::kMisalignedWrite ? "writes" : "reads", where,
                              Bytes(place.align)),
          .note = "vload, vstore, a packed struct or a copy of the bytes needs less alignment",
          .pointer = fault.pointer};
}

std::string DescribeLane(uint64_t packed) {
  constexpr int64_t kHighest = kOriginOffsetMask / 2;
  const int64_t lane = ir::Signed(packed & kOriginOffsetMask, kOriginOffsetBits);
  return fmt::format("{}{}", lane,
                     lane == kHighest    ? " or more"
                     : lane == ~kHighest ? " or less"
                                         : "");
}

Account AccountOfUnset(const FaultRecord& fault, const CheckedPlace& use,
                       const CheckedPlace* source) {
  Account account{.kind = "uninitialized",
                  .summary = "used an uninitialized value",
                  .location = use.location,
                  .deed = UseOf(use.kind, "an uninitialized value")};
  if (use.kind == Kind::kUnsetStore) account.deed += " to global memory";
  if (source == nullptr) return account;
  if (source->name.empty()) {
    account.note = "the module does not say which variable that was; compile it at -O0 to learn";
    return account;
  }
  const uint64_t offset = fault.pointer & kOriginOffsetMask;
  account.variable = {source->name, offset};
  account.second = {
      .location = source->location,
      .deed = fmt::format("it {} offset {} of {}, where nothing had been stored",
                          source->kind == Kind::kUnsetDeclared ? "comes from" : "was read at",
                          offset, source->name)};
  return account;
}

}  // namespace

std::optional<Account> AccountOfValue(const FaultScene& scene, const FaultRecord& fault,
                                      const CheckedPlace& place) {
  if (place.kind == Kind::kMisalignedRead || place.kind == Kind::kMisalignedWrite)
    return AccountOfMisalignment(scene, fault, place);
  const std::string use = UseOf(place.kind, "the result");
  if (use.empty()) return std::nullopt;
  const CheckedPlace* source =
      fault.second_place < kLastOriginPlace ? SecondPlace(scene, fault) : nullptr;
  const Account::Second then{place.location, fault.work_item, use};
  if (source != nullptr && source->kind == Kind::kDivision) {
    return Account{.kind = "division",
                   .summary = "made an integer division by zero",
                   .location = source->location,
                   .deed = "divides by zero",
                   .second = then};
  }
  if (source != nullptr && source->kind == Kind::kLaneIndex) {
    return Account{.kind = "bounds",
                   .summary = "indexed a vector out of bounds",
                   .location = source->location,
                   .deed = fmt::format("uses index {} of a vector, which has {} components",
                                       DescribeLane(fault.pointer), source->size),
                   .second = then};
  }
  return AccountOfUnset(fault, place, source);
}

}  // namespace clprintf2vk::checks
