#pragma once

#include <array>
#include <span>
#include <vector>

#include "translator/spirv/generator.h"
#include "translator/spirv/marker.h"

namespace clprintf2vk::transport {

using spirv::Code;
using spirv::Generator;
using spirv::Id;
using spirv::RecordMarker;

/// A way for records to leave the device: the code that takes each marker's place. That code lies
/// inside one of the kernel's blocks, so it keeps any control flow in functions that it calls.
class MarkerReplacer {
 public:
  virtual ~MarkerReplacer() = default;

  virtual void SetWorkItem(Code& code, std::array<Id, 3> work_item) = 0;
  /// Announces that the next two or more records are made one after another, with nothing between
  /// them that other invocations could wait on. None has text or a status, or is a fault.
  virtual void BeginBatch(Code&, std::span<const RecordMarker>) {}
  /// Comes inside a batch, ahead of any instruction that might crash.
  virtual void SaveBatchSoFar(Code&) {}
  virtual void Record(Code& code, const RecordMarker& record) = 0;
  virtual void Text(Code& code, Id low, Id high) = 0;
  /// A transport that has no shadow to give leaves the variables zero.
  virtual void SetShadow(Code&, std::array<Id, 2> /*variables*/) {}

  /// Runs after the kernel.
  virtual void Epilogue(Code&) {}
  /// Called last, while the module still has all that was declared.
  virtual void Finish() {}
};

/// Replaces the markers of a module from KeepEntryPoint with the replacer's code. Whatever is
/// then unused may be removed, so an id from before the call must not be used after it.
void ReplaceMarkers(Generator& generator, MarkerReplacer& replacer);

}  // namespace clprintf2vk::transport
