//===- Loops.h - Copies of a loop, and the choice among them --------------===//

#ifndef OFFLOAD_PASSES_HOST_LOOPS_H
#define OFFLOAD_PASSES_HOST_LOOPS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace offload {

using BlockSet = llvm::SmallPtrSet<llvm::BasicBlock *, 32>;

/// A copy of some of a loop's blocks, entered through a block of its own. The
/// loop must be in simplified and closed form.
struct LoopCopy {
  llvm::BasicBlock *Entry;
  llvm::BasicBlock *Header;
};

LoopCopy copyLoop(llvm::Loop &L);

/// Copies only what the last iteration can run before it leaves the loop.
LoopCopy copyLastIteration(llvm::Loop &L);

/// Whether the loop can be deleted, as one that destroys integers can.
bool doesNothing(const llvm::Loop &L);

} // namespace offload

#endif // OFFLOAD_PASSES_HOST_LOOPS_H
