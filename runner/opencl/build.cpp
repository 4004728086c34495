// Building, compiling and linking programs. Each is done before its call returns.

#include <fmt/core.h>

#include <exception>

#include "clprintf2vk/link.h"
#include "clprintf2vk/translate.h"
#include "runner/hosted/session.h"
#include "runner/opencl/device.h"
#include "runner/opencl/program.h"

namespace clprintf2vk::opencl {
namespace {

using Notify = void (*)(cl_program, void*);

CompileOptions CompileOptionsOf(const Program::Built& built) {
  const Device& device = Device::Get();
  CompileOptions options =
      ParseCompileOptions(built.options, {.for_checks = device.checks != hosted::Checks::kNone,
                                          .missing_features = device.target.missing_features});
  // An optimizer puts any value that it likes in place of an uninitialized one.
  if (device.checks == hosted::Checks::kAll) options.source.optimization = "0";
  return options;
}

void MakeExecutable(Program::Built& built) {
  built.executable = std::make_shared<Executable>(built.binary.module);
  built.binary.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  for (const KernelSignature& signature : built.executable->interface().kernels) {
    if (!signature.refusal.empty())
      built.log += fmt::format("warning: kernel '{}' cannot run: {}\n", signature.kernel.name,
                               signature.refusal);
  }
}

void CheckRequest(cl_uint num_devices, const cl_device_id* devices, Notify notify,
                  const void* user_data) {
  Require((num_devices == 0) == (devices == nullptr) && (notify != nullptr || user_data == nullptr),
          CL_INVALID_VALUE);
  for (cl_device_id device : std::span(devices, num_devices)) Device::From(device);
}

void Conclude(cl_int status, Notify notify, cl_program program, void* user_data) {
  if (notify != nullptr) notify(program, user_data);
  Require(status == CL_SUCCESS, status);
}

std::vector<EmbeddedHeader> HeadersOf(cl_uint count, const cl_program* programs,
                                      const char** names) {
  Require((count == 0) == (programs == nullptr) && (count == 0) == (names == nullptr),
          CL_INVALID_VALUE);
  std::vector<EmbeddedHeader> headers;
  for (cl_uint i = 0; i < count; ++i) {
    const auto header = Program::From(programs[i]);
    Require(names[i] != nullptr, CL_INVALID_VALUE);
    Require(header->origin().source.has_value(), CL_INVALID_OPERATION);
    headers.push_back({names[i], *header->origin().source});
  }
  return headers;
}

}  // namespace

cl_int Program::Run(const char* options, const std::function<void(Built&, cl_int&)>& step) {
  Built built{.status = CL_BUILD_IN_PROGRESS, .options = options != nullptr ? options : ""};
  {
    const std::lock_guard lock(mutex_);
    Require(built_->status != CL_BUILD_IN_PROGRESS && attached_.expired(), CL_INVALID_OPERATION);
    built_ = std::make_shared<Built>(built);
  }
  cl_int failure = CL_SUCCESS;
  try {
    step(built, failure);
    built.status = CL_BUILD_SUCCESS;
    failure = CL_SUCCESS;
  } catch (const std::exception& error) {
    built = {CL_BUILD_ERROR, built.options, fmt::format("{}error: {}\n", built.log, error.what()),
             origin_.binary};
    const auto* const ours = dynamic_cast<const Error*>(&error);
    if (ours != nullptr && ours->code() == ErrorCode::kNoCompiler) {
      hosted::ReportError(error.what());
      failure = CL_COMPILER_NOT_AVAILABLE;
    }
  }
  const std::lock_guard lock(mutex_);
  built_ = std::make_shared<Built>(std::move(built));
  return failure;
}

void Program::MakeObject(Built& built, const CompileOptions& options,
                         std::span<const EmbeddedHeader> headers) const {
  built.binary = {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, options.asks_uniform_groups};
  if (origin_.source) {
    LoadedModule compiled = CompileText(*origin_.source, headers, options.source);
    built.log = std::move(compiled.diagnostics);
    built.binary.module = std::move(compiled.words);
    built.binary.needs_uniform_groups |= options.has_old_standard();
    built.binary.hides_argument_names = !options.asks_argument_names;
  } else {
    const std::lock_guard lock(mutex_);
    built.binary.module = FreezeSpecConstants(origin_.il, spec_values_);
  }
}

cl_int Program::Build(const char* options) {
  const bool compiles = origin_.source || !origin_.il.empty();
  Require(compiles || !origin_.binary.module.empty(), CL_INVALID_OPERATION);
  return Run(options, [&](Built& built, cl_int& failure) {
    failure = CL_INVALID_BUILD_OPTIONS;
    const CompileOptions parsed = CompileOptionsOf(built);
    failure = CL_BUILD_PROGRAM_FAILURE;
    built.binary = origin_.binary;
    if (compiles) MakeObject(built, parsed, {});
    MakeExecutable(built);
  });
}

cl_int Program::Compile(const char* options, std::span<const EmbeddedHeader> headers) {
  Require(origin_.source || !origin_.il.empty(), CL_INVALID_OPERATION);
  return Run(options, [&](Built& built, cl_int& failure) {
    failure = CL_INVALID_COMPILER_OPTIONS;
    CompileOptions parsed = CompileOptionsOf(built);
    parsed.source.for_linking = true;
    failure = CL_COMPILE_PROGRAM_FAILURE;
    MakeObject(built, parsed, headers);
  });
}

cl_int Program::Link(const char* options, std::span<const std::shared_ptr<const Built>> inputs) {
  return Run(options, [&](Built& built, cl_int& failure) {
    failure = CL_INVALID_LINKER_OPTIONS;
    const LinkOptions parsed = ParseLinkOptions(built.options);
    failure = CL_LINK_PROGRAM_FAILURE;
    std::vector<LinkInput> modules;
    for (const std::shared_ptr<const Built>& input : inputs) {
      // The linker tells a definition in a shared header from one in a source by the file's name.
      modules.push_back(
          {fmt::format("program {}/{}", modules.size(), kSourceName), input->binary.module});
      if (KernelNames(input->binary.module).empty()) continue;
      built.binary.needs_uniform_groups |= input->binary.needs_uniform_groups;
      built.binary.hides_argument_names |= input->binary.hides_argument_names;
    }
    built.binary.module = modules.size() > 1 ? clprintf2vk::Link(modules) : modules[0].words;
    built.binary.type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
    if (!parsed.creates_library) MakeExecutable(built);
  });
}

extern "C" {

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                      const char* options, Notify pfn_notify, void* user_data) {
  return Guard([&] {
    const auto found = Program::From(program);
    CheckRequest(num_devices, device_list, pfn_notify, user_data);
    Conclude(found->Build(options), pfn_notify, program, user_data);
  });
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                        const char* options, cl_uint num_input_headers,
                        const cl_program* input_headers, const char** header_include_names,
                        Notify pfn_notify, void* user_data) {
  return Guard([&] {
    const auto found = Program::From(program);
    CheckRequest(num_devices, device_list, pfn_notify, user_data);
    const std::vector<EmbeddedHeader> headers =
        HeadersOf(num_input_headers, input_headers, header_include_names);
    Conclude(found->Compile(options, headers), pfn_notify, program, user_data);
  });
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id* device_list,
                         const char* options, cl_uint num_input_programs,
                         const cl_program* input_programs, Notify pfn_notify, void* user_data,
                         cl_int* errcode_ret) {
  // A link that fails still gives its program, which has the log.
  cl_program result = nullptr;
  Store(errcode_ret, Guard([&] {
          const auto linked = std::make_shared<Program>(Context::From(context), Program::Origin{});
          CheckRequest(num_devices, device_list, pfn_notify, user_data);
          Require(num_input_programs > 0 && input_programs != nullptr, CL_INVALID_VALUE);
          std::vector<std::shared_ptr<const Program::Built>> inputs;
          for (cl_program input : std::span(input_programs, num_input_programs)) {
            const cl_program_binary_type type =
                inputs.emplace_back(Program::From(input)->built())->binary.type;
            Require(type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                        type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
                    CL_INVALID_OPERATION);
          }
          const cl_int status = linked->Link(options, inputs);
          if (status == CL_INVALID_LINKER_OPTIONS)
            Refuse(status, "clLinkProgram: " + linked->built()->log);
          result = linked->Share();
          Conclude(status, pfn_notify, result, user_data);
        }));
  return result;
}

}  // extern "C"

}  // namespace clprintf2vk::opencl
