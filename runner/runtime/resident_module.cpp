#include "runner/runtime/resident_module.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "clprintf2vk/pointer.h"

namespace clprintf2vk::runtime {
namespace {

constexpr uint64_t kDataAlignment = 4096;

}  // namespace

ResidentModule::ResidentModule(std::shared_ptr<vulkan::Context> context,
                               std::shared_ptr<const TranslatedModule> translated)
    : context_(std::move(context)),
      translated_(std::move(translated)),
      addresses_(translated_->reflection().program_data_size) {
  const Reflection& reflection = translated_->reflection();
  if (reflection.program_variables.empty()) return;
  data_ = std::make_shared<vulkan::Buffer>(context_, reflection.program_data_size + kDataAlignment,
                                           vulkan::Buffer::Placement::kDevice);
  data_address_ = data_->address() + -data_->address() % kDataAlignment;
  Reset();
}

vulkan::OwnedBufferView ResidentModule::ViewOfData(uint32_t words) const {
  return vulkan::CreateBufferView(*data_, {{ChannelOrder::kR, ChannelType::kUnsigned32}, words},
                                  data_address_ - data_->address());
}

SharedBuffer ResidentModule::Variable(size_t index) const {
  const ProgramVariable& variable = translated_->reflection().program_variables[index];
  return std::make_shared<vulkan::Buffer>(data_, data_address_ - data_->address() + variable.offset,
                                          variable.size);
}

bool ResidentModule::ShareVariables(const ResidentModule& other) {
  const auto place = [](const ProgramVariable& variable) {
    return std::tie(variable.name, variable.offset, variable.size, variable.initializer);
  };
  if (!std::ranges::equal(translated_->reflection().program_variables,
                          other.translated_->reflection().program_variables, {}, place, place)) {
    return false;
  }
  data_ = other.data_;
  data_address_ = other.data_address_;
  return true;
}

void ResidentModule::Reset() {
  numbers_ = {};
  addresses_ = AddressSpace(translated_->reflection().program_data_size);
  if (!data_) return;
  const Reflection& reflection = translated_->reflection();
  std::vector<std::byte> image(reflection.program_data_size);
  for (const ProgramVariable& variable : reflection.program_variables) {
    std::ranges::copy(std::as_bytes(std::span(variable.initializer)),
                      image.data() + variable.offset);
    for (const ProgramVariable::Relocation& relocation : variable.relocations) {
      const uint64_t pointer = PointerToVariable(relocation.target) + relocation.addend;
      std::memcpy(&image[variable.offset + relocation.offset], &pointer, sizeof(pointer));
    }
  }
  data_->Write(image, data_address_ - data_->address());
}

ObjectList ResidentModule::NumberObjects(std::span<const SharedBuffer> buffers) {
  const std::lock_guard lock(mutex_);
  return numbers_.Assign(buffers);
}

uint64_t ResidentModule::PointerTo(const SharedBuffer& buffer, const ObjectList& objects) const {
  if (!translated_->reflection().checked) return buffer->address();
  const size_t index = std::ranges::find(objects, buffer) - objects.begin();
  return ObjectPointer(0, translated_->reflection().program_variables.size() + index + 1);
}

std::vector<std::array<uint64_t, 2>> ResidentModule::ObjectTable(const ObjectList& objects) const {
  std::vector<std::array<uint64_t, 2>> table(1);
  for (const ProgramVariable& variable : translated_->reflection().program_variables) {
    table.push_back({data_address_ + variable.offset, variable.size});
  }
  for (const SharedBuffer& buffer : objects) {
    table.push_back({buffer ? buffer->address() : 0, buffer ? buffer->size() : 0});
  }
  table[0] = {table.size(), 0};
  return table;
}

uint64_t ResidentModule::PointerToVariable(size_t index) const {
  const Reflection& reflection = translated_->reflection();
  const bool is_numbered = reflection.checked && !translated_->translation().maps_host_addresses;
  return is_numbered ? ObjectPointer(0, index + 1)
                     : data_address_ + reflection.program_variables[index].offset;
}

uint32_t ResidentModule::AddressOf(const SharedBuffer& buffer) {
  const std::lock_guard lock(mutex_);
  return addresses_.AddressOf(buffer);
}

std::vector<AddressMapRow> ResidentModule::AddressMap(const ObjectList& objects) {
  std::vector<AddressMapRow> map(1);
  for (const SharedBuffer& buffer : objects) {
    if (buffer)
      map.push_back(
          {PointerTo(buffer, objects), static_cast<uint32_t>(buffer->size()), AddressOf(buffer)});
  }
  const std::vector<ProgramVariable>& variables = translated_->reflection().program_variables;
  for (size_t i = 0; i < variables.size(); ++i) {
    map.push_back({PointerToVariable(i), static_cast<uint32_t>(variables[i].size),
                   static_cast<uint32_t>(kProgramDataAddress + variables[i].offset)});
  }
  map[0].pointer = map.size();
  return map;
}

}  // namespace clprintf2vk::runtime
