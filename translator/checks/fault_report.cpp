#include "clprintf2vk/faults.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "clprintf2vk/pointer.h"

namespace clprintf2vk {
namespace {

constexpr size_t kMaxPlaces = 10;
constexpr size_t kMaxQuotedBytes = 300;
/// Addresses this close to zero come from indexing a null pointer.
constexpr int64_t kNullReach = int64_t{1} << 32;

/// The launch that faulted.
struct Scene {
  const Reflection& reflection;
  const Kernel& kernel;
  const LaunchObjects& objects;
};

std::string VariableName(std::string_view space, const std::string& name) {
  return name.empty() ? fmt::format("a {} variable", space)
                      : fmt::format("{} variable '{}'", space, name);
}

std::optional<MemoryObject> FindObject(const Scene& scene, uint64_t pointer) {
  const uint64_t tag = PointerTag(pointer);
  uint64_t index = PointerObject(pointer) - 1;
  if (tag == kLocalTag || tag == kPrivateTag) {
    const Kernel& kernel = scene.kernel;
    if (index >= kernel.checked_variables.size()) return std::nullopt;
    const CheckedVariable& variable = kernel.checked_variables[index];
    if (variable.parameter && scene.objects.local_sizes.contains(*variable.parameter)) {
      return MemoryObject{"local " + ArgumentName(kernel, *variable.parameter),
                          scene.objects.local_sizes.at(*variable.parameter)};
    }
    return MemoryObject{VariableName(tag == kLocalTag ? "local" : "private", variable.name),
                        variable.size};
  }
  if (tag != 0) return std::nullopt;
  const std::vector<ProgramVariable>& variables = scene.reflection.program_variables;
  if (index < variables.size()) {
    return MemoryObject{VariableName("program-scope", variables[index].name),
                        variables[index].size};
  }
  index -= variables.size();
  if (index >= scene.objects.buffers.size()) return std::nullopt;
  return scene.objects.buffers[index];
}

std::string DescribeTarget(const Scene& scene, uint64_t pointer, uint32_t size) {
  if (const std::optional<MemoryObject> object = FindObject(scene, pointer)) {
    int64_t offset = PointerOffset(pointer);
    // One test may serve several elements in a row, and then the pointer is to the first.
    if (const auto start = static_cast<uint64_t>(offset); start < object->size && size != 0)
      offset += static_cast<int64_t>((object->size - start) / size * size);
    return fmt::format("at offset {} of {}, which has {} bytes", offset, object->name,
                       object->size);
  }
  const auto address = static_cast<int64_t>(pointer);
  if (address > -kNullReach && address < kNullReach) {
    return fmt::format("at offset {} from a null pointer", address);
  }
  return fmt::format("through the pointer {:#x}, which belongs to no object", pointer);
}

/// A fault in words.
struct Account {
  std::string_view summary;  ///< What the kernel did.
  SourceLocation location;
  std::string deed;  ///< What the work-item does.
  std::string_view note{};
};

Account AccountOfAccess(const Scene& scene, const FaultRecord& fault) {
  const std::vector<CheckedAccess>& accesses = scene.kernel.checked_accesses;
  const CheckedAccess access =
      fault.access < accesses.size() ? accesses[fault.access] : CheckedAccess{};
  return {
      "accessed memory out of bounds", access.location,
      fmt::format("{} {} byte{} {}", access.writes ? "writes" : "reads", access.size,
                  access.size == 1 ? "" : "s", DescribeTarget(scene, fault.pointer, access.size))};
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
  return {"failed an assertion",
          file.empty() ? trap.location : SourceLocation{file, static_cast<uint32_t>(detail)},
          text.empty() ? "fails an assertion" : fmt::format("fails the assertion `{}`", text)};
}

bool IsTrap(const FaultRecord& fault) { return (fault.access & kTrapFault) != 0; }

bool IsImageFault(const FaultRecord& fault) {
  return (fault.access & (kTrapFault | kImageFault)) == kImageFault;
}

/// A coordinate that has no room in the record is shown as the bound that it passed.
std::string DescribeCoordinates(uint64_t packed, uint32_t count) {
  const unsigned bits = ImageFaultBits(count);
  const int64_t highest = (int64_t{1} << (bits - 1)) - 1;
  std::vector<std::string> coordinates;
  for (uint32_t i = 1; i <= count; ++i) {
    const int64_t x = static_cast<int64_t>(packed << (64 - i * bits)) >> (64 - bits);
    coordinates.push_back(fmt::format("{}{}", x,
                                      x == highest    ? " or more"
                                      : x == ~highest ? " or less or NaN"
                                                      : ""));
  }
  return fmt::format("({})", fmt::join(coordinates, ", "));
}

Account AccountOfImage(const Scene& scene, const FaultRecord& fault) {
  const std::vector<CheckedImageAccess>& accesses = scene.kernel.checked_image_accesses;
  const uint32_t index = fault.access & ~kImageFault;
  if (index >= accesses.size()) return {"misused an image", {}, "misuses an image"};
  const CheckedImageAccess& access = accesses[index];
  const char* verb = access.writes ? "writes" : "reads";
  const std::string name = ArgumentName(scene.kernel, access.parameter);
  if (access.fault == CheckedImageAccess::Fault::kSampler) {
    return {"used a sampler in a way that is undefined", access.location,
            fmt::format("reads {} with a sampler that does not suit the call", name),
            "a linear filter needs float coordinates and texels, normalized coordinates must be "
            "floats, and only they can repeat"};
  }
  const auto shape = scene.objects.images.find(access.parameter);
  const bool is_known = shape != scene.objects.images.end();
  if (access.fault == CheckedImageAccess::Fault::kFormat) {
    return {"used an image as one of another format", access.location,
            fmt::format("{} {} with a function that does not suit its format{}", verb, name,
                        is_known ? fmt::format(", '{}'", shape->second.format.name()) : "")};
  }
  const ImageType& type = *scene.kernel.parameters[access.parameter].image;
  std::string deed = fmt::format("{} texel {} of {}", verb,
                                 DescribeCoordinates(fault.pointer, type.coordinates()), name);
  if (is_known) {
    const std::array<uint32_t, 3> extents = type.Extents(shape->second);
    deed += fmt::format(", which has {} texels",
                        fmt::join(std::span(extents).first(type.coordinates()), " x "));
  }
  return {"accessed an image out of bounds", access.location, deed};
}

Account AccountOf(const Scene& scene, const FaultRecord& fault) {
  if (IsImageFault(fault)) return AccountOfImage(scene, fault);
  if (!IsTrap(fault)) return AccountOfAccess(scene, fault);
  const uint32_t index = fault.access & ~kTrapFault;
  const std::vector<Trap>& traps = scene.kernel.traps;
  const Trap trap = index < traps.size() ? traps[index] : Trap{.kind = Trap::Kind::kTrap};
  switch (trap.kind) {
    case Trap::Kind::kAssertion: return AccountOfAssertion(trap, fault.pointer);
    case Trap::Kind::kTrap: return {"trapped", trap.location, "reaches a trap"};
    case Trap::Kind::kEndlessLoop:
      return {"entered an endless loop", trap.location, "enters a loop that never ends"};
    case Trap::Kind::kUnreachable: break;
  }
  return {"reached code that should be unreachable", trap.location, "reaches OpUnreachable",
          "compilers also make that of a trap, a failed safety check and undefined behaviour"};
}

std::string DescribeFault(const Account& account, const FaultRecord& fault) {
  const SourceLocation& place = account.location;
  return fmt::format("{}{} {}",
                     place.file.empty() ? "" : fmt::format("{}:{}: ", place.file, place.line),
                     fault.work_item ? fmt::format("work-item {}", fmt::join(*fault.work_item, ","))
                                     : "a work-item",
                     account.deed);
}

auto WorkItemOrder(const FaultRecord& fault) {
  const WorkItem item = fault.work_item.value_or(WorkItem{});
  return std::tuple(item[2], item[1], item[0]);
}

struct Place {
  const FaultRecord* first = nullptr;
  uint64_t count = 0;
};

std::vector<Place> GroupByPlace(const Scene& scene, std::span<const FaultRecord> faults) {
  std::map<uint64_t, bool> is_object;
  std::map<std::pair<uint32_t, uint64_t>, Place> groups;
  for (const FaultRecord& fault : faults) {
    const auto [known, is_new] = is_object.try_emplace(fault.pointer >> kObjectShift);
    if (is_new) known->second = FindObject(scene, fault.pointer).has_value();
    const uint64_t object = known->second && !IsImageFault(fault) ? known->first : 0;
    Place& place = groups[{fault.access, IsTrap(fault) ? fault.pointer : object}];
    if (place.count++ == 0 || WorkItemOrder(fault) < WorkItemOrder(*place.first))
      place.first = &fault;
  }
  std::vector<Place> places;
  places.reserve(groups.size());
  for (const auto& [key, place] : groups) places.push_back(place);
  std::ranges::sort(places, {}, [](const Place& place) {
    return std::pair(WorkItemOrder(*place.first), place.first);
  });
  return places;
}

}  // namespace

std::string ArgumentName(const Kernel& kernel, size_t index) {
  const std::string& name = kernel.parameters.at(index).name;
  return name.empty() ? fmt::format("argument {}", index)
                      : fmt::format("argument {} '{}'", index, name);
}

std::string DescribeFaults(const Reflection& reflection, const Kernel& kernel,
                           const LaunchObjects& objects, std::span<const FaultRecord> faults) {
  const Scene scene{reflection, kernel, objects};
  const std::vector<Place> places = GroupByPlace(scene, faults);
  if (places.empty()) return "";
  const Account first = AccountOf(scene, *places[0].first);
  std::string text = fmt::format("kernel '{}' {}", kernel.name, first.summary);
  for (const Place& place : std::span(places).first(std::min(places.size(), kMaxPlaces))) {
    text += "\n  " + DescribeFault(AccountOf(scene, *place.first), *place.first);
    if (place.count == 2) text += "\n    1 more work-item fails there too";
    if (place.count > 2)
      text += fmt::format("\n    {} more work-items fail there too", place.count - 1);
  }
  if (places.size() > kMaxPlaces) {
    text += fmt::format("\n  and {} more faults elsewhere", places.size() - kMaxPlaces);
  }
  if (!first.note.empty()) text += fmt::format("\n  note: {}", first.note);
  return text + "\n  note: a work-item stops printing at its first fault";
}

}  // namespace clprintf2vk
