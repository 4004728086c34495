#include "runner/hosted/capture.h"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <vector>

#include "runner/hosted/link.h"
#include "runner/platform/files.h"
#include "runner/platform/symbol_names.h"
#include "runner/platform/system_call.h"

namespace clprintf2vk::hosted {
namespace {

using runtime::QueuedLaunch;
using runtime::Slice;

constexpr size_t kMaxNameBytes = 64;

/// A buffer as one argument sees it: from where that points, to the end.
struct Passed {
  runtime::BoundArguments::Origin origin;
  Slice slice;
  /// The position of an earlier one that it is, where a replay can say so.
  std::optional<size_t> same_as{};
};

Slice From(const runtime::SharedBuffer& buffer, uint64_t byte) {
  byte = std::min(byte, buffer->size());
  return {buffer, byte, buffer->size() - byte};
}

std::vector<Passed> ListPassed(const QueuedLaunch& launch) {
  const std::vector<Parameter>& parameters = launch.kernel->description().parameters;
  const runtime::BoundArguments& arguments = launch.arguments;
  std::vector<Passed> passed;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (const auto image = arguments.images.find(i); image != arguments.images.end()) {
      const ImageShape& shape = image->second.shape;
      const uint64_t texels = uint64_t{shape.width} * shape.height * shape.depth * shape.layers;
      passed.push_back(
          {{i}, {launch.buffers[image->second.buffer], 0, texels * shape.format.texel_bytes()}});
    }
    for (const auto& [offset, buffer, byte] : arguments.pointers) {
      if (parameter.kind != Parameter::Kind::kBuffer || offset != parameter.offset) continue;
      const Slice slice = From(launch.buffers[buffer], byte);
      const auto same = std::ranges::find_if(passed, [&](const Passed& other) {
        return parameters[other.origin.parameter].kind == Parameter::Kind::kBuffer &&
               other.slice.address() == slice.address() && other.slice.size == slice.size;
      });
      Passed argument{{i}, slice};
      if (same != passed.end()) argument.same_as = same - passed.begin();
      passed.push_back(std::move(argument));
    }
    for (const Field& field : parameter.fields) {
      if (parameter.kind != Parameter::Kind::kValue || field.kind != ScalarKind::kPointer) continue;
      uint64_t address = 0;
      std::memcpy(&address, &arguments.block[parameter.offset + field.offset], field.bits / 8);
      if (const auto buffer = launch.kernel->module().context()->addresses().Find(address))
        passed.push_back({{i, field.offset}, From(buffer, address - buffer->host_address())});
    }
  }
  return passed;
}

std::string ReadBytes(const Slice& slice) {
  std::string bytes(slice.size, '\0');
  slice.buffer->Read(std::as_writable_bytes(std::span(bytes)), slice.offset);
  return bytes;
}

bool HoldsPointers(std::string_view bytes, const std::vector<runtime::SharedBuffer>& addressed) {
  if (addressed.empty()) return false;
  for (uint64_t word = 0; bytes.size() >= sizeof(word); bytes.remove_prefix(sizeof(word))) {
    std::memcpy(&word, bytes.data(), sizeof(word));
    const auto after = std::ranges::upper_bound(addressed, word, {}, &vulkan::Buffer::host_address);
    if (after != addressed.begin() && word - after[-1]->host_address() < after[-1]->size())
      return true;
  }
  return false;
}

bool HasChanged(const runtime::ResidentModule& module, size_t index) {
  const ProgramVariable& variable = module.translated().reflection().program_variables[index];
  std::string bytes = ReadBytes(From(module.Variable(index), 0));
  for (const ProgramVariable::Relocation& relocation : variable.relocations)
    bytes.replace(relocation.offset, sizeof(uint64_t), sizeof(uint64_t), '\0');
  std::string initial(variable.initializer.begin(), variable.initializer.end());
  initial.resize(variable.size);
  return bytes != initial;
}

std::vector<std::string> ListCaveats(const QueuedLaunch& launch, std::span<const Passed> passed) {
  const Kernel& kernel = launch.kernel->description();
  std::vector<std::string> caveats;
  for (size_t i = 0; i < passed.size(); ++i) {
    if (passed[i].same_as) continue;
    const Slice& slice = passed[i].slice;
    const std::string name = BufferName(kernel, passed[i].origin);
    if (slice.offset != 0) {
      caveats.push_back(
          fmt::format("the replay lacks the {} bytes that lay before {}", slice.offset, name));
    }
    for (const Passed& other : passed.first(i)) {
      const bool overlap = slice.address() < other.slice.address() + other.slice.size &&
                           other.slice.address() < slice.address() + slice.size;
      if (!overlap) continue;
      caveats.push_back(fmt::format("{} and {} shared memory, and in the replay each has a copy",
                                    BufferName(kernel, other.origin), name));
      break;
    }
  }
  const runtime::ResidentModule& module = launch.kernel->module();
  const auto& variables = module.translated().reflection().program_variables;
  for (size_t i = 0; i < variables.size(); ++i) {
    if (!HasChanged(module, i)) continue;
    caveats.push_back(
        fmt::format("the variable '{}' had changed, and the replay starts from its initial value",
                    variables[i].name));
  }
  return caveats;
}

std::string FolderName(uint64_t number, const std::string& kernel) {
  std::string name = SpellingsOf(kernel).back().substr(0, kMaxNameBytes);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return fmt::format("{:04}-{}", number, name);
}

bool TakeRoom(uint64_t bytes) {
  Board& board = SharedBoard();
  if (board.captured_bytes.fetch_add(bytes) + bytes <= kMaxCapturedBytes) {
    if (++board.captured_launches <= kMaxCapturedLaunches) return true;
    --board.captured_launches;
  }
  board.captured_bytes -= bytes;
  return false;
}

void Save(const std::string& folder, std::string_view name, std::string_view bytes) {
  const OutputFile file{fmt::format("{}/{}", folder, name), bytes};
  WriteFiles({&file, 1});
}

}  // namespace

