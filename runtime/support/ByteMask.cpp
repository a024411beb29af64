//===- ByteMask.cpp - One bit for each byte of a range --------------------===//

#include "support/ByteMask.h"

#include "support/Arithmetic.h"

#include <cstring>
#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace offload::rt {

ByteMask::ByteMask(Range Over) : Over(Over), Words(divideUp(Over.size(), 64)) {}

/// \p Count bits from bit \p First, within one word.
static uint64_t bitRun(uint64_t First, uint64_t Count) {
  return UINT64_MAX >> (64 - Count) << First;
}

void ByteMask::assign(Range R, bool Value) {
  for (uint64_t I = R.Begin - Over.Begin, End = I + R.size(); I < End;) {
    uint64_t Count = std::min(64 - I % 64, End - I), &Word = Words[I / 64];
    Word = Value ? Word | bitRun(I % 64, Count) : Word & ~bitRun(I % 64, Count);
    I += Count;
  }
}

Address ByteMask::next(Address From, Address End, bool Value) const {
  for (uint64_t I = From - Over.Begin; Over.Begin + I < End; I = (I | 63) + 1)
    if (uint64_t Rest = (Value ? Words[I / 64] : ~Words[I / 64]) >> I % 64)
      return std::min(Over.Begin + I + __builtin_ctzll(Rest), End);
  return End;
}

RangeSet ByteMask::coarsely(Range Within) const {
  constexpr uint64_t Line = 512;
  std::vector<Range> Lines;
  for (Address A = Within.Begin; (A = next(A, Within.End, true)) < Within.End;
       A += Line) {
    Range R = Range::sized(A, Line) & Within;
    if (!Lines.empty() && R.Begin - Lines.back().End < Line)
      Lines.back().End = R.End;
    else
      Lines.push_back(R);
  }
  return RangeSet(std::move(Lines));
}

// New data differs from the old in most bytes but seldom in all, so runs of set
// bits are short, and copying them one by one would cost far more than the bus.
static void storeBytes(char *To, const char *From, uint64_t Bits) {
  if (Bits == UINT64_MAX)
    std::memcpy(To, From, 64);
  else
    for (; Bits; Bits &= Bits - 1)
      To[__builtin_ctzll(Bits)] = From[__builtin_ctzll(Bits)];
}

#ifdef __x86_64__
/// Bytes that are masked off are neither stored to nor able to fault.
[[gnu::target("avx512bw")]] static void
storeBytesAtOnce(char *To, const char *From, uint64_t Bits) {
  _mm512_mask_storeu_epi8(To, Bits, _mm512_maskz_loadu_epi8(Bits, From));
}
#endif

void ByteMask::store(Range Within, const char *Values) const {
  auto *Store = storeBytes;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw"))
    Store = storeBytesAtOnce;
#endif
  for (Address A = Within.Begin; A < Within.End;) {
    uint64_t I = A - Over.Begin, Count = std::min(64 - I % 64, Within.End - A);
    if (uint64_t Bits = Words[I / 64] >> I % 64 & bitRun(0, Count))
      Store(pointerTo(A), Values + (A - Within.Begin), Bits);
    A += Count;
  }
}

} // namespace offload::rt
