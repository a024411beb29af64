//===- LoopNest.h - A function that holds one loop nest -------------------===//
//
// The function's entry block is the prologue, which computes all that is the
// same in every iteration, and is the preheader of the only outermost loop.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_LOOPNEST_H
#define OFFLOAD_PASSES_SCRATCH_LOOPNEST_H

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

namespace offload {

/// Owns the function, and LLVM's analyses of it.
class LoopNest {
public:
  explicit LoopNest(llvm::Function &Owned);
  ~LoopNest();
  LoopNest(const LoopNest &) = delete;
  LoopNest &operator=(const LoopNest &) = delete;

  /// Recomputes the analyses, after any change to control flow or phis.
  void refresh();

  /// Hands the function over to its module.
  llvm::Function *release() { return std::exchange(F, nullptr); }

  llvm::Function &function() const { return *F; }
  llvm::BasicBlock &prologue() const { return F->getEntryBlock(); }
  llvm::Loop &root() const { return **Loops.begin(); }
  const llvm::DataLayout &layout() const { return F->getDataLayout(); }
  const llvm::TargetLibraryInfo &library() const { return Library; }

  /// Whether the value is the same throughout the nest.
  bool isInvariant(const llvm::Value *V) const;

  /// The nest's blocks as the source has them: each after those that lead to
  /// it, and all of a loop before what follows that loop.
  llvm::SmallVector<llvm::BasicBlock *> blocks() const;

  /// Their instructions.
  llvm::SmallVector<llvm::Instruction *> body() const;

  llvm::DominatorTree Dominators;
  llvm::PostDominatorTree PostDominators;
  llvm::LoopInfo Loops;
  std::unique_ptr<llvm::ScalarEvolution> Evolution;

protected:
  /// Removes the function from its module, unless it was released.
  void discard();

private:
  llvm::Function *F;
  llvm::TargetLibraryInfoImpl LibraryFacts;
  llvm::TargetLibraryInfo Library;
  std::unique_ptr<llvm::AssumptionCache> Assumptions;
};

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_LOOPNEST_H
