//===- ForwardSlice.h - What a value affects within one iteration ---------===//
//
// The forward slice of a phi tells a reduction from a scan, and both from a
// true recurrence. In
//
//   for (i = 0; i < n; ++i) { if (sum > 9) out[i] = 1; sum += x[i]; }
//
// the comparison and the addition are computed from `sum`, and the store is
// controlled by it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_FORWARDSLICE_H
#define OFFLOAD_PASSES_SCRATCH_FORWARDSLICE_H

#include "Scratch/Scratch.h"

namespace offload {

using ValueSet = llvm::SmallPtrSet<const llvm::Value *, 32>;

struct ForwardSlice {
  /// Follows uses, and stores to the iteration's own memory, up to the header
  /// of Within.
  ForwardSlice(llvm::ArrayRef<llvm::PHINode *> Sources,
               const llvm::Loop &Within, const Scratch &U);
  ForwardSlice(llvm::LoadInst &Source, const llvm::Loop &Within,
               const Scratch &U);

  ValueSet Data;       ///< Computed from the sources.
  ValueSet Controlled; ///< Run or chosen by a branch that they affect.
  ValueSet All;        ///< Either, or computed from either.
};

/// The blocks from a branch up to, and without, the block where its paths meet.
llvm::SmallVector<llvm::BasicBlock *> blocksBetween(llvm::BasicBlock *Branch,
                                                    llvm::BasicBlock *Join);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_FORWARDSLICE_H
