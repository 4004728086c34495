#pragma once
// NOLINTBEGIN: the names and forms are CUDA's.

#ifdef __CU_BOTH
#define __CU_VECTOR_FUNCTION __CU_BOTH
#else
#define __CU_VECTOR_FUNCTION inline
#endif

#define __CU_VECTORS(name, T)                                                      \
  struct name##1 { T x; };                                                         \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                               \
  struct name##3 { T x, y, z; };                                                   \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };    \
  __CU_VECTOR_FUNCTION name##1 make_##name##1(T x) { return {x}; }                 \
  __CU_VECTOR_FUNCTION name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  __CU_VECTOR_FUNCTION name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  __CU_VECTOR_FUNCTION name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__CU_VECTORS(char, signed char)
__CU_VECTORS(uchar, unsigned char)
__CU_VECTORS(short, short)
__CU_VECTORS(ushort, unsigned short)
__CU_VECTORS(int, int)
__CU_VECTORS(uint, unsigned)
__CU_VECTORS(long, long)
__CU_VECTORS(ulong, unsigned long)
__CU_VECTORS(longlong, long long)
__CU_VECTORS(ulonglong, unsigned long long)
__CU_VECTORS(float, float)
__CU_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;

  __CU_VECTOR_FUNCTION constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  __CU_VECTOR_FUNCTION constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __CU_VECTOR_FUNCTION constexpr operator uint3() const { return {x, y, z}; }
};
// NOLINTEND
