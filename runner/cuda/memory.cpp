// Allocations, copies, fills and symbols.

#include <fmt/format.h>

#include <cstring>

#include "clprintf2vk/fail.h"
#include "runner/cuda/context.h"

using namespace clprintf2vk;
using namespace clprintf2vk::cuda;
using hosted::Session;

namespace {

constexpr size_t kPitchAlignment = 512;

/// Programs seldom test the status of such a call, so a mistake is also put in words.
template <typename... Args>
[[noreturn]] void RefuseAloud(fmt::format_string<Args...> format, Args&&... args) {
  hosted::ReportWarning(fmt::format(format, std::forward<Args>(args)...));
  throw Refusal{cudaErrorInvalidValue};
}

cudaError_t Allocate(void** pointer, size_t size, MemoryKind kind) {
  return Query(pointer, [&](Context& context) {
    context.RequireNoFailure();
    return context.allocations.Allocate(size, kind);
  });
}

cudaError_t Free(void* pointer, bool is_pinned) {
  return Call([&](Context& context) {
    if (pointer == nullptr) return;
    context.Finish();
    const std::optional<Place> place = context.allocations.Find(pointer);
    if (!place || place->offset != 0 || place->kind == MemoryKind::kSymbol ||
        (place->kind == MemoryKind::kPinned) != is_pinned) {
      RefuseAloud("{} is given {}, which is no live allocation of its kind",
                  is_pinned ? "cudaFreeHost" : "cudaFree", pointer);
    }
    context.allocations.Remove(pointer);
  });
}

/// One end of a copy or a fill, which has no value if it is ordinary host memory.
std::optional<Place> FindEnd(const Context& context, std::string_view role, const void* pointer,
                             size_t pitch, const Box& box, bool must_be_known) {
  Require(pitch >= box.row_bytes, cudaErrorInvalidPitchValue);
  std::optional<Place> place = context.allocations.Find(pointer);
  // Host memory may start just where an allocation ends.
  if (place && !must_be_known && !place->Holds(1)) place.reset();
  if (!place && (must_be_known || pointer == nullptr))
    RefuseAloud("the {} is {}, which is not {}memory", role, pointer,
                must_be_known ? "device " : "");
  uint64_t size = 0;
  Require(!__builtin_mul_overflow(box.rows - 1, pitch, &size) &&
          !__builtin_add_overflow(size, box.row_bytes, &size));
  if (place && !place->Holds(size)) {
    RefuseAloud("the {} has room for {} bytes, and not for {}", role,
                place->buffer.size() - place->offset, size);
  }
  return place;
}

void* SymbolAddress(Context& context, const void* symbol) {
  return context.allocations.Add(context.registry.VariableAt(symbol), MemoryKind::kSymbol);
}

/// Calls `copy` with the address of a part of a symbol.
template <typename Copy>
cudaError_t WithSymbol(const void* symbol, size_t offset, Copy copy) {
  char* address = nullptr;
  const cudaError_t status = Query(&address, [&](Context& context) {
    Require(offset <= context.registry.VariableAt(symbol).size());
    return static_cast<char*>(SymbolAddress(context, symbol)) + offset;
  });
  return status != cudaSuccess ? status : copy(address);
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return Allocate(pointer, size, MemoryKind::kDevice);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  size_t size = 0;
  const cudaError_t status = Query(pitch, [&](Context&) {
    const size_t padded = (width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment;
    Require(padded >= width && !__builtin_mul_overflow(padded, height, &size),
            cudaErrorMemoryAllocation);
    return padded;
  });
  return status != cudaSuccess ? status : cudaMalloc(pointer, size);
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned) {
  return Allocate(pointer, size, MemoryKind::kManaged);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return Allocate(pointer, size, MemoryKind::kPinned);
}

cudaError_t cudaFree(void* pointer) { return Free(pointer, false); }

cudaError_t cudaFreeHost(void* pointer) { return Free(pointer, true); }

cudaError_t cudaHostGetDevicePointer(void** pointer, void* host, unsigned) {
  return Query(pointer, [&](Context& context) {
    const std::optional<Place> place = context.allocations.Find(host);
    if (place && place->is_on_host()) return host;
    Fail(ErrorCode::kUnsupported,
         "kernels cannot reach memory from malloc or cudaHostRegister\n"
         "  note: allocate it with cudaHostAlloc");
  });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return CallOnDevice([&](Context& context) {
    const uint64_t total = Session::Get().runtime().limits().memory_bytes;
    if (total_bytes != nullptr) *total_bytes = total;
    if (free_bytes != nullptr)
      *free_bytes = total - std::min(total, context.allocations.total_bytes());
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return Query(attributes, [&](Context& context) -> cudaPointerAttributes {
    void* address = const_cast<void*>(pointer);
    const std::optional<Place> place = context.allocations.Find(pointer);
    if (!place || !place->Holds(1)) return {cudaMemoryTypeUnregistered, -2, nullptr, address};
    if (!place->is_on_host()) return {cudaMemoryTypeDevice, 0, address, nullptr};
    return {place->kind == MemoryKind::kManaged ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0,
            address, address};
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return Query(pointer, [&](Context& context) { return SymbolAddress(context, symbol); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return Query(size, [&](Context& context) { return context.registry.VariableAt(symbol).size(); });
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return CallOnDevice([&](Context& context) {
    Require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (width == 0 || height == 0) return;
    const Box box{width, height};
    const bool is_within_device = kind == cudaMemcpyDeviceToDevice;
    const std::optional<Place> target = FindEnd(context, "target of a copy", to, to_pitch, box,
                                                is_within_device || kind == cudaMemcpyHostToDevice);
    const std::optional<Place> source = FindEnd(context, "source of a copy", from, from_pitch, box,
                                                is_within_device || kind == cudaMemcpyDeviceToHost);
    const bool reads_device = source && !source->is_on_host();
    const bool writes_device = target && !target->is_on_host();
    const BoxPlace from_place{reads_device ? source->offset : 0, from_pitch};
    const BoxPlace to_place{writes_device ? target->offset : 0, to_pitch};
    Session& session = Session::Get();
    if (reads_device && writes_device) {
      if (to != from) session.Copy(source->buffer, from_place, target->buffer, to_place, box);
      return;
    }
    context.Finish();
    if (reads_device) {
      session.Read(source->buffer, from_place, to, to_place, box);
    } else if (writes_device) {
      session.Write(from, from_place, target->buffer, to_place, box);
    } else {
      for (size_t row = 0; row < height; ++row) {
        std::memmove(static_cast<char*>(to) + row * to_pitch,
                     static_cast<const char*>(from) + row * from_pitch, width);
      }
    }
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return WithSymbol(symbol, offset, [&](char* to) { return cudaMemcpy(to, from, size, kind); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return WithSymbol(symbol, offset, [&](char* from) { return cudaMemcpy(to, from, size, kind); });
}

cudaError_t cudaMemset(void* to, int byte, size_t size) {
  return cudaMemset2D(to, size, byte, size, 1);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return CallOnDevice([&](Context& context) {
    if (width == 0 || height == 0) return;
    const Place place =
        FindEnd(context, "target of a fill", to, pitch, {width, height}, true).value();
    const auto pattern = static_cast<std::byte>(byte);
    const Box rows = pitch == width ? Box{width * height} : Box{width, height};
    for (size_t row = 0; row < rows.rows; ++row)
      Session::Get().Fill(place.buffer, place.offset + row * pitch, rows.row_bytes,
                          std::span(&pattern, 1));
    if (place.is_on_host()) context.Finish();
  });
}
