#include "clprintf2vk/stream.h"
#include "translator/abi/quirk.h"
#include "translator/quirks/adapt_to_driver.h"
#include "translator/spirv/features.h"
#include "translator/spirv/image_formats.h"
#include "translator/transport/attach_stream.h"
#include "translator/transport/keep_entry_point.h"
#include "translator/transport/measure_output.h"

namespace clprintf2vk {

KernelCode::KernelCode(std::span<const uint32_t> translated, const Kernel& kernel)
    : words_(KeepEntryPoint(translated, kernel)), shape_(transport::MeasureOutput(words_)) {}

KernelCode::Loadable KernelCode::ForDevice(const Kernel& kernel, const Target& target,
                                           const StreamOptions& options,
                                           const std::map<size_t, ImageFormat>& formats) const {
  spirv::FormatsByBinding bound;
  for (const auto& [index, format] : formats)
    bound[{kernel.parameters[index].set, kernel.parameters[index].binding}] = format;
  const spirv::Words with_formats =
      formats.empty() ? spirv::Words() : spirv::DeclareImageFormats(words_, bound);
  spirv::Editor module(formats.empty() ? words_ : with_formats);
  spirv::Generator generator(module);
  // Old layers parse the module again for each message, so there it is kept short.
  transport::StreamAccess stream(generator, options.descriptor_set,
                                 target.Has(Quirk::kInlinedCalls) && !options.uses_layer);
  AdaptToDriver(module, kernel, target, [&](spirv::Code& code) {
    return stream.Address(code, offsetof(StreamParameters, tallies_address)).id;
  });
  transport::AttachStream(generator, stream, shape_, target, options);
  FinishForDriver(module, kernel, target);

  std::vector<spv::Capability> capabilities;
  for (const auto& declared : spirv::SplitInstructions(module[spirv::Section::kCapabilities])) {
    capabilities.push_back(static_cast<spv::Capability>(declared[1]));
  }
  return {module.Assemble(), spirv::RequiredFeatures(capabilities)};
}

}  // namespace clprintf2vk
