//===- SharedLoops.h - Loops that the threads of a work-group can share ---===//
//
// Iterations can go to different threads if all that passes between them is a
// sum or the like. That may be in a scalar, or in an element that stays put:
//
//   for (k = first[i]; k < first[i + 1]; ++k) s += a[k] * x[column[k]];
//   for (k = 0; k < j; ++k) a[i][j] -= a[i][k] * a[k][j];
//
// Floating-point sums are regrouped, so strict mode has none.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_SHAREDLOOPS_H
#define OFFLOAD_PASSES_MAPPING_SHAREDLOOPS_H

#include "Mapping/Plan.h"

namespace offload {

/// What must change in a loop inside a statement, for threads to share it.
struct SharedLoop {
  llvm::SmallVector<std::pair<llvm::PHINode *, ReductionOp>, 1> Reductions;
  /// Unless InnerLoop::LastCount is known: the loop goes on while Holds is true
  /// of the induction variable and of Bound, both extended to 64 bits.
  llvm::PHINode *Tested = nullptr;
  llvm::Value *Bound = nullptr;
  llvm::CmpInst::Predicate Holds = llvm::CmpInst::ICMP_SLT;
  bool Stores = false;
};

/// The loop bound to the threads, if it can be.
std::optional<InnerLoop> shareLoop(const Plan &P, const Statement &S,
                                   const llvm::Loop &L);

/// The statement's stores, if each is an update of an element that nothing else
/// in it touches while the dimensions Around stay fixed. Otherwise none.
llvm::SmallVector<Reduce::Update, 0>
findUpdates(const Plan &P, const Statement &S, const Dimensions &Around);

/// Whether threads that run the same code on the same values also leave it
/// together, and so can meet at barriers.
bool staysTogether(const Plan &P, const Kernel &K);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_SHAREDLOOPS_H
