//===- LoopKernels.h - The kernels of the units in Loops.cpp --------------===//
//
// Each is called for every Part in [0, Parts): by host threads, by the OpenCL
// double, or as PTX, which LoopKernels.cu makes of it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TEST_RUNTIME_UNIT_LOOPKERNELS_H
#define OFFLOAD_TEST_RUNTIME_UNIT_LOOPKERNELS_H

#include "abi/Abi.h"

namespace test::kernels {

using namespace offload::abi;

constexpr uint64_t Stop = UINT64_MAX;

/// Reads a kernel's arguments in the order of Abi.h.
struct Reader {
  const Word *Next;

  struct View {
    Word Shift, Begin, Size, Aux, Replicas, Apart;
    uint64_t &operator()(Word Base, Word Index) const {
      return *reinterpret_cast<uint64_t *>(Base + 8 * Index + Shift);
    }
    uint64_t *slot(Word Replica, Word Bin) const {
      return reinterpret_cast<uint64_t *>(Aux + Replica * Apart) + Bin;
    }
  };
  View array(Word Flags = 0) {
    View V = {};
    V.Shift = Next[0] - Next[1];
    Next += 2;
    if (Flags & WindowFlags)
      V.Begin = *Next++, V.Size = *Next++;
    if (Flags & AuxFlags)
      V.Aux = *Next++, V.Replicas = *Next++, V.Apart = *Next++;
    return V;
  }

  /// Returns the driver function's words.
  const Word *rest() {
    Work = *Next++;
    C = {Next[0], Next[1], Next[2], Next[3], Next[4], Next[5], Next[6]};
    return Next + sizeof C / sizeof(Word);
  }
  template <typename State> State *states(Word Offset) const {
    return reinterpret_cast<State *>(Work + Offset);
  }
  /// Where the chunk of a fold's thread starts.
  Word chunk(Word Thread) const {
    return C.First + (C.Last - C.First) * Thread / C.Threads;
  }
  /// The end of the states that a thread of Combine, Sum or Spread takes.
  Word groupEnd(Word Thread) const {
    Word End = (Thread + 1) * Fanout;
    return End < C.Count ? End : C.Count;
  }

