#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "clprintf2vk/decoder.h"
#include "clprintf2vk/stream.h"
#include "clprintf2vk/translate.h"

namespace clprintf2vk::runtime {

/// Values, as bits, for a module's own specialization constants, by id.
using SpecValues = std::map<uint32_t, uint64_t>;

/// The index of the kernel that `name` asks for, which may be empty if there is just one. Throws
/// Error, with the reason if it was refused.
size_t FindKernel(const Reflection& reflection, const std::string& name);

/// Each throws Error, with the remedy, unless the translation has checks, or can take these values.
void RequireChecks(const Translation& translation);
void RequireSpecValues(const Translation& translation, const SpecValues& values);

/// The host's side of a module, which needs no device. Any thread may use it.
class TranslatedModule {
 public:
  TranslatedModule(std::shared_ptr<const Translation> translation, SpecValues spec_values)
      : translation_(std::move(translation)), spec_values_(std::move(spec_values)) {}

  const Translation& translation() const { return *translation_; }
  const Reflection& reflection() const { return translation_->reflection; }
  const SpecValues& spec_values() const { return spec_values_; }
  /// The reflection that running one kernel takes, as kernel 0. It has no print sites.
  Reflection ReflectionOf(size_t kernel) const;

  // Each is made when first asked for, and lives as long as the module.
  const KernelCode& Code(size_t kernel) const;
  const RecordDecoder& Decoder(bool work_items) const;

 private:
  std::shared_ptr<const Translation> translation_;
  SpecValues spec_values_;
  mutable std::mutex mutex_;
  mutable std::map<size_t, KernelCode> code_;
  mutable std::map<bool, RecordDecoder> decoders_;
};

}  // namespace clprintf2vk::runtime
