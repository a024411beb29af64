//===- Claims.cpp - Arrays in which only the data can collide -------------===//
//
// Where subscripts come from memory, kernels mark each element that they touch,
// and the unit fails if two threads meet. Two refinements let more loops pass.
//
// Threads may store the same value to an element that none reads:
//
//   for (v) for (each neighbour w) if (!known[w]) hops[w] = hops[v] + 1;
//
// A compaction in place reads from a copy, which is right as long as each store
// stays behind what later iterations read:
//
//   for (i = 0; i < n; ++i) if (keep(x[i])) x[count++] = x[i];
//
//===----------------------------------------------------------------------===//

#include "Analysis/Dependences.h"
#include "Analysis/Privatization.h"
#include "Scratch/ForwardSlice.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;
using namespace offload;

/// Whether the stores look as if they could agree. Comparing values takes more
/// memory, and forbids a thread to read what it writes, so it is no default.
static bool mayStoreEqualValues(Model &M, const Statement &Body,
                                const Array &A) {
  return all_of(A.Accesses,
                [&](unsigned Each) {
                  const Access &Write = M.Accesses[Each];
                  if (!Write.Writes)
                    return true;
                  ValueSources Stored(Write.Inst->getOperand(0), *Body.Parent,
                                      M.U);
                  return !Stored.HasOuterPhi && !Stored.HasInnerPhi &&
                         all_of(Stored.Loads,
                                [&](LoadInst *Load) {
                                  return M.accessOf(Load) &&
                                         M.accessOf(Load)->Array == Write.Array;
                                }) &&
                         none_of(A.Accesses, [&](unsigned Other) {
                           return !M.Accesses[Other].Writes &&
                                  M.Accesses[Other].Offset == Write.Offset;
                         });
                }) &&
         any_of(A.Accesses, [&](unsigned Each) {
           return M.Accesses[Each].Writes && !M.Accesses[Each].Exact;
         });
}

/// How many elements a store that every iteration makes can reach, if few:
/// 256 in `last[byte[i]] = i`.
static std::optional<uint64_t> fewTargets(Model &M, const Array &A) {
  constexpr uint64_t Few = 1 << 16;
  ScalarEvolution &SE = *M.U.Evolution;
  for (unsigned Each : A.Accesses) {
    const Access &Write = M.Accesses[Each];
    if (!Write.Writes || Write.Table ||
        !M.U.Dominators.dominates(Write.Inst->getParent(),
                                  M.U.root().getLoopLatch()))
      continue;
    ConstantRange Offsets =
        SE.getSignedRange(SE.getSCEV(accessOffset(*Write.Inst)));
    APInt Span = Offsets.getSignedMax() - Offsets.getSignedMin();
    if (Span.ult(Few * Write.Bytes))
      return Span.getZExtValue() / Write.Bytes + 1;
  }
  return std::nullopt;
}

std::optional<Privatization> offload::asClaimed(Model &M, const Statement &Body,
                                                unsigned Index) {
  const Array &A = M.Arrays[Index];
  // It is only worth a try if no collision is certain.
  SmallVector<PHINode *> Moving(
      make_pointer_range(Body.Parent->getHeader()->phis()));
  ForwardSlice Iteration(Moving, *Body.Parent, M.U);
  Statement Certain = Body;
  erase_if(Certain.Accesses, [&](unsigned Each) {
    return !all_of(M.Accesses[Each].Subscripts,
                   [&](const Polynomial &P) { return M.Symbols->isExact(P); });
  });
  if (!isEmpty(dependences(M, Certain, Index, /*ProvenOnly=*/true)))
    return std::nullopt;

  Privatization Result;
  Result.Kind = Privatization::Claimed;
  Result.Granule = 8;
  for (unsigned Each : A.Accesses) {
    const Access &Use = M.Accesses[Each];
    if (Use.Writes && !Iteration.Data.contains(getPointerOperand(Use.Inst)))
      return std::nullopt;
    // The first pass of a scan would miss the stores of its own thread.
    if (Use.IsCounted && !leadsWrites(M, Each))
      return std::nullopt;
    if (!Use.Writes && M.isScan() && leadsWrites(M, Each))
      Result.FromSnapshot.push_back(Each);
    Result.Granule =
        MinAlign(Result.Granule, MinAlign(Use.Bytes, Use.Alignment.value()));
  }
  Result.AllowsEqualStores =
      Result.FromSnapshot.empty() && mayStoreEqualValues(M, Body, A);
  if (Result.AllowsEqualStores) // A claim has room for two bytes of the value.
    Result.Granule = MinAlign(Result.Granule, 2);
  else
    Result.MostIterations = fewTargets(M, A);
  if (const auto *Repeats = dyn_cast<SCEVConstant>(
          M.U.Evolution->getBackedgeTakenCount(&M.U.root()));
      Repeats && Result.MostIterations &&
      Repeats->getAPInt().ugt(*Result.MostIterations))
    return std::nullopt;
  return Result;
}
