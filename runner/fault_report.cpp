#include "runner/fault_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "runner/launch_plan.h"
#include "translator/checked_pointer.h"

namespace clprintf2vk {
namespace {

constexpr size_t kMaxPlaces = 10;
/// Addresses this close to zero come from indexing a null pointer.
constexpr int64_t kNullReach = int64_t{1} << 32;

struct Object {
  std::string name;
  uint64_t size = 0;
};

std::string VariableName(std::string_view space, const std::string& name) {
  return name.empty() ? fmt::format("a {} variable", space)
                      : fmt::format("{} variable '{}'", space, name);
}

std::optional<Object> FindObject(const Program& program, const BoundArguments& arguments,
                                 uint64_t pointer) {
  const uint64_t tag = PointerTag(pointer);
  uint64_t index = PointerObject(pointer) - 1;
  if (tag == kLocalTag || tag == kPrivateTag) {
    const Kernel& kernel = program.kernel();
    if (index >= kernel.checked_variables.size()) return std::nullopt;
    const CheckedVariable& variable = kernel.checked_variables[index];
    if (variable.parameter && arguments.local_sizes.contains(*variable.parameter)) {
      return Object{"local " + ArgumentName(kernel, *variable.parameter),
                    arguments.local_sizes.at(*variable.parameter)};
    }
    return Object{VariableName(tag == kLocalTag ? "local" : "private", variable.name),
                  variable.size};
  }
  if (tag != 0) return std::nullopt;
  const std::vector<ProgramVariable>& variables =
      program.translation().reflection.program_variables;
  if (index < variables.size()) {
    return Object{VariableName("program-scope", variables[index].name), variables[index].size};
  }
  index -= variables.size();
  if (index >= arguments.buffers.size()) return std::nullopt;
  return Object{arguments.buffers[index].name, arguments.buffers[index].data.size()};
}

std::string DescribeTarget(const Program& program, const BoundArguments& arguments,
                           uint64_t pointer) {
  if (const std::optional<Object> object = FindObject(program, arguments, pointer)) {
    return fmt::format("at offset {} of {}, which has {} bytes", PointerOffset(pointer),
                       object->name, object->size);
  }
  const auto address = static_cast<int64_t>(pointer);
  if (address > -kNullReach && address < kNullReach) {
    return fmt::format("at offset {} from a null pointer", address);
  }
  return fmt::format("through the pointer {:#x}, which belongs to no object", pointer);
}

std::string DescribeFault(const Program& program, const BoundArguments& arguments,
                          const FaultRecord& fault) {
  const std::vector<CheckedAccess>& accesses = program.kernel().checked_accesses;
  const CheckedAccess access =
      fault.access < accesses.size() ? accesses[fault.access] : CheckedAccess{};
  const SourceLocation& place = access.location;
  return fmt::format("{}work-item {} {} {} byte{} {}",
                     place.file.empty() ? "" : fmt::format("{}:{}: ", place.file, place.line),
                     ToText(fault.work_item.value_or(WorkItem{})),
                     access.writes ? "writes" : "reads", access.size, access.size == 1 ? "" : "s",
                     DescribeTarget(program, arguments, fault.pointer));
}

auto WorkItemOrder(const FaultRecord& fault) {
  const WorkItem item = fault.work_item.value_or(WorkItem{});
  return std::tuple(item[2], item[1], item[0]);
}

struct Place {
  const FaultRecord* first = nullptr;
  uint64_t count = 0;
};

std::vector<Place> GroupByPlace(const Program& program, const BoundArguments& arguments,
                                std::span<const FaultRecord> faults) {
  std::map<uint64_t, bool> is_object;
  std::map<std::pair<uint32_t, uint64_t>, Place> groups;
  for (const FaultRecord& fault : faults) {
    const auto [known, is_new] = is_object.try_emplace(fault.pointer >> kObjectShift);
    if (is_new) known->second = FindObject(program, arguments, fault.pointer).has_value();
    Place& place = groups[{fault.access, known->second ? known->first : 0}];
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

std::string DescribeFaults(const Program& program, const BoundArguments& arguments,
                           std::span<const FaultRecord> faults) {
  std::string text =
      fmt::format("kernel '{}' accessed memory out of bounds", program.kernel().name);
  const std::vector<Place> places = GroupByPlace(program, arguments, faults);
  for (const Place& place : std::span(places).first(std::min(places.size(), kMaxPlaces))) {
    text += "\n  " + DescribeFault(program, arguments, *place.first);
    if (place.count == 2) text += "\n    1 more work-item fails there too";
    if (place.count > 2)
      text += fmt::format("\n    {} more work-items fail there too", place.count - 1);
  }
  if (places.size() > kMaxPlaces) {
    text += fmt::format("\n  and {} more bad accesses elsewhere", places.size() - kMaxPlaces);
  }
  return text + "\n  note: a work-item stops printing and storing at its first bad access";
}

}  // namespace clprintf2vk
