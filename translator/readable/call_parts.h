#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clprintf2vk/reflection.h"
#include "translator/readable/show_value.h"
#include "translator/spirv/module_index.h"

namespace clprintf2vk {

/// Text, a choice among texts by the one word, or a run-time value.
struct CallPart {
  std::vector<std::string> texts;  ///< UTF-8 without NUL.
  std::optional<ValueFormat> value;
  std::vector<spirv::Id> words;
};

struct CallParts {
  std::vector<CallPart> parts;  ///< Text, which may be empty, stands around each of the others.
  std::vector<std::string_view> shortfalls;  ///< Where the parts differ from the call.
};

/// Cuts a call into parts, with all that is known at translation spelled out. `words` are those of
/// its Marker::kPreview, or the fixed words of its record.
CallParts CutCall(const PrintSite& site, std::span<const spirv::Id> words,
                  const spirv::ModuleIndex& module);

}  // namespace clprintf2vk
