#include "tools/vk-run/buffer_outputs.h"

#include <algorithm>
#include <map>

#include "runner/platform/files.h"
#include "tools/arguments/assign_arguments.h"
#include "tools/arguments/data_file.h"
#include "tools/arguments/json_values.h"
#include "tools/arguments/text_table.h"
#include "tools/arguments/usage_error.h"
#include "tools/vk-run/listing.h"

namespace clprintf2vk::cli {
namespace {

/// Which of an argument's buffers `key` means, whose first `head_size` bytes name the argument.
size_t FindField(std::string_view key, size_t head_size, size_t count) {
  if (count == 0) FailUsage("that argument is not a buffer");
  const bool names_field = head_size < key.size();
  const Number field =
      names_field ? ParseNumber(key.substr(head_size + 1), {NumberType::Kind::kUnsigned, 32})
                  : Number{};
  if (!field || field.bits >= count || (count > 1 && !names_field)) {
    FailUsage("name one of its buffers, from {0}.0 to {0}.{1}", key.substr(0, head_size),
              count - 1);
  }
  return field.bits;
}

std::string ToJsonLine(size_t index, const Array& buffer) {
  return fmt::format(R"({{"argument":{},"type":"{}","values":{}}})", index,
                     buffer.record ? std::string(kStructType) : buffer.type.name(),
                     FormatJsonValues(buffer)) +
         "\n";
}

/// A warning, if a number is negative only because its member was taken to have a sign.
std::optional<std::string> DoubtAboutSign(const Array& buffer) {
  if (!buffer.record) return std::nullopt;
  for (const Column& column : buffer.record->columns) {
    if (column.type.kind != NumberType::Kind::kSignless || !IsMadeUpName(column.name)) continue;
    for (size_t i = 0, size = buffer.size(); i < size; ++i) {
      const uint64_t bits = buffer.Get(i, column);
      if (bits >> (column.type.bits - 1) == 0) continue;
      std::string shown;
      AppendNumber(shown, bits, column.type);
      return fmt::format(
          "the module does not tell whether {} has a sign, so its {} may mean {}\n"
          "  note: give the kernel as source, or a .npy file of records, which keep their types",
          Quoted(column.name), shown, bits);
    }
  }
  return std::nullopt;
}

}  // namespace

BufferOutputs::BufferOutputs(const RunCommand& command, const Kernel& kernel,
                             std::span<ParsedArgument> arguments, Console& console)
    : kernel_(kernel), arguments_(arguments), json_(command.json) {
  if (command.tolerance) tolerance_ = ParseTolerance(*command.tolerance);
  for (const std::string& key : command.prints) prints_.push_back(FindBuffer("--print", key));
  for (const std::string& word : command.saves) AddSave(word, command.input);
  for (const std::string& word : command.expectations) AddExpectation(word, console);
}

/// `key` is an argument's index or name, then for a struct perhaps a dot and one of its buffers.
BufferOutputs::Request BufferOutputs::FindBuffer(std::string_view option,
                                                 std::string_view key) const {
  try {
    const bool is_name = std::ranges::count(kernel_.parameters, key, &Parameter::name) != 0;
    const std::string_view head = is_name ? key : key.substr(0, key.rfind('.'));
    const size_t index = FindParameter(head, kernel_.parameters);
    ParsedArgument& argument = arguments_[arguments_[index].same_as.value_or(index)];
    const Array& buffer =
        *std::next(argument.buffers.begin(), FindField(key, head.size(), argument.buffers.size()));
    argument.ReadBack(buffer);
    return {&buffer, index};
  } catch (const UsageError& error) {
    FailUsage("{} {}: {}\n  note: the kernel is {}", option, Quoted(key), error.what(),
              Signature(kernel_));
  }
}

BufferOutputs::Request BufferOutputs::FindBufferAndFile(std::string_view option,
                                                        std::string_view word) const {
  const size_t equals = word.find('=');
  if (equals == std::string_view::npos || equals + 1 == word.size())
    FailUsage("{} takes INDEX=FILE, and not {}", option, Quoted(word));
  Request request = FindBuffer(option, word.substr(0, equals));
  request.path = word.substr(equals + 1);
  return request;
}

void BufferOutputs::AddSave(std::string_view word, const InputOptions& input) {
  const Request save = FindBufferAndFile("--save", word);
  for (const std::string& module : input.paths()) {
    if (IsSameFile(save.path, module)) FailUsage("--save would replace the module, {}", save.path);
  }
  for (const Request& earlier : saves_) {
    if (IsSameFile(save.path, earlier.path)) FailUsage("--save names {} twice", save.path);
  }
  CheckFitsDataFile(save.path, *save.buffer);
  CheckWritable(save.path);
  saves_.push_back(save);
}

void BufferOutputs::AddExpectation(std::string_view word, Console& console) {
  Request request = FindBufferAndFile("--expect", word);
  // A file is named so in --arg.
  if (request.path.starts_with('@')) request.path.erase(0, 1);
  for (const Request& save : saves_) {
    if (request.path != kStandardStream && IsSameFile(request.path, save.path))
      FailUsage("--save would replace the expected values, {}", save.path);
  }
  try {
    expectations_.push_back(
        {request,
         ParseExpected(request.path, ReadFile(request.path, kMaxBufferBytes), *request.buffer,
                       [&](std::string_view text) { console.Warn(text); })});
  } catch (const Error& error) {
    Fail(error.code(), "--expect for {}: {}", LabelOf(request.index, kernel_.parameters),
         error.what());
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
  WarnOfSigns(console);
  Compare(console);
}

void BufferOutputs::WarnOfSigns(Console& console) const {
  if (kernel_.is_shader) return;
  std::map<size_t, const Array*> shown;
  for (const Request& print : prints_) shown[print.index] = print.buffer;
  for (const Request& save : saves_) shown[save.index] = save.buffer;
  for (const auto& [index, buffer] : shown) {
    if (const auto doubt = DoubtAboutSign(*buffer))
      console.Warn(fmt::format("{}: {}", LabelOf(index, kernel_.parameters), *doubt));
  }
}

void BufferOutputs::Compare(Console& console) const {
  std::string latest;  // Each is an error of its own, and the last one sets the status.
  for (const auto& [request, values] : expectations_) {
    const auto differences = DescribeDifferences(*request.buffer, values, tolerance_);
    if (!differences) continue;
    if (!latest.empty()) console.Report("error", latest);
    latest = fmt::format("{} differs from {} in {}", LabelOf(request.index, kernel_.parameters),
                         request.path, *differences);
  }
  if (!latest.empty()) throw Error(ErrorCode::kInvalidData, latest);
}

}  // namespace clprintf2vk::cli
