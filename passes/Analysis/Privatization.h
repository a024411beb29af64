//===- Privatization.h - Arrays that iterations can share after all -------===//
//
// A dependence through an array need not keep a loop serial. Each function here
// tests for one way around it, and says what kernels must then do:
//
//   for (s) { for (i) t[i] = ...; use(t); }      asPrivate
//   for (i) bins[key[i]] += x[i];                asAccumulated
//   for (i) seen[key[i]] = 1;                    asMarked
//   for (i) out[to[i]] = x[i];                   asClaimed
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_ANALYSIS_PRIVATIZATION_H
#define OFFLOAD_PASSES_ANALYSIS_PRIVATIZATION_H

#include "Model/Statements.h"

namespace offload {

/// How parallel iterations use an array that several of them write.
struct Privatization {
  enum Kind {
    Disjoint,    ///< They do not collide.
    Private,     ///< Each fills it before reading it, so each gets its own.
    Accumulated, ///< Each only adds to it, or the like.
    Claimed,     ///< Only the data can tell, so kernels watch for collisions.
    Marked,      ///< All store the same value, and none reads it.
  } Kind = Disjoint;

  /// Private: the writes that fill it.
  llvm::SmallVector<unsigned, 2> Filling;
  /// Private: the accesses that are not known to stay within what those fill.
  llvm::SmallVector<unsigned, 2> Straying;
  /// Accumulated.
  ReductionOp Combine = ReductionOp::Add;
  llvm::Type *Element = nullptr;
  bool Ordered = false; ///< Threads cannot share a copy.
  /// Accumulated and Claimed: the bytes in an element.
  unsigned Granule = 0;
};

std::optional<Privatization> asPrivate(Model &M, const Statement &Body,
                                       unsigned Array);
std::optional<Privatization> asAccumulated(Model &M, unsigned Array);
std::optional<Privatization> asClaimed(Model &M, const Statement &Body,
                                       unsigned Array);
std::optional<Privatization> asMarked(Model &M, unsigned Array);

} // namespace offload

#endif // OFFLOAD_PASSES_ANALYSIS_PRIVATIZATION_H
