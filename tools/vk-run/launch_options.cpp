#include "tools/vk-run/launch_options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "runner/runtime/stream_plan.h"
#include "tools/arguments/number.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk::cli {
namespace {

constexpr size_t kDimensions = 3;
/// Long enough to mean no limit, and short enough for any clock's arithmetic.
constexpr double kLongestTimeout = 1e9;

std::vector<uint64_t> ParseTriple(std::string_view option, const std::optional<std::string>& text,
                                  uint64_t least) {
  std::vector<uint64_t> values;
  for (size_t start = 0; text && start <= text->size();) {
    const size_t end = std::min(text->find(',', start), text->size());
    const std::string_view item = std::string_view(*text).substr(start, end - start);
    const Number number =
        ParseNumber(item.substr(item.starts_with(' ') ? 1 : 0), {NumberType::Kind::kUnsigned, 64});
    if (!number || number.bits < least || values.size() == kDimensions) {
      FailUsage("{} takes one to three whole numbers of at least {}, such as 64,8, and not {}",
                option, least, Quoted(*text));
    }
    values.push_back(number.bits);
    start = end + 1;
  }
  return values;
}

uint64_t At(const std::vector<uint64_t>& values, size_t dimension, uint64_t otherwise) {
  return dimension < values.size() ? values[dimension] : otherwise;
}

}  // namespace

Launch ParseLaunch(const RunCommand& command, const Kernel& kernel) {
  Launch launch;
  if (command.global) launch.global = ParseTriple("--global", command.global, 1);
  launch.local = ParseTriple(command.grid ? "--block" : "--local", command.local, 1);
  launch.offset = ParseTriple("--offset", command.offset, 0);
  if (!command.grid) return launch;

  launch.global = ParseTriple("--grid", command.grid, 1);
  if (launch.local.empty()) {
    if (!kernel.required_local_size) FailUsage("--grid needs --block, the threads in each block");
    launch.local.assign(kernel.required_local_size->begin(), kernel.required_local_size->end());
    while (launch.local.size() > 1 && launch.local.back() == 1) launch.local.pop_back();
  }
  launch.global.resize(std::max(launch.global.size(), launch.local.size()), 1);
  for (size_t i = 0; i < launch.local.size(); ++i) {
    if (__builtin_mul_overflow(launch.global[i], launch.local[i], &launch.global[i])) {
      FailUsage("--grid times --block does not fit 64 bits");
    }
  }
  return launch;
}

std::vector<uint64_t> ParseOnly(const RunCommand& command) {
  return ParseTriple("--only", command.only, 0);
}

Output ParseOutput(const RunCommand& command, const Launch& launch) {
  Output output{.sort = command.sort, .tag = command.tag, .json = command.json};
  if (!command.only) return output;
  const std::vector<uint64_t> only = ParseOnly(command);
  WorkItem& item = output.only.emplace();
  for (size_t i = 0; i < kDimensions; ++i) item[i] = At(only, i, At(launch.offset, i, 0));
  return output;
}

void CheckMaskedFeatures(const std::vector<std::string>& names) {
  const std::vector<std::string> known = MaskableFeatures();
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) != 0) continue;
    const auto common_start = [&](const std::string& other) {
      return std::ranges::mismatch(name, other).in1;
    };
    const auto longest = common_start(std::ranges::max(known, {}, common_start));
    std::vector<std::string> nearest;
    std::ranges::copy_if(known, std::back_inserter(nearest),
                         [&](const auto& other) { return common_start(other) == longest; });
    FailUsage("--without knows no feature or workaround named {}\n  note: the nearest are {}",
              Quoted(name), fmt::join(nearest, ", "));
  }
}

RunOptions ParseRunOptions(const RunCommand& command) {
  RunOptions options;
  if (command.transport == "layer") options.transport = Transport::kLayer;
  if (command.transport == "direct") options.transport = Transport::kDirect;
  if (command.timeout) {
    const Number number = ParseNumber(*command.timeout, {NumberType::Kind::kFloat, 64});
    const auto seconds = std::bit_cast<double>(number.bits);
    if (!number || !(seconds > 0)) {
      FailUsage("--timeout takes a number of seconds above 0, and not {}",
                Quoted(*command.timeout));
    }
    options.timeout = std::chrono::duration<double>(std::min(seconds, kLongestTimeout));
  }
  return options;
}

bool RulesOutLayer(const RunCommand& command, const RunOptions& options) {
  if (options.transport != Transport::kAuto) return options.transport == Transport::kDirect;
  const std::vector<uint64_t> sizes = command.grid ? ParseTriple("--grid", command.grid, 1)
                                                   : ParseTriple("--global", command.global, 1);
  const uint64_t least_items = runtime::Volume({At(sizes, 0, 1), At(sizes, 1, 1), At(sizes, 2, 1)});
  return options.timeout || least_items > runtime::kMaxQuickLayerItems;
}

}  // namespace clprintf2vk::cli
