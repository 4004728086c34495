#include "clprintf2vk/faults.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "clprintf2vk/address_map.h"
#include "clprintf2vk/demangle.h"
#include "clprintf2vk/pointer.h"
#include "translator/checks/account.h"
#include "translator/checks/index_report.h"
#include "translator/checks/race_report.h"
#include "translator/checks/value_report.h"
#include "translator/format/escape.h"

namespace clprintf2vk {
namespace {

using checks::Account;
using checks::FindObject;

constexpr size_t kMaxPlaces = 10;
constexpr size_t kMaxQuotedBytes = 300;
/// Addresses this close to zero come from indexing a null pointer.
constexpr int64_t kNullReach = int64_t{1} << 32;

/// One test may serve several elements in a row, and then the pointer is to the first.
uint64_t FirstBadElement(const FaultScene& scene, uint64_t pointer, uint32_t size) {
  const std::optional<MemoryObject> object = FindObject(scene, pointer);
  const auto start = static_cast<uint64_t>(PointerOffset(pointer));
  if (!object || start >= object->size || size == 0) return pointer;
  return pointer + (object->size - start) / size * size;
}

std::string DescribeTarget(const FaultScene& scene, uint64_t pointer) {
  if (const std::optional<MemoryObject> object = FindObject(scene, pointer)) {
    return fmt::format("at offset {} of {}, which has {} bytes", PointerOffset(pointer),
                       object->name, object->size);
  }
  const auto address = static_cast<int64_t>(pointer);
  if (address > -kNullReach && address < kNullReach) {
    return fmt::format("at offset {} from a null pointer", address);
  }
  if (pointer - kForeignPointers < kForeignAddressesEnd) pointer -= kForeignPointers;
  return fmt::format("through the pointer {:#x}, which belongs to no object", pointer);
}

/// Some compilers give an array of unknown size room for one element.
std::string_view NoteOnShrunkArray(const FaultScene& scene, uint64_t pointer, uint32_t size) {
  const std::vector<CheckedVariable>& variables = scene.kernel.checked_variables;
  const uint64_t index = PointerObject(pointer) - 1;
  if (PointerTag(pointer) != kLocalTag || index >= variables.size() || variables[index].parameter ||
      variables[index].size != size) {
    return {};
  }
  return "if this is an `extern __shared__` array, the module's compiler shrank it to one element; "
         "run the .cu or .hip file itself";
}

Account AccountOfAccess(const FaultScene& scene, const FaultRecord& fault) {
  const std::vector<CheckedAccess>& accesses = scene.kernel.checked_accesses;
  const CheckedAccess access =
      fault.access < accesses.size() ? accesses[fault.access] : CheckedAccess{};
  const uint64_t pointer = FirstBadElement(scene, fault.pointer, access.size);
  return {.kind = "bounds",
          .summary = "accessed memory out of bounds",
          .location = access.location,
          .deed = fmt::format("{} {} {}", access.writes ? "writes" : "reads",
                              checks::Bytes(access.size), DescribeTarget(scene, pointer)),
          .note = NoteOnShrunkArray(scene, pointer, access.size),
          .pointer = pointer};
}

Account AccountOfAssertion(const Trap& trap, uint64_t detail) {
  const auto string_at = [&](unsigned shift) {
    const size_t index = static_cast<uint16_t>(detail >> shift) - size_t{1};
    if (index >= trap.strings.size()) return std::string();
    const std::string& text = trap.strings[index];
    return text.size() <= kMaxQuotedBytes ? text : text.substr(0, kMaxQuotedBytes) + "...";
  };
  const std::string text = string_at(kAssertionTextShift);
  const std::string file = string_at(kAssertionFileShift);
  return {"assertion", "failed an assertion",
          file.empty() ? trap.location : SourceLocation{file, static_cast<uint32_t>(detail)},
          text.empty() ? "fails an assertion" : fmt::format("fails the assertion `{}`", text)};
}

bool IsTrap(const FaultRecord& fault) { return (fault.access & kTrapFault) != 0; }

bool IsImageFault(const FaultRecord& fault) {
  return (fault.access & (kTrapFault | kImageFault)) == kImageFault;
}

Account AccountOfImage(const FaultScene& scene, const FaultRecord& fault) {
  const std::vector<CheckedImageAccess>& accesses = scene.kernel.checked_image_accesses;
  const uint32_t index = fault.access & ~kImageFault;
  if (index >= accesses.size()) return {"image", "misused an image", {}, "misuses an image"};
  const CheckedImageAccess& access = accesses[index];
  const char* verb = access.writes ? "writes" : "reads";
  const std::string name = ArgumentName(scene.kernel, access.parameter);
  if (access.fault == CheckedImageAccess::Fault::kSampler) {
    return {"image", "used a sampler in a way that is undefined", access.location,
            fmt::format("reads {} with a sampler that does not suit the call", name),
            "a linear filter needs float coordinates and texels, normalized coordinates must be "
            "floats, and only they can repeat"};
  }
  const auto shape = scene.objects.images.find(access.parameter);
  const bool is_known = shape != scene.objects.images.end();
  if (access.fault == CheckedImageAccess::Fault::kFormat) {
    return {"image", "used an image as one of another format", access.location,
            fmt::format("{} {} with a function that does not suit its format{}", verb, name,
                        is_known ? fmt::format(", '{}'", shape->second.format.name()) : "")};
  }
  const ImageType& type = *scene.kernel.parameters[access.parameter].image;
  std::string deed =
      fmt::format("{} texel {} of {}", verb,
                  checks::DescribeCoordinates(fault.pointer, type.coordinates()), name);
  if (is_known) {
    const std::array<uint32_t, 3> extents = type.Extents(shape->second);
    deed += fmt::format(", which has {} texels",
                        fmt::join(std::span(extents).first(type.coordinates()), " x "));
  }
  return {"image", "accessed an image out of bounds", access.location, deed};
}

Account AccountOfPlace(const FaultScene& scene, const FaultRecord& fault) {
  const std::vector<CheckedPlace>& places = scene.kernel.checked_places;
  const uint32_t index = fault.access & ~kPlaceFault;
  if (index < places.size()) {
    if (std::optional<Account> account = checks::AccountOfValue(scene, fault, places[index]))
      return *account;
    if (std::optional<Account> account = checks::AccountOfIndex(fault, places[index]))
      return *account;
  }
  const SourceLocation location = index < places.size() ? places[index].location : SourceLocation{};
  return {"check", "failed a check", location, "fails a check"};
}

Account AccountOf(const FaultScene& scene, const FaultRecord& fault) {
  if (checks::IsPairedFault(scene, fault)) return checks::AccountOfPair(scene, fault);
  if (IsPlaceFault(fault.access)) return AccountOfPlace(scene, fault);
  if (IsImageFault(fault)) return AccountOfImage(scene, fault);
  if (!IsTrap(fault)) return AccountOfAccess(scene, fault);
  const uint32_t index = fault.access & ~kTrapFault;
  const std::vector<Trap>& traps = scene.kernel.traps;
  const Trap trap = index < traps.size() ? traps[index] : Trap{.kind = Trap::Kind::kTrap};
  switch (trap.kind) {
    case Trap::Kind::kAssertion: return AccountOfAssertion(trap, fault.pointer);
    case Trap::Kind::kTrap: return {"trap", "trapped", trap.location, "reaches a trap"};
    case Trap::Kind::kEndlessLoop:
      return {"endless_loop", "entered an endless loop", trap.location,
              "enters a loop that never ends"};
    case Trap::Kind::kUnreachable: break;
  }
  return {"unreachable", "reached code that should be unreachable", trap.location,
          "reaches OpUnreachable",
          "compilers also make that of a trap, a failed safety check and undefined behaviour"};
}

std::string Sentence(const SourceLocation& place, const std::optional<WorkItem>& work_item,
                     std::string_view deed) {
  return fmt::format(
      "{}{}{}", place.file.empty() ? "" : fmt::format("{}:{}: ", place.file, place.line),
      work_item ? fmt::format("work-item {} ", fmt::join(*work_item, ",")) : "", deed);
}

std::string DescribeFault(const Account& account, const FaultRecord& fault) {
  std::string text = Sentence(account.location, fault.work_item,
                              (fault.work_item ? "" : "a work-item ") + account.deed);
  if (const auto& second = account.second)
    text += "\n    " + Sentence(second->location, second->work_item, second->deed);
  return text;
}

std::string JsonString(std::string_view text) {
  TextBuffer escaped;
  AppendJsonEscaped(text, escaped);
  return fmt::format("\"{}\"", escaped.view());
}

std::string JsonMembers(const SourceLocation& place, const std::optional<WorkItem>& work_item,
                        std::string_view deed) {
  std::string text;
  if (work_item) text += fmt::format(R"("work_item":[{}],)", fmt::join(*work_item, ","));
  if (!place.file.empty())
    text += fmt::format(R"("file":{},"line":{},)", JsonString(place.file), place.line);
  return text + R"("message":)" + JsonString(deed);
}

auto WorkItemOrder(const FaultRecord& fault) {
  const WorkItem item = fault.work_item.value_or(WorkItem{});
  return std::tuple(item[2], item[1], item[0]);
}

struct Place {
  FaultRecord first;
  uint64_t count = 0;
};

std::vector<Place> GroupByPlace(const FaultScene& scene, std::span<const FaultRecord> recorded) {
  std::vector<FaultRecord> faults(recorded.begin(), recorded.end());
  checks::TidyPairedFaults(scene, faults);
  std::map<uint64_t, bool> is_object;
  std::map<std::tuple<uint32_t, uint32_t, uint64_t>, Place> groups;
  for (const FaultRecord& fault : faults) {
    const auto [known, is_new] = is_object.try_emplace(fault.pointer >> kObjectShift);
    if (is_new) known->second = FindObject(scene, fault.pointer).has_value();
    const uint64_t object = known->second && !IsImageFault(fault) ? known->first : 0;
    // A race is the same whichever of its places came first.
    const auto [one, other] =
        checks::IsPairedFault(scene, fault)
            ? std::minmax({fault.access, kPlaceFault | (fault.second_place - 1)})
            : std::pair(fault.access, fault.second_place);
    Place& place = groups[{one, other, IsTrap(fault) ? fault.pointer : object}];
    if (place.count++ == 0 || WorkItemOrder(fault) < WorkItemOrder(place.first))
      place.first = fault;
  }
  std::vector<Place> places;
  places.reserve(groups.size());
  for (const auto& [key, place] : groups) places.push_back(place);
  std::ranges::sort(places, {}, [](const Place& place) {
    return std::pair(WorkItemOrder(place.first), place.first.access);
  });
  return places;
}

}  // namespace

std::string ArgumentName(const Kernel& kernel, size_t index) {
  const std::string& name = kernel.parameters.at(index).name;
  return name.empty() ? fmt::format("argument {}", index)
                      : fmt::format("argument {} '{}'", index, name);
}

std::string DescribeFaults(const FaultScene& scene, std::span<const FaultRecord> faults) {
  const std::vector<Place> places = GroupByPlace(scene, faults);
  if (places.empty()) return "";
  const Account first = AccountOf(scene, places[0].first);
  std::string text = fmt::format("kernel '{}' {}", ShownName(scene.kernel.name), first.summary);
  for (const Place& place : std::span(places).first(std::min(places.size(), kMaxPlaces))) {
    text += "\n  " + DescribeFault(AccountOf(scene, place.first), place.first);
    if (place.count == 2) text += "\n    1 more work-item fails there too";
    if (place.count > 2)
      text += fmt::format("\n    {} more work-items fail there too", place.count - 1);
  }
  if (places.size() > kMaxPlaces) {
    text += fmt::format("\n  and {} more faults elsewhere", places.size() - kMaxPlaces);
  }
  if (!first.note.empty()) text += fmt::format("\n  note: {}", first.note);
  const auto has_stopped = [&](const Place& place) {
    return !checks::IsPairedFault(scene, place.first);
  };
  if (!scene.kernel.is_shader && std::ranges::any_of(places, has_stopped))
    text += "\n  note: a work-item stops printing at its first fault";
  return text;
}

std::string FaultsAsJson(const FaultScene& scene, std::span<const FaultRecord> faults) {
  std::string text;
  for (const Place& place : GroupByPlace(scene, faults)) {
    const Account account = AccountOf(scene, place.first);
    text +=
        fmt::format(R"({{"fault":"{}","kernel":{},{})", account.kind, JsonString(scene.kernel.name),
                    JsonMembers(account.location, place.first.work_item, account.deed));
    if (const std::optional<MemoryObject> object = FindObject(scene, account.pointer)) {
      text += fmt::format(R"(,"object":{},"offset":{})", JsonString(object->name),
                          PointerOffset(account.pointer));
    }
    if (const auto& variable = account.variable) {
      text +=
          fmt::format(R"(,"object":{},"offset":{})", JsonString(variable->name), variable->offset);
    }
    if (const auto& second = account.second) {
      text += fmt::format(R"(,"second":{{{}}})",
                          JsonMembers(second->location, second->work_item, second->deed));
    }
    text += fmt::format(",\"count\":{}}}\n", place.count);
  }
  return text;
}

}  // namespace clprintf2vk
