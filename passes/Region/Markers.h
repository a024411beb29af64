//===- Markers.h - The calls that offload.h declares ----------------------===//

#ifndef OFFLOAD_PASSES_REGION_MARKERS_H
#define OFFLOAD_PASSES_REGION_MARKERS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
class Instruction;
class Loop;
class Module;
} // namespace llvm

namespace offload {

enum class Marker { None, Enter, Exit, Independent };

Marker markerKind(const llvm::Instruction &I);

/// The functions that hold an enter_gpu or exit_gpu, once scope guards have
/// been inlined into their users. Markers are plain calls afterwards, and
/// OFFLOAD_INDEPENDENT has become a property of its loop.
llvm::SmallVector<llvm::Function *> exposeMarkers(llvm::Module &M);

void eraseMarkers(llvm::Function &F);

/// Whether the user vouches that the loop's iterations are independent.
bool isIndependent(const llvm::Loop &L);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_MARKERS_H
