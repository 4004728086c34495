#include "tools/vk-run/buffer_outputs.h"

#include <algorithm>

#include "runner/platform/files.h"
#include "tools/arguments/data_file.h"
#include "tools/arguments/png_file.h"
#include "tools/arguments/text_table.h"
#include "tools/arguments/usage_error.h"
#include "tools/vk-run/listing.h"

namespace clprintf2vk::cli {
namespace {

constexpr NumberType kIndex{NumberType::Kind::kUnsigned, 32};

/// `key` is an argument's index or name, then for a struct perhaps a dot and one of its buffers.
std::pair<size_t, const Array*> FindBuffer(std::string_view option, std::string_view key,
                                           const Kernel& kernel,
                                           std::span<ParsedArgument> arguments) {
  const auto refuse = [&](std::string_view cause) {
    FailUsage("{} {}: {}\n  note: the kernel is {}", option, Quoted(key), cause, Signature(kernel));
  };
  const std::string_view head = key.substr(0, key.find('.'));
  const Number number = ParseNumber(head, kIndex);
  const size_t index = number ? number.bits
                              : std::ranges::find(kernel.parameters, head, &Parameter::name) -
                                    kernel.parameters.begin();
  if (head.empty() || index >= arguments.size()) {
    refuse("there is no such argument; they are counted from 0");
  }
  ParsedArgument& argument = arguments[index];
  const size_t count = argument.buffers.size();
  if (count == 0) refuse("that argument is not a buffer");

  const bool names_field = head.size() < key.size();
  const Number field = names_field ? ParseNumber(key.substr(head.size() + 1), kIndex) : Number{};
  if (!field || field.bits >= count || (count > 1 && !names_field)) {
    refuse(fmt::format("name one of its buffers, from {0}.0 to {0}.{1}", head, count - 1));
  }
  const Array& buffer = *std::next(argument.buffers.begin(), field.bits);
  argument.ReadBack(buffer);
  return {index, &buffer};
}

std::string ToJsonLine(size_t index, const Array& buffer) {
  std::string text =
      fmt::format(R"({{"argument":{},"type":"{}","values":[)", index, buffer.type.name());
  std::string number;
  for (size_t i = 0; i < buffer.size(); ++i) {
    number.clear();
    AppendNumber(number, buffer[i], buffer.type);
    // JSON has no number for inf or nan.
    const char* quote = std::isdigit(number.back()) != 0 ? "" : "\"";
    text.append(i == 0 ? "" : ",").append(quote).append(number).append(quote);
  }
  return text + "]}\n";
}

}  // namespace

BufferOutputs::BufferOutputs(const RunCommand& command, const Kernel& kernel,
                             std::span<ParsedArgument> arguments)
    : json_(command.json) {
  for (const std::string& key : command.prints) {
    const auto [index, buffer] = FindBuffer("--print", key, kernel, arguments);
    prints_.push_back({buffer, index});
  }
  for (const std::string_view save : command.saves) {
    const size_t equals = save.find('=');
    if (equals == std::string_view::npos || equals + 1 == save.size()) {
      FailUsage("--save takes INDEX=FILE, and not {}", Quoted(save));
    }
    const auto [index, buffer] = FindBuffer("--save", save.substr(0, equals), kernel, arguments);
    const std::string path(save.substr(equals + 1));
    for (const std::string& input : command.input.paths()) {
      if (IsSameFile(path, input)) FailUsage("--save would replace the module, {}", path);
    }
    for (const Request& earlier : saves_) {
      if (IsSameFile(path, earlier.path)) FailUsage("--save names {} twice", path);
    }
    if (IsPngFile(path)) CheckFitsPng(*buffer);
    CheckWritable(path);
    saves_.push_back({buffer, index, path});
  }
}

void BufferOutputs::Deliver(Console& console) const {
  std::list<std::string> formatted;
  std::vector<OutputFile> files;
  files.reserve(saves_.size());
  for (const Request& save : saves_) {
    files.push_back({save.path, formatted.emplace_back(FormatDataFile(save.path, *save.buffer))});
  }
  WriteFiles(files);

  for (const Request& print : prints_) {
    console.EndLine();
    if (!json_ && &print != &prints_.front()) console.Print("\n");
    console.Print(json_ ? ToJsonLine(print.index, *print.buffer)
                        : FormatTextTable(*print.buffer, ' '));
  }
}

}  // namespace clprintf2vk::cli