std::optional<LaunchCaptured> Capture(const std::string& root, uint64_t number,
                                      const QueuedLaunch& launch,
                                      std::span<const uint32_t> module) {
  const Kernel& kernel = launch.kernel->description();
  const std::vector<Passed> passed = ListPassed(launch);
  uint64_t size = module.size_bytes();
  for (const Passed& buffer : passed) size += buffer.same_as ? 0 : buffer.slice.size;
  if (!TakeRoom(size)) return std::nullopt;

  LaunchCaptured captured{.folder = root + "/" + FolderName(number, kernel.name),
                          .range = launch.range,
                          .block = launch.arguments.block,
                          .local_sizes = launch.arguments.local_sizes,
                          .images = launch.arguments.ImageShapes(),
                          .samplers = launch.arguments.samplers,
                          .spec_values = launch.kernel->module().translated().spec_values(),
                          .caveats = ListCaveats(launch, passed)};
  CheckSystem(mkdir(captured.folder.c_str(), ACCESSPERMS), "making " + captured.folder);
  Save(captured.folder, kCapturedModule,
       {reinterpret_cast<const char*>(module.data()), module.size_bytes()});
  const auto addressed = launch.kernel->module().context()->addresses().List();
  for (const auto& [origin, slice, same_as] : passed) {
    LaunchCaptured::Buffer buffer{.parameter = origin.parameter, .size = slice.size};
    if (same_as) {
      buffer.file = captured.buffers[*same_as].file;
      captured.buffers.push_back(std::move(buffer));
      continue;
    }
    if (origin.field) buffer.field = {*origin.field};
    buffer.file = origin.field ? fmt::format("arg{}-{}.bin", origin.parameter, *origin.field)
                               : fmt::format("arg{}.bin", origin.parameter);
    const std::string bytes = ReadBytes(slice);
    Save(captured.folder, buffer.file, bytes);
    if (HoldsPointers(bytes, addressed)) {
      captured.caveats.push_back(fmt::format("{} holds pointers, which lead nowhere in the replay",
                                             BufferName(kernel, origin)));
    }
    captured.buffers.push_back(std::move(buffer));
  }
  return captured;
}

}  // namespace clprintf2vk::hosted
