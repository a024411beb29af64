//===- Recurrences.h - What loops carry between iterations ----------------===//
//
// When the transforms have run, each phi of the outermost loop is an induction
// variable, or belongs to a reduction. Any other would have refused the nest.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_RECURRENCES_H
#define OFFLOAD_PASSES_SCRATCH_RECURRENCES_H

#include "Scratch/ReductionOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace offload {

/// In iteration c of its loop, the phi is Start + c * Step.
struct Induction {
  llvm::Value *Start, *Step;
  bool NoSignedWrap;
};

using Inductions = llvm::MapVector<llvm::PHINode *, Induction>;

/// Phis of the outermost loop whose updates can be made in separate runs of
/// iterations, and then combined.
struct Reduction {
  /// The value from which a run starts phi Word, unless it is the first run.
  /// Null if every run starts from the loop's own initial value.
  llvm::Constant *identity(unsigned Word) const;

  /// The phis' values after two runs, given those after each.
  llvm::SmallVector<llvm::Value *, 3>
  combine(llvm::IRBuilderBase &B, llvm::ArrayRef<llvm::Value *> Earlier,
          llvm::ArrayRef<llvm::Value *> Later) const;

  /// Whether those values are as good as the serial loop's. They may not be if
  /// a linear recurrence in floating point overflows or cancels.
  llvm::Value *isAccurate(llvm::IRBuilderBase &B,
                          llvm::ArrayRef<llvm::Value *> Later,
                          llvm::ArrayRef<llvm::Value *> Both) const;

  /// Set for a sum or the like. Otherwise iterations overwrite the phis.
  std::optional<ReductionOp> Combine;
  /// Set if they overwrite only when this holds of the new and the old value of
  /// the first phi.
  std::optional<llvm::CmpInst::Predicate> Improves;
  /// If they are overwritten, the last one holds the iteration that did it.
  llvm::SmallVector<llvm::PHINode *, 3> Phis;
  /// Whether iterations use the running value. Each thread then takes one run
  /// of consecutive iterations, and goes over it twice.
  bool IsScan = false;
  /// For `x = a * x + b`: Combine is the addition, and the second phi is the
  /// product of the factors a so far. In floating point that would leave the
  /// range, so it is kept in [1, 2), and a third phi holds its exponent.
  bool IsLinear = false;
};

struct Recurrences {
  Inductions Steps; ///< Of all loops in the nest.
  llvm::SmallVector<Reduction, 1> Reductions;
  /// What is computed from the running value of a scan.
  llvm::SmallPtrSet<const llvm::Value *, 8> FromScan;
  /// The loads and stores of scans in memory; see Transforms/Cursors.cpp.
  llvm::SmallPtrSet<const llvm::Value *, 2> Cursors;
};

/// Multiplies a product of the form above by a factor that is normal or zero.
std::pair<llvm::Value *, llvm::Value *> multiplyScaled(llvm::IRBuilderBase &B,
                                                       llvm::Value *Significand,
                                                       llvm::Value *Exponent,
                                                       llvm::Value *Factor);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_RECURRENCES_H
