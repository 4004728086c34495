#include "runner/runtime/host_addresses.h"

#include <algorithm>

#include "clprintf2vk/pointer.h"

namespace clprintf2vk::runtime {
namespace {

/// Whether stored addresses lead to this object. They cannot lead both to a buffer and to a part of
/// it, and should lead to the one that the kernel was given.
bool TakesAddresses(const SharedBuffer& object, std::span<const SharedBuffer> own) {
  const auto is_own = [&](const SharedBuffer& buffer) {
    return std::ranges::count(own, buffer) != 0;
  };
  if (object->whole()) return !is_own(object->whole());
  return is_own(object) || std::ranges::count(own, object, &vulkan::Buffer::whole) == 0;
}

}  // namespace

ObjectList ReachableBuffers(const ResidentModule& module, std::span<const SharedBuffer> own) {
  vulkan::AddressBook& addresses = module.context()->addresses();
  ObjectList objects(own.begin(), own.end());
  // As in ObjectNumbers, the list holds the memory and not the caller's handles.
  for (const SharedBuffer& buffer : addresses.List()) {
    if (std::ranges::count(own, buffer) == 0) objects.push_back(buffer->shared_from_this());
  }
  for (const SharedBuffer& buffer : own) addresses.Add(buffer->whole() ? buffer->whole() : buffer);
  return objects;
}

std::vector<HostAddressRow> HostAddressMap(const ResidentModule& module, const ObjectList& objects,
                                           size_t own_count) {
  std::vector<HostAddressRow> rows(1);
  for (const ProgramVariable& variable : module.translated().reflection().program_variables)
    rows.push_back({module.data_address() + variable.offset, variable.size});
  const size_t first_buffer = rows.size();
  for (const SharedBuffer& buffer : objects)
    rows.push_back({buffer->host_address(), buffer->size()});

  std::vector<HostAddressRow> sorted(rows.size());
  for (size_t number = 1; number < rows.size(); ++number) {
    if (number >= first_buffer) {
      const SharedBuffer& buffer = objects[number - first_buffer];
      const bool holds_variables = module.data_address() - buffer->address() < buffer->size();
      // Its row stays like row 0, which is null.
      if (holds_variables || !TakesAddresses(buffer, std::span(objects).first(own_count))) continue;
    }
    sorted[number] = {rows[number].start, rows[number].size, ObjectPointer(0, number)};
  }
  std::ranges::sort(sorted, {}, &HostAddressRow::start);
  for (size_t number = 1; number < rows.size(); ++number)
    sorted[number].of_object = rows[number].start;
  sorted[0].of_object = sorted.size();
  return sorted;
}

}  // namespace clprintf2vk::runtime
