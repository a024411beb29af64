//===- Loops.h - Copies of a loop, and the choice among them --------------===//
//
// A host function holds several copies of a loop: with and without units, with
// and without coherence calls. These make them.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_LOOPS_H
#define OFFLOAD_PASSES_CODEGEN_HOST_LOOPS_H

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace offload {

using BlockSet = llvm::SmallPtrSet<llvm::BasicBlock *, 32>;

/// ScalarEvolution, with what it needs.
struct Evolution {
  Evolution(llvm::Function &F, llvm::DominatorTree &Dominators,
            llvm::LoopInfo &Loops)
      : Facts(llvm::Triple(F.getParent()->getTargetTriple())), Library(Facts),
        Assumptions(F), SE(F, Library, Assumptions, Dominators, Loops) {}

  llvm::TargetLibraryInfoImpl Facts;
  llvm::TargetLibraryInfo Library;
  llvm::AssumptionCache Assumptions;
  llvm::ScalarEvolution SE;
};

/// A copy of some of a loop's blocks, entered through a block of its own. The
/// loop must be in simplified and closed form.
struct LoopCopy {
  llvm::BasicBlock *Entry;
  llvm::BasicBlock *Header;
  llvm::SmallVector<llvm::BasicBlock *, 0> Blocks; ///< Without Entry.
};

LoopCopy copyLoop(llvm::Loop &L);

/// The same, but keeps the requests to vectorise.
LoopCopy copyLoopWithHints(llvm::Loop &L);

/// Copies only what the last iteration can run before it leaves the loop.
LoopCopy copyLastIteration(llvm::Loop &L);

/// Whether the loop can be deleted, as one that destroys integers can.
bool doesNothing(const llvm::Loop &L);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_LOOPS_H
