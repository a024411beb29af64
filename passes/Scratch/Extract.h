//===- Extract.h - Copy a loop into a function of its own -----------------===//
//
// The original loop is left as it is: it runs whenever the unit does not.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_EXTRACT_H
#define OFFLOAD_PASSES_SCRATCH_EXTRACT_H

#include "Scratch/Scratch.h"

namespace offload {

/// Copies the loop, which must be in simplified form. The copy's analyses are
/// not computed until Scratch::simplify or Scratch::refresh is called.
llvm::Expected<std::unique_ptr<Scratch>>
extractScratch(llvm::Loop &L, llvm::DominatorTree &HostDominators, Session &S);

/// Whether the block, outside a loop, only leads to a throw or to the end of
/// the program.
bool isDoomed(const llvm::BasicBlock &Block);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_EXTRACT_H
