#pragma once

#include <map>

#include "translator/shader/shader_faults.h"

namespace clprintf2vk {

/// The code that finds races in a shader's shared memory, by the method of checks/stamps.h and
/// checks/cells.h. There is one group to a shadow, so a stamp's fields have fixed widths.
///
/// It does not follow releases. An invocation that may have acquired something is not checked
/// until the next barrier, and neither are those that it meets in its subgroup.
class SharedMemoryRaces {
 public:
  enum Kind : uint32_t { kRead, kWrite, kAtomicRead, kAtomicWrite, kKinds };

  struct Needs {
    uint32_t granule = 4;  ///< The bytes of the smallest scalar.
    bool has_atomics = false;
    bool has_subgroup_meetings = false;
    uint64_t bytes = 0;  ///< That all the variables may take.
  };
  /// Sets the kernel's shadow and features.
  SharedMemoryRaces(spirv::Generator& generator, Kernel& kernel, const ShaderFaults& faults,
                    const Needs& needs);

  /// One scalar. All have 32 bits.
  struct Access {
    Kind kind;
    uint32_t place;
    uint32_t variable;  ///< An index into Kernel::checked_variables.
    spirv::Id variable_start;
    spirv::Id offset;  ///< In the variable. All ones if the access is not to be checked.
    spirv::Id value;   ///< What a write stores, or a digest of it.
  };
  // None of these adds a block to `code`.
  void AtEntry(spirv::Code& code);
  void Check(spirv::Code& code, const Access& access);
  void PassBarrier(spirv::Code& code) const;
  void PassSubgroupMeeting(spirv::Code& code) const;
  void Acquire(spirv::Code& code) const;

 private:
  uint32_t CellBytes() const;
  void Visit(spirv::Code& code, Kind kind, std::span<const spirv::Id> given) const;
  spirv::CodeValue FindRival(spirv::CodeValue cell, Kind kind, spirv::CodeValue stamp,
                             spirv::CodeValue value) const;

  spirv::Generator& generator_;
  const ShaderFaults& faults_;
  Needs needs_;
  // Private words.
  std::array<spirv::Id, 2> shadow_;
  spirv::Id group_;
  spirv::Id team_;
  spirv::Id item_;
  spirv::Id epoch_;
  spirv::Id turn_;
  std::map<Kind, spirv::Id> visitors_;
};

}  // namespace clprintf2vk
