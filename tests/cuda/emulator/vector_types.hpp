#pragma once

// CUDA's vectors, with its alignments, so that UBSan finds a load that a GPU would refuse.
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)

#define SLANT_VECTORS(name, T)                                                  \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

SLANT_VECTORS(char, signed char)
SLANT_VECTORS(uchar, unsigned char)
SLANT_VECTORS(short, short)
SLANT_VECTORS(ushort, unsigned short)
SLANT_VECTORS(int, int)
SLANT_VECTORS(uint, unsigned)
SLANT_VECTORS(longlong, long long)
SLANT_VECTORS(ulonglong, unsigned long long)
SLANT_VECTORS(float, float)
SLANT_VECTORS(double, double)
#undef SLANT_VECTORS

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) noexcept
      : x(width), y(height), z(depth) {}
  unsigned x, y, z;
};

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
