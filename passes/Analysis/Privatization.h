//===- Privatization.h - Arrays that iterations can share after all -------===//
//
// A dependence through an array need not keep a loop serial. Each function here
// tests for one way around it, and says what kernels must then do:
//
//   for (s) { for (i) t[i] = ...; use(t); }      asPrivate     WorkArrays.cpp
//   for (i) x[i] = x[i + 1] - x[i];              asPrivate     Renaming.cpp
//   for (i) bins[key[i]] += x[i];                asAccumulated Accumulation.cpp
//   for (i) seen[key[i]] = 1;                    asMarked      Marks.cpp
//   for (i) out[to[i]] = x[i];                   asClaimed     Claims.cpp
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_ANALYSIS_PRIVATIZATION_H
#define OFFLOAD_PASSES_ANALYSIS_PRIVATIZATION_H

#include "Model/Statements.h"
#include "abi/Abi.h"

namespace offload {

/// How parallel iterations use an array that several of them write.
struct Privatization {
  enum Kind {
    Disjoint,    ///< They do not collide.
    Private,     ///< Each fills it before reading it, so each gets its own.
    Accumulated, ///< Each only adds to it, or the like.
    Claimed,     ///< Only the data can tell, so kernels watch for collisions.
    Marked,      ///< All store the same value.
    Renamed,     ///< They only read what later ones overwrite.
  } Kind = Disjoint;

  /// How the threads' copies of an Accumulated array become one.
  enum class Merging {
    Combine,   ///< By the operation.
    Scan,      ///< The same, and iterations use the running values.
    LastWrite, ///< Each element takes the value of the last iteration to write.
  } Merge = Merging::Combine;

  /// Whether kernels test something about the array, and fail the unit if it
  /// does not hold. The loops inside may still be parallel then.
  bool canFail() const;
  /// Whether it rests on different subscripts meaning different bytes.
  bool comparesSubscripts() const {
    return Kind == Disjoint || Kind == Renamed;
  }
  /// The abi::ArrayFlags that ask the runtime for what kernels need.
  abi::Word flags() const;
  llvm::StringRef name() const;

  /// Private: the writes that fill it.
  llvm::SmallVector<unsigned, 2> Filling;
  /// Private: the accesses that are not known to stay within what those fill.
  /// LastWrite: the reads that are not known to follow their iteration's write.
  llvm::SmallVector<unsigned, 2> Straying;
  /// Renamed and Claimed: the reads that go to a copy made before the launch.
  llvm::SmallVector<unsigned, 2> FromSnapshot;
  /// Marked: the conditions that are computed from a loaded element alone. A
  /// store must not change the outcome of any.
  llvm::SmallVector<llvm::Instruction *, 1> Tests;
  /// Claimed: threads may write one element if they agree on its value.
  bool AllowsEqualStores = false;
  /// Claimed: with more iterations than this, two are sure to meet.
  std::optional<uint64_t> MostIterations;
  /// Accumulated.
  ReductionOp Combine = ReductionOp::Add;
  llvm::Type *Element = nullptr;
  bool Ordered = false; ///< Threads cannot share a copy.
  /// Accumulated and Claimed: the bytes in an element.
  unsigned Granule = 0;
};

/// Any way in which iterations work on copies: the three below, in this order.
std::optional<Privatization> asPrivate(Model &M, const Statement &Body,
                                       unsigned Array);
std::optional<Privatization> asFilled(Model &M, const Statement &Body,
                                      unsigned Array);
std::optional<Privatization> asRenamed(Model &M, const Statement &Body,
                                       unsigned Array);
std::optional<Privatization> asStamped(Model &M, const Statement &Body,
                                       unsigned Array);

std::optional<Privatization> asAccumulated(Model &M, unsigned Array);
std::optional<Privatization> asMarked(Model &M, unsigned Array);
std::optional<Privatization> asClaimed(Model &M, const Statement &Body,
                                       unsigned Array);

} // namespace offload

#endif // OFFLOAD_PASSES_ANALYSIS_PRIVATIZATION_H
