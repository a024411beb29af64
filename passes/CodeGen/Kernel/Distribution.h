//===- Distribution.h - Share the iterations of parallel bands ------------===//
//
// Each function takes the top of a run of bands with one binding and axis. It
// treats them as one collapsed loop, and emits one thread's or group's share.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_DISTRIBUTION_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_DISTRIBUTION_H

#include "CodeGen/Kernel/Position.h"

namespace offload {

/// Emits the node below the bands.
using ShareVisitor = llvm::function_ref<void(const Node &, const Position &)>;

/// Iterations Part, Part + Parts, and so on.
void shareInTurn(Entry &E, const Node &Top, const Position &Here,
                 llvm::Value *Part, llvm::Value *Parts, ShareVisitor Visit);

/// One contiguous part, in runs of the last band.
void shareInChunks(Entry &E, const Node &Top, const Position &Here,
                   llvm::Value *Part, llvm::Value *Parts, ShareVisitor Visit);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_DISTRIBUTION_H
