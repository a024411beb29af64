//===- Locality.cpp - How loops move accesses through memory --------------===//

#include "Mapping/Locality.h"

using namespace llvm;
using namespace offload;

/// The same, for the terms of the offset that hold the loop's counter.
static std::optional<int64_t> counterStride(const Model &M, const Access &A,
                                            const Loop &L) {
  int64_t Stride = 0;
  for (const auto &[Factors, Coefficient] : A.Offset)
    if (is_contained(Factors, M.Values->counter(L))) {
      if (Factors.size() > 1)
        return std::nullopt;
      Stride = Coefficient;
    }
  return Stride;
}

std::optional<int64_t> offload::strideAlong(const Model &M, const Access &A,
                                            const Loop &L) {
  if (A.Table && strideAlong(M, M.Accesses[*A.Table], L) != 0)
    return std::nullopt;
  for (const auto &[Factors, Coefficient] : A.Offset)
    for (unsigned Factor : Factors)
      if (const Symbol &Part = (*M.Symbols)[Factor];
          Part.Kind == Symbol::Variant && L.contains(Part.Scope))
        return std::nullopt;
  return counterStride(M, A, L);
}

Motion offload::motionOf(const Model &M, const Access &A, const Loop &L) {
  constexpr int64_t Sector = 32;
  std::optional<int64_t> Stride = strideAlong(M, A, L);
  if (!Stride || std::abs(*Stride) > Sector)
    return Motion::Far;
  return *Stride ? Motion::Near : Motion::None;
}

int offload::contiguity(const Model &M, ArrayRef<const Statement *> Members,
                        const Dimension &Dim, bool WritesOnly) {
  constexpr int64_t CacheLine = 128;
  int Score = 0;
  for (const Statement *S : Members) {
    SmallVector<unsigned, 2> Depths;
    for (unsigned Depth = 0; Depth < S->Counters.size(); ++Depth)
      if (involves(Dim.of(*S), Depth))
        Depths.push_back(Depth);
    if (Depths.size() != 1)
      continue;
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      std::optional<int64_t> Stride =
          counterStride(M, A, loopAt(*S, Depths[0]));
      if (Stride == 0 || (WritesOnly && !A.Writes))
        continue;
      int Weight = int(M.U.Loops.getLoopDepth(A.Inst->getParent()));
      Score += Stride && std::abs(*Stride) <= CacheLine ? Weight : -Weight;
    }
  }
  return Score;
}

bool offload::isAffine(const Model &M, const Access &A) {
  return A.Proven && !M.Symbols->hasVariant(A.Offset) &&
         (!A.Table || isAffine(M, M.Accesses[*A.Table]));
}
