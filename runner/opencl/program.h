#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runner/opencl/binary.h"
#include "runner/opencl/build_options.h"
#include "runner/opencl/compile_text.h"
#include "runner/opencl/context.h"
#include "runner/opencl/executable.h"

namespace clprintf2vk::opencl {

class Program : public Object<Program, _cl_program, CL_INVALID_PROGRAM> {
 public:
  /// What the host made it from. A program that comes of a link has none of them.
  struct Origin {
    std::optional<std::string> source{};
    std::vector<uint32_t> il{};
    Binary binary{};
  };

  /// What the last build, compilation or link left.
  struct Built {
    cl_build_status status = CL_BUILD_NONE;
    std::string options{};
    std::string log{};
    Binary binary{};
    std::shared_ptr<Executable> executable{};
  };

  /// Throws Error if the IL is no Kernel module.
  Program(std::shared_ptr<Context> context, Origin origin);

  Answer Info(cl_program_info name) const;
  Answer BuildInfo(cl_program_build_info name) const;
  const std::shared_ptr<Context>& context() const { return context_; }
  const Origin& origin() const { return origin_; }
  std::shared_ptr<const Built> built() const;
  /// Refuses unless it has an executable. While the result lives, the program is not built again.
  std::shared_ptr<const Built> Attach();

  void SetSpecConstant(cl_uint id, size_t size, const void* value);
  /// Copies each binary to where the host's array of pointers says.
  void SendBinaries(const Reply& reply) const;

  // Each returns the status of a step that began, and whose failure is then in the log.
  cl_int Build(const char* options);
  cl_int Compile(const char* options, std::span<const EmbeddedHeader> headers);
  cl_int Link(const char* options, std::span<const std::shared_ptr<const Built>> inputs);

 private:
  /// Runs one of those three, which sets `failure` to the status that an Error would mean.
  cl_int Run(const char* options, const std::function<void(Built&, cl_int& failure)>& step);
  void MakeObject(Built& built, const CompileOptions& options,
                  std::span<const EmbeddedHeader> headers) const;

  std::shared_ptr<Context> context_;
  Origin origin_;
  std::vector<SpecConstant> spec_constants_;

  mutable std::mutex mutex_;
  std::map<uint32_t, uint64_t> spec_values_;
  std::shared_ptr<const Built> built_;
  std::weak_ptr<const Built> attached_;
};

}  // namespace clprintf2vk::opencl