  Word Work = 0;
  Control C = {};
};

/// The function x -> Scale * x + Shift.
struct Affine {
  uint64_t Scale = 1, Shift = 0;
  void operator+=(Affine Then) {
    *this = {Then.Scale * Scale, Then.Scale * Shift + Then.Shift};
  }
};

/// Combine and Sum, for a unit with one plain array.
template <typename State> void foldStates(const Word *A, Word Thread, Word) {
  Reader R{A};
  R.array();
  R.rest();
  State All = {};
  for (Word I = Thread * Fanout; I < R.groupEnd(Thread); ++I)
    All += R.states<State>(R.C.In)[I];
  if (Thread < R.C.Threads)
    R.states<State>(R.C.Out)[Thread] = All;
}

template <bool Stores> void sumChunk(const Word *A, Word Thread, Word) {
  Reader R{A};
  auto Values = R.array();
  const Word *W = R.rest();
  if (Thread >= R.C.Threads)
    return;
  uint64_t &Sum = R.states<uint64_t>(R.C.Out)[Thread];
  Sum = Stores ? Sum : 0;
  for (Word I = R.chunk(Thread); I < R.chunk(Thread + 1); ++I) {
    Sum += Values(W[1], I);
    if (Stores)
      Values(W[1], I) = Sum;
  }
}

inline bool exchangeIf(Word *At, Word &Old, Word New) {
  return __atomic_compare_exchange_n(At, &Old, New, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

inline void raiseTo(Word &Slot, Word Value) {
  for (Word Old = 0; Old < Value && !exchangeIf(&Slot, Old, Value);)
    ;
}

inline void triple(const Word *A, Word Part, Word Parts) {
  Reader R{A};
  auto To = R.array(), From = R.array();
  const Word *W = R.rest();
  for (Word I = R.C.First + Part; I < R.C.Last; I += Parts)
    To(W[1], I) = I == W[3] ? 0 : 3 * From(W[2], I) + 1;
}

/// Reads array \p Source and writes the other.
template <int Source> void sweep(const Word *A, Word Part, Word Parts) {
  Reader R{A};
  const Reader::View Both[2] = {R.array(), R.array()};
  const Word *Bases = R.rest() + 1;
  for (Word I = R.C.First + Part + 1; I <= R.C.Last; I += Parts)
    Both[!Source](Bases[!Source], I) = Both[Source](Bases[Source], I - 1) +
                                       2 * Both[Source](Bases[Source], I + 1);
}

inline void digest(const Word *A, Word Thread, Word) {
  Reader R{A};
  auto From = R.array();
  const Word *W = R.rest();
  if (Thread >= R.C.Threads)
    return;
  Affine Mine;
  for (Word I = R.chunk(Thread); I < R.chunk(Thread + 1); ++I)
    Mine += {31, From(W[1], I)};
  R.states<Affine>(R.C.Out)[Thread] = Mine;
}

inline void spreadSums(const Word *A, Word Thread, Word) {
  Reader R{A};
  R.array();
  R.rest();
  if (Thread >= R.C.Threads)
    return;
  uint64_t Before =
      R.C.Count <= Fanout ? 0 : R.states<uint64_t>(R.C.Out)[Thread];
  for (Word I = Thread * Fanout; I < R.groupEnd(Thread); ++I) {
    uint64_t &State = R.states<uint64_t>(R.C.In)[I], Own = State;
    State = Before;
    Before += Own;
  }
}

inline void keepLastSum(const Word *A, Word Thread, Word) {
  Reader R{A};
  R.array();
  R.rest();
  if (Thread < R.C.Threads)
    R.states<uint64_t>(R.C.Out)[Thread] =
        R.states<uint64_t>(R.C.In)[R.groupEnd(Thread) - 1];
}

inline void histogram(const Word *A, Word Thread, Word) {
  Reader R{A};
  auto Bins = R.array(ArrayAccumulated), From = R.array();
  const Word *W = R.rest();
  for (Word I = R.chunk(Thread);
       Thread < R.C.Threads && I < R.chunk(Thread + 1); ++I) {
    Word Bin = From(W[2], I) % W[3];
    uint64_t *At = Bins.Replicas ? Bins.slot(Thread % Bins.Replicas, Bin)
                                 : &Bins(W[1], Bin);
    for (uint64_t Old = 0; !exchangeIf(At, Old, 3 * Old);)
      ;
  }
}

inline void mergeBins(const Word *A, Word Part, Word Parts) {
  Reader R{A};
  auto Bins = R.array(ArrayAccumulated);
  R.array();
  const Word *W = R.rest();
  for (Word Bin = Part; Bin < W[3]; Bin += Parts)
    for (Word Replica = 0; Replica < Bins.Replicas; ++Replica)
      Bins(W[1], Bin) *= *Bins.slot(Replica, Bin);
}

inline void scatter(const Word *A, Word Thread, Word) {
  Reader R{A};
  auto To = R.array(ArrayClaimed), Index = R.array();
  const Word *W = R.rest();
  auto Raise = [&](uint32_t What) {
    __atomic_fetch_or(&R.states<Status>(0)->Failures, What, __ATOMIC_RELAXED);
  };
  for (Word I = R.chunk(Thread);
       Thread < R.C.Threads && I < R.chunk(Thread + 1); ++I) {
    Word At = W[1] + 8 * Index(W[2], I);
    if (Index(W[2], I) == Stop) {
      Raise(FailRarePath);
    } else if (At < To.Begin || At + 8 > To.Begin + To.Size) {
      raiseTo(R.states<Miss>(sizeof(Status))->NotBegin, ~At);
      raiseTo(R.states<Miss>(sizeof(Status))->End, At + 8);
      Raise(FailMiss);
    } else if (__atomic_exchange_n(reinterpret_cast<uint32_t *>(To.Aux) +
                                       (At - To.Begin) / 8,
                                   1, __ATOMIC_RELAXED)) {
      Raise(FailConflict);
    } else {
      To(At, 0) += I + 1;
    }
  }
}

inline void shiftRows(const Word *A, Word Part, Word Parts) {
  Reader R{A};
  auto Table = R.array(), Cells = R.array();
  const Word *W = R.rest();
  for (Word I = Part; I < W[0]; I += Parts)
    for (Word J = 0; J < W[2]; ++J)
      Cells(Table(W[1], I), J) += I;
}

inline void copyNonzero(const Word *A, Word Part, Word Parts) {
  Reader R{A};
  auto To = R.array(), Wanted = R.array();
  const Word *W = R.rest();
  for (Word I = R.C.First + Part; I < R.C.Last; I += Parts)
    if (uint64_t Value = Wanted(W[2], I))
      To(W[1], I) = Value;
}

} // namespace test::kernels

/// Each entry's name, its body, and how many words it takes.
#define TEST_KERNELS(X)                                                        \
  X(triple, triple, 16)                                                        \
  X(sweep0, sweep<0>, 15)                                                      \
  X(sweep1, sweep<1>, 15)                                                      \
  X(digest, digest, 12)                                                        \
  X(foldDigests, foldStates<test::kernels::Affine>, 12)                        \
  X(countSums, sumChunk<false>, 12)                                            \
  X(storeSums, sumChunk<true>, 12)                                             \
  X(foldSums, foldStates<uint64_t>, 12)                                        \
  X(spreadSums, spreadSums, 12)                                                \
  X(keepLastSum, keepLastSum, 12)                                              \
  X(histogram, histogram, 21)                                                  \
  X(mergeBins, mergeBins, 21)                                                  \
  X(scatter, scatter, 20)                                                      \
  X(shiftRows, shiftRows, 15)                                                  \
  X(copyNonzero, copyNonzero, 15)

#endif // OFFLOAD_TEST_RUNTIME_UNIT_LOOPKERNELS_H
