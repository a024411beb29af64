//===- Speculation.h - Run code that the serial loop might not ------------===//
//
// Small edits that transforms and kernels share, when they assume that a branch
// goes one way or that code is safe to run.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_SPECULATION_H
#define OFFLOAD_PASSES_SCRATCH_SPECULATION_H

#include "Scratch/Scratch.h"
#include "llvm/IR/IRBuilder.h"

namespace offload {

/// For a division that the serial code may never reach: keeps it from trapping.
void makeDivisionSafe(llvm::Instruction &Division);

/// Makes the branch always go to its other successor. Returns the condition
/// under which it used to, and leaves the builder before the new branch.
llvm::Value *straighten(llvm::BranchInst &Branch, unsigned Dropped,
                        llvm::IRBuilder<> &B);

/// The blocks that run only if the branch takes this successor, that one first.
llvm::SmallVector<llvm::BasicBlock *>
armOf(llvm::BranchInst &Branch, unsigned Successor,
      const llvm::DominatorTree &Dominators);

/// For the prologue, the epilogue and their helpers: calls `__offload_` + Name.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &B, llvm::StringRef Name,
                            llvm::ArrayRef<llvm::Value *> Arguments,
                            llvm::Type *Result = nullptr);

/// Whether the value follows from induction variables and invariants alone.
bool dependsOnCountersOnly(const llvm::Value *Start, Scratch &U);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_SPECULATION_H
