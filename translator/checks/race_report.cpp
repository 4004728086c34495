#include "translator/checks/race_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "clprintf2vk/pointer.h"

namespace clprintf2vk::checks {
namespace {

using Kind = CheckedPlace::Kind;

bool HasPlace(const FaultScene& scene, const FaultRecord& fault) {
  return IsPlaceFault(fault.access) &&
         (fault.access & ~kPlaceFault) < scene.kernel.checked_places.size();
}

const CheckedPlace& FirstPlace(const FaultScene& scene, const FaultRecord& fault) {
  return scene.kernel.checked_places[fault.access & ~kPlaceFault];
}

bool IsMeeting(const CheckedPlace& place) {
  return place.kind == Kind::kBarrier || place.kind == Kind::kReturn;
}

bool IsDivergence(const FaultScene& scene, const FaultRecord& fault) {
  return IsPairedFault(scene, fault) && IsMeeting(FirstPlace(scene, fault));
}

WorkItem SecondItem(const FaultScene& scene, const FaultRecord& fault) {
  uint64_t group = fault.second_item >> kSecondGroupShift;
  uint64_t index = (fault.second_item - 1) % (1 << kSecondGroupShift);
  WorkItem item{};
  for (size_t i = 0; i < item.size(); ++i) {
    const uint64_t groups = (scene.global[i] - 1) / scene.local[i] + 1;
    const uint64_t start = group % groups * scene.local[i];
    const uint64_t size = std::min(scene.local[i], scene.global[i] - start);
    item[i] = scene.offset[i] + start + index % size;
    group /= groups;
    index /= size;
  }
  return item;
}

/// Whether it only knows that others of its subgroup are elsewhere.
bool IsAlone(const FaultScene& scene, const FaultRecord& fault) {
  return IsDivergence(scene, fault) && fault.work_item == SecondItem(scene, fault);
}

bool IsUnsetWithoutSource(const FaultScene& scene, const FaultRecord& fault) {
  if (!HasPlace(scene, fault) || SecondPlace(scene, fault) != nullptr) return false;
  const Kind kind = FirstPlace(scene, fault).kind;
  return kind >= Kind::kUnsetStore && kind <= Kind::kUnsetPrint;
}

WorkItem GroupOf(const FaultScene& scene, const WorkItem& item) {
  WorkItem group{};
  for (size_t i = 0; i < group.size(); ++i) group[i] = (item[i] - scene.offset[i]) / scene.local[i];
  return group;
}

std::string Deed(const CheckedPlace& place) {
  const char* verb = place.kind == Kind::kRead    ? "reads"
                     : place.kind == Kind::kWrite ? "writes"
                                                  : "has an atomic operation on";
  return place.image ? verb : fmt::format("{} {}", verb, Bytes(place.size));
}

Account AccountOfRace(const FaultScene& scene, const FaultRecord& fault) {
  const CheckedPlace& first = FirstPlace(scene, fault);
  const CheckedPlace& second = *SecondPlace(scene, fault);
  const WorkItem other = SecondItem(scene, fault);
  const bool is_one_group =
      GroupOf(scene, fault.work_item.value_or(other)) == GroupOf(scene, other);
  const bool is_local = PointerTag(fault.pointer) == kLocalTag;
  Account account{
      .kind = "race",
      .summary = "has a data race",
      .location = first.location,
      .deed = Deed(first),
      .note = !is_one_group ? "no barrier orders two groups: use atomics, or a second launch"
              : is_local    ? ""
                            : "within a group, a barrier orders global memory only if it names it"};
  if (first.image) {
    account.deed +=
        fmt::format(" texel {} of {}",
                    DescribeCoordinates(fault.pointer,
                                        scene.kernel.parameters[*first.image].image->coordinates()),
                    ArgumentName(scene.kernel, *first.image));
  } else if (const std::optional<MemoryObject> object = FindObject(scene, fault.pointer)) {
    account.pointer = fault.pointer;
    account.deed += fmt::format(" at offset {} of {}", PointerOffset(fault.pointer), object->name);
  }
  const bool both_store = first.kind == Kind::kWrite && second.kind == Kind::kWrite;
  account.second = {
      second.location, other,
      fmt::format("{} there, {}", both_store ? "writes another value" : Deed(second),
                  is_one_group ? "with no barrier between them" : "from another group")};
  return account;
}

Account AccountOfDivergence(const FaultScene& scene, const FaultRecord& fault) {
  const CheckedPlace& second = *SecondPlace(scene, fault);
  Account account{
      .kind = "barrier",
      .summary = "has a barrier that only some of a group reach",
      .location = FirstPlace(scene, fault).location,
      .deed = "waits at a barrier",
      .note =
          "every work-item of a group must reach the same barriers and collectives, equally often"};
  if (IsAlone(scene, fault)) {
    account.deed += " without the rest of its group";
    return account;
  }
  const bool is_same = fault.second_place == (fault.access & ~kPlaceFault) + 1;
  account.second = {second.location, SecondItem(scene, fault),
                    second.kind == Kind::kReturn ? "returns without reaching it"
                    : is_same                    ? "reaches it more often"
                                                 : "waits at another barrier"};
  return account;
}

/// Makes the second work-item the first.
void Turn(const FaultScene& scene, FaultRecord& fault) {
  const WorkItem first = fault.work_item.value_or(WorkItem{});
  const WorkItem group = GroupOf(scene, first);
  uint64_t index = 0;
  for (size_t i = first.size(); i-- > 0;) {
    const uint64_t start = group[i] * scene.local[i];
    index = index * std::min(scene.local[i], scene.global[i] - start) +
            (first[i] - scene.offset[i] - start);
  }
  const uint32_t place = fault.access & ~kPlaceFault;
  fault.work_item = SecondItem(scene, fault);
  fault.second_item = (fault.second_item >> kSecondGroupShift << kSecondGroupShift) + index + 1;
  fault.access = kPlaceFault | (std::exchange(fault.second_place, place + 1) - 1);
}

}  // namespace

bool IsPairedFault(const FaultScene& scene, const FaultRecord& fault) {
  return HasPlace(scene, fault) && fault.second_item != 0 && SecondPlace(scene, fault) != nullptr;
}

Account AccountOfPair(const FaultScene& scene, const FaultRecord& fault) {
  return IsDivergence(scene, fault) ? AccountOfDivergence(scene, fault)
                                    : AccountOfRace(scene, fault);
}

void TidyPairedFaults(const FaultScene& scene, std::vector<FaultRecord>& faults) {
  const auto is_divergence = [&](const FaultRecord& fault) { return IsDivergence(scene, fault); };
  const auto is_alone = [&](const FaultRecord& fault) { return IsAlone(scene, fault); };
  // A work-item that a bad access or a trap has stopped may leave the others at a barrier.
  if (std::ranges::any_of(faults,
                          [](const FaultRecord& fault) { return !IsPlaceFault(fault.access); }))
    std::erase_if(faults, is_divergence);
  // Whether local memory is set in time then depends on scheduling.
  if (std::ranges::any_of(faults, std::bind_front(IsPairedFault, std::cref(scene)))) {
    std::erase_if(faults, [&](const FaultRecord& fault) {
      const CheckedPlace* source = SecondPlace(scene, fault);
      return source != nullptr && source->kind == Kind::kUnsetLocal;
    });
  }
  if (std::ranges::none_of(faults, is_divergence)) return;

  // Once barriers are out of step, nothing is known of what they order or of what collectives give.
  std::erase_if(faults, [&](const FaultRecord& fault) {
    return IsPairedFault(scene, fault) ? !is_divergence(fault) : IsUnsetWithoutSource(scene, fault);
  });
  if (std::ranges::count_if(faults, is_alone) != std::ranges::count_if(faults, is_divergence))
    std::erase_if(faults, is_alone);
  for (FaultRecord& fault : faults) {
    // Places are numbered in the order of the code, with the return last.
    if (is_divergence(fault) && fault.second_place <= (fault.access & ~kPlaceFault))
      Turn(scene, fault);
  }
}

}  // namespace clprintf2vk::checks
