//===- Domains.h - The iterations in which each block runs ----------------===//
//
// A domain is a set over the counters of the loops around a block. For the
// store in
//
//   for (i = 0; i < n; ++i)
//     if (i > 2 && x[i] > 0) y[i] = 0;
//
// it is `2 < i0 < p0`, and is not exact, since the test of x[i] is left out.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MODEL_DOMAINS_H
#define OFFLOAD_PASSES_MODEL_DOMAINS_H

#include "Model/Integers.h"

namespace offload {

/// A value as a sum of strides times subscripts, with the range of each.
struct Box {
  struct Side {
    Polynomial Stride; ///< Invariant.
    isl::pw_aff Least, Most;
  };
  isl::set Present; ///< The parameters for which there is any value.
  llvm::SmallVector<Side, 3> Sides;

  /// The box around a set that only parameters bound.
  static Box around(const isl::set &Points, llvm::ArrayRef<Polynomial> Strides);
};

/// What the guard must establish for the model to hold.
struct Assumptions {
  struct Range {
    Box Values;
    std::optional<int64_t> Least, Most;
  };
  isl::set Wrapping; ///< Parameters for which an affine value wraps.
  llvm::SmallVector<Range, 0> Ranges; ///< For the values that are not affine.
};

class Domains {
public:
  struct LoopBounds {
    /// Where the loop goes on, so far as affine tests say.
    isl::set Continues;
    bool Counted = true;  ///< There are no other tests.
    bool Bounded = false; ///< One of them limits the counter.
    isl::set Entered;     ///< Where the header runs.
  };

  Domains(Scratch &U, SymbolTable &Symbols, Integers &Values);

  /// Without the iteration in which the outermost loop's test fails: the caller
  /// runs that one itself.
  Domain of(llvm::BasicBlock *Block) const;
  const LoopBounds &bounds(const llvm::Loop &L) const {
    return Loops.find(&L)->second;
  }

  /// Whether parameters in the set leave room for long loops.
  bool allowsLongLoops(const isl::set &Parameters) const;

  /// Turns obligations into assumptions. Those that cannot be checked, or would
  /// fail for any realistic size, are added to Distrusted: if there are any,
  /// the model must be built again.
  Assumptions discharge(std::set<Reading> &Distrusted);

private:
  void bound(llvm::Loop &L);
  void addTest(llvm::Loop &L, llvm::Value *Condition, bool Sense, Domain &Stays,
               isl::set &Stayed);
  Domain reach(llvm::BasicBlock *Block);
  Domain withLastTests(llvm::BasicBlock *Block) const;
  bool dischargeProduct(const Obligation &O, Assumptions &Result);

  Scratch &U;
  SymbolTable &Symbols;
  Integers &Values;
  /// Where each block runs, given only the loop tests that come before it.
  llvm::DenseMap<llvm::BasicBlock *, Domain> Reached;
  llvm::DenseMap<llvm::BasicBlock *, Domain> PassedTests;
  mutable llvm::DenseMap<llvm::BasicBlock *, Domain> Finished; ///< By `of`.
  llvm::DenseMap<const llvm::Loop *, LoopBounds> Loops;
  /// For `i != n`: where i would step over n.
  llvm::SmallVector<std::pair<Reading, isl::set>> Overshoots;
  isl::set LongLoops;
};

/// The points that the polynomials reach over a domain, with one dimension for
/// each. If Widths are given, each dimension runs on for that many points.
isl::set imageOf(SymbolTable &Symbols, llvm::ArrayRef<Polynomial> Coordinates,
                 const isl::set &Domain, llvm::ArrayRef<int64_t> Widths = {});

/// The first of the blocks that run, one after another, whenever this one does.
llvm::BasicBlock *startOfStraightLine(llvm::BasicBlock *Block);

} // namespace offload

#endif // OFFLOAD_PASSES_MODEL_DOMAINS_H
