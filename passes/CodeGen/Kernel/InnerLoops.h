//===- InnerLoops.h - Rewrite the copy of a loop inside a statement -------===//
//
// The statement has been copied as it was written. These functions then change
// the copy of one of its loops, as an InnerLoop node asks.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_INNERLOOPS_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_INNERLOOPS_H

#include "CodeGen/Kernel/Body.h"

namespace offload {

/// Cuts the loop into strips. Prepare is given the first count of each.
void cutIntoStrips(Entry &E, const InnerLoop &How,
                   const BodyEmitter::InnerLoop &Copy,
                   llvm::function_ref<void(llvm::Value *)> Prepare);

/// Gives the iterations to the threads of the work-group in turn.
void shareAmongThreads(Entry &E, BodyEmitter &Body, const InnerLoop &How,
                       const BodyEmitter::InnerLoop &Copy);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_INNERLOOPS_H
