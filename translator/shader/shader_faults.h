#pragma once

#include <array>

#include "clprintf2vk/reflection.h"
#include "translator/spirv/generator.h"

namespace clprintf2vk {

/// Lists a checked shader's places, and reports each invocation's first fault as it happens.
class ShaderFaults {
 public:
  ShaderFaults(spirv::Generator& generator, Kernel& kernel);

  /// Returns its index in Kernel::checked_places.
  uint32_t AddPlace(CheckedPlace place);

  /// The members of a FaultRecord, with the low word of each pair first.
  struct Fault {
    spirv::CodeValue place;
    std::array<spirv::CodeValue, 2> detail;
    spirv::CodeValue second_place;
    std::array<spirv::CodeValue, 2> second_item;
  };
  /// Adds no block to `code`.
  void ReportIf(spirv::Code& code, spirv::CodeValue has_failed, const Fault& fault) const;

 private:
  Kernel& kernel_;
  spirv::Id report_;
};

}  // namespace clprintf2vk
