//===- Folds.h - Kernels whose threads keep results -----------------------===//
//
// The Reduce node at the root of a kernel: what each thread starts from, and
// how the states of all become the result. abi/Kernel.h has the runtime's side.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_FOLDS_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_FOLDS_H

#include "CodeGen/Kernel/Entry.h"

namespace offload {

/// The body of a variant's entry.
void emitFold(Entry &E);

/// The body of abi::EntryCount.
void emitCounts(Entry &E);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_FOLDS_H
