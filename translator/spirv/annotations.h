#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "translator/spirv/module_index.h"

namespace clprintf2vk::spirv {

/// A module's names, decorations and execution modes, by the id that they are about.
class Annotations {
 public:
  /// Points into `module`. Throws Error if an id has an absurd number of decorations.
  explicit Annotations(const ModuleIndex& module);

  /// Empty if there is none.
  std::string_view Name(Id id) const;
  std::string_view MemberName(Id type, uint32_t member) const;

  /// The OpDecorate, whose values start at word 3, or null. `first_value` picks among several.
  const Instruction* Decoration(Id id, spv::Decoration decoration,
                                std::optional<uint32_t> first_value = {}) const;
  // These two give a decoration's first value, or 0 if it takes none.
  std::optional<uint32_t> DecorationValue(Id id, spv::Decoration decoration) const;
  std::optional<uint32_t> MemberDecorationValue(Id type, uint32_t member,
                                                spv::Decoration decoration) const;

  /// The OpExecutionMode or OpExecutionModeId, whose values start at word 3, or null.
  const Instruction* ExecutionMode(Id function, spv::ExecutionMode mode) const;

 private:
  void Attach(Id target, const Instruction* annotation);
  std::span<const Instruction* const> AttachedTo(Id id) const;

  std::unordered_map<Id, std::string_view> names_;
  std::map<std::pair<Id, uint32_t>, std::string_view> member_names_;
  std::unordered_map<Id, std::vector<const Instruction*>> attached_;  ///< Decorations and modes.
  std::map<std::tuple<Id, uint32_t, uint32_t>, uint32_t> member_decorations_;
};

}  // namespace clprintf2vk::spirv
