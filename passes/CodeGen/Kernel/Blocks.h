//===- Blocks.h - Walk one thread over blocks of consecutive points -------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_BLOCKS_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_BLOCKS_H

#include "CodeGen/Kernel/Body.h"

namespace offload {

/// Threads stride over the blocks.
void walkBlocks(Entry &E, BodyEmitter &Body, const BlockPlan &Block);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_BLOCKS_H
