#include "translator/reader/device_library.h"

#include "clprintf2vk/fail.h"

namespace clprintf2vk::reader {
namespace {

constexpr uint32_t kLibraryWords[] = {
#include "device_library.inc"
};

}  // namespace

ir::Function* DeviceLibrary::Find(std::string_view name) {
  if (reader_ == nullptr) {
    reader_ = std::make_unique<ModuleReader>(kLibraryWords, module_, nullptr);
    for (const Id id : reader_->source().functions()) {
      // glslang appends the parameter types: "sin_f32(f1;".
      const std::string_view signature = reader_->source().Name(id);
      functions_.emplace(signature.substr(0, signature.find('(')), id);
    }
  }
  const auto found = functions_.find(name);
  return found != functions_.end() ? reader_->FunctionOf(found->second) : nullptr;
}

ir::Value DeviceLibrary::Call(ir::Builder& builder, std::string_view name, unsigned result_bits,
                              ir::Values arguments) {
  ir::Function* function = Find(name);
  if (function == nullptr || !function->stays_call ||
      function->parameters.size() != arguments.size()) {
    Fail(ErrorCode::kInternal, "the device library has no function {} of {} scalars", name,
         arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = builder.Resize(arguments[i], function->parameters[i]->bits);
  }
  return builder.Resize(builder.Call(function, arguments), result_bits, true);
}

}  // namespace clprintf2vk::reader
