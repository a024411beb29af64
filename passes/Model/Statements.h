//===- Statements.h - The pieces of a nest that can be rescheduled --------===//
//
// A schedule reorders statements. A body is cut only where every value that
// crosses the cut can be computed again, so scalars never need storage:
//
//   for (i = 0; i < n; ++i) {
//     c[i] = 0;                                   // one statement
//     for (j = 0; j < m; ++j) c[i] += a[i][j];    // another, over i and j
//   }
//
// With `sum` in place of `c[i]`, the inner loop and the code around it would be
// a single statement over i.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MODEL_STATEMENTS_H
#define OFFLOAD_PASSES_MODEL_STATEMENTS_H

#include "Model/Model.h"

namespace offload {

/// A part of a loop's body with one way in and one way out, which takes from
/// outside only what it can compute again. It may hold branches and whole
/// loops. The loops around it are "open": a schedule replaces them.
struct Statement {
  llvm::Loop *Parent = nullptr;
  llvm::SmallVector<llvm::BasicBlock *, 4> Blocks; ///< The entry is first.
  /// Its place in each open loop's body, outermost first.
  llvm::SmallVector<unsigned, 4> Position;
  llvm::SmallVector<isl::id, 4> Counters;
  isl::set Domain; ///< One dimension for each counter.
  /// Its own, and the loads that it repeats.
  llvm::SmallVector<unsigned> Accesses;
  /// Where an inner loop has been distributed: what belongs to the other part.
  llvm::SmallPtrSet<const llvm::Value *, 4> Omitted;
  /// The invariants that it uses.
  llvm::SmallSetVector<llvm::Value *, 8> Parameters;
  /// How deep the loops inside it nest, not counting very short ones.
  unsigned InnerDepth = 0;

  /// In instructions.
  size_t size() const;
};

using Statements = llvm::SmallVector<Statement, 0>;

enum class Granularity {
  Loops,  ///< Code between loops stays together.
  Stores, ///< It is cut after each store, where no scalar crosses.
  /// The same, and the stores of an inner loop get a loop apart from its sums.
  Slices,
};

/// For a nest without reductions.
Statements splitIntoStatements(Model &M, Granularity Grain);

/// The body at this depth as the only statement, if the nest is perfect that
/// far and passes its reductions straight through.
std::optional<Statement> perfectBody(Model &M, unsigned Depth);

/// The phi of L's header that carries the same variable as a phi of the
/// outermost one, in a nest that perfectBody accepts.
llvm::PHINode *carrierIn(const llvm::Loop &L, llvm::PHINode *Outermost);

} // namespace offload

#endif // OFFLOAD_PASSES_MODEL_STATEMENTS_H
