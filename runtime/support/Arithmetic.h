//===- Arithmetic.h - Rounding, saturation and hashing --------------------===//
//
// Rounding and saturating operations on sizes and addresses.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_ARITHMETIC_H
#define OFFLOAD_RUNTIME_SUPPORT_ARITHMETIC_H

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace offload::rt {

constexpr uint64_t KiB = 1024, MiB = 1024 * KiB, GiB = 1024 * MiB;

constexpr uint64_t divideUp(uint64_t N, uint64_t D) {
  return N / D + (N % D != 0);
}
constexpr uint64_t alignUp(uint64_t N, uint64_t A) {
  return divideUp(N, A) * A;
}
constexpr uint64_t alignDown(uint64_t N, uint64_t A) { return N - N % A; }

/// Zero for zero.
constexpr unsigned floorLog2(uint64_t N) { return 63 - __builtin_clzll(N | 1); }

inline uint64_t saturatingAdd(uint64_t A, uint64_t B) {
  uint64_t Sum;
  return __builtin_add_overflow(A, B, &Sum) ? UINT64_MAX : Sum;
}
inline uint64_t saturatingMultiply(uint64_t A, uint64_t B) {
  uint64_t Product;
  return __builtin_mul_overflow(A, B, &Product) ? UINT64_MAX : Product;
}

/// FNV-1a. Unlike std::hash it is the same in every build, so it can name
/// files.
class Hasher {
public:
  Hasher &add(const void *Data, size_t Size) {
    for (size_t I = 0; I < Size; ++I)
      State = (State ^ static_cast<const uint8_t *>(Data)[I]) * 0x100000001b3;
    return *this;
  }
  Hasher &add(uint64_t Value) { return add(&Value, sizeof Value); }
  Hasher &add(std::string_view Text) {
    return add(Text.size()).add(Text.data(), Text.size());
  }
  uint64_t value() const { return State; }

private:
  uint64_t State = 0xcbf29ce484222325;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_ARITHMETIC_H
