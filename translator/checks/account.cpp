#include "translator/checks/account.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clprintf2vk/demangle.h"
#include "clprintf2vk/pointer.h"

namespace clprintf2vk::checks {

std::string VariableName(std::string_view space, const std::string& name) {
  return name.empty() ? fmt::format("a {} variable", space)
                      : fmt::format("{} variable '{}'", space, Demangle(name));
}

std::optional<MemoryObject> FindObject(const FaultScene& scene, uint64_t pointer) {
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

const CheckedPlace* SecondPlace(const FaultScene& scene, const FaultRecord& fault) {
  const std::vector<CheckedPlace>& places = scene.kernel.checked_places;
  const size_t index = fault.second_place - size_t{1};
  return index < places.size() ? &places[index] : nullptr;
}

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

std::string Bytes(uint64_t count) { return fmt::format("{} byte{}", count, count == 1 ? "" : "s"); }

}  // namespace clprintf2vk::checks
