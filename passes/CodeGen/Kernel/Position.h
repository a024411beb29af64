//===- Position.h - Where a walk of the tree has got to -------------------===//
//
// Each band above a node has either fixed its dimension at one time, or
// narrowed it to a range that a band below will go through.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_POSITION_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_POSITION_H

#include "CodeGen/Kernel/Entry.h"
#include "Mapping/Uniformity.h"

namespace offload {

class Position {
public:
  struct Range {
    llvm::Value *First, *End;
  };
  /// Pairs of a statement's counter and the dimension that equals it.
  using Givens = llvm::SmallVector<std::pair<isl::id, isl::id>, 4>;

  /// The whole launch.
  explicit Position(Entry &E);

  /// These bind the dimension's parameters in the entry's emitter.
  Position fixed(const DimensionRef &Dim, llvm::Value *Time) const;
  Position narrowed(const DimensionRef &Dim, Range To) const;
  /// The same, but with a range for the band's dimension if it had none: that
  /// of the instances below it.
  Position bounded(const Node &Loop) const;
  /// Below a Lockstep, in a tile that has some point.
  Position inLockstep(const Uniformity &Facts) const;

  Range rangeOf(const DimensionRef &Dim) const {
    return Ranges.find(Dim.get())->second.Values;
  }
  isl::set instances(const Statement &S) const;
  /// The parameters for which the tree has instances, with the times of Path.
  isl::set occupied(const Node &Root, llvm::ArrayRef<DimensionRef> Path) const;
  /// What is known to hold here.
  isl::set context() const;
  /// The counters that fixed dimensions, or those of the lanes, give.
  Givens givens(const Statement &S) const;

private:
  struct Interval {
    Range Values;
    isl::pw_aff Least, Most; ///< Around it; null if unknown.
    isl::id First, End;      ///< Null unless it is narrower than those.
  };

  bool isLane(const Dimension *Dim) const;
  void assume(const isl::set &Fact);

  Entry *E;
  Dimensions Fixed;
  llvm::SmallMapVector<const Dimension *, Interval, 4> Ranges;
  const Uniformity *Lanes = nullptr;
  isl::set Known;
};

/// Gives the counters the values that their dimensions have now.
void bindGivens(Emitter &Emit, const Position::Givens &Pairs);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_POSITION_H
