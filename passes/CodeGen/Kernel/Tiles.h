//===- Tiles.h - Walk a work-group over tiles of the grid -----------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_TILES_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_TILES_H

#include "CodeGen/Kernel/Body.h"

namespace offload {

/// The body of abi::EntryTiled.
void walkTiles(Entry &E, BodyEmitter &Body, const TilePlan &Tile);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_TILES_H
