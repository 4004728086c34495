#include <nlohmann/json.hpp>

#include "tools/arguments/parse_argument.h"
#include "tools/cli/kernel_names.h"
#include "tools/vk-run/listing.h"

namespace clprintf2vk::cli {
namespace {

using Json = nlohmann::ordered_json;

/// Rises if a member goes, or changes its meaning.
constexpr int kListingVersion = 1;

std::string ToLine(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// `reflected` is the kernel in a reflection file, whose parameters are shown as they are there.
Json KernelAsJson(const Kernel& kernel, const Json& reflected, const std::string& command) {
  Json parameters = reflected["parameters"];
  for (size_t i = 0; i < kernel.parameters.size(); ++i)
    parameters[i]["example"] = ExampleArgument(kernel.parameters[i]);
  Json json{{"name", Demangle(kernel.name)},
            {"entry", kernel.name},
            {"parameters", parameters},
            {"group_size", kernel.required_local_size ? Json(*kernel.required_local_size) : Json()},
            {"local_memory", kernel.local_memory_size}};
  if (const auto reason = WhyUnbindable(kernel)) {
    json["problem"] = *reason;
  } else {
    json["command"] = command;
  }
  return json;
}

}  // namespace

std::string KernelsAsJson(const InputOptions& options, const Input& input,
                          const Reflection& reflection) {
  const Json reflected = Json::parse(ToJson(reflection));
  const KernelSpellings spellings(input.kernel_names);
  Json kernels = Json::array();
  for (size_t i = 0; i < reflection.kernels.size(); ++i) {
    const Kernel& kernel = reflection.kernels[i];
    if (!IsListed(kernel.name, input)) continue;
    kernels.push_back(KernelAsJson(kernel, reflected["kernels"][i],
                                   ExampleCommand(options, input, spellings, kernel)));
  }
  for (const RefusedKernel& kernel : reflection.refused) {
    if (!IsListed(kernel.name, input)) continue;
    kernels.push_back(
        {{"name", Demangle(kernel.name)}, {"entry", kernel.name}, {"problem", kernel.reason}});
  }
  return ToLine({{"version", kListingVersion},
                 {"kernels", kernels},
                 {"spec_constants", reflected["spec_constants"]}});
}

std::string DevicesAsJson(std::span<const DeviceInfo> devices) {
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"name", device.name},
                    {"is_default", device.is_default},
                    {"type", device.type},
                    {"api_version", device.api_version},
                    {"driver", device.driver},
                    {"subgroup_size", device.subgroup_size},
                    {"missing_features", device.missing_features}});
    if (!device.problem.empty()) list.back()["problem"] = device.problem;
  }
  return ToLine({{"version", kListingVersion}, {"devices", list}});
}

}  // namespace clprintf2vk::cli
