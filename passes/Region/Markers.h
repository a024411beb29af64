//===- Markers.h - The calls that offload.h declares ----------------------===//
//
// Finds enter_gpu, exit_gpu and the mapping calls, and tells them from
// functions of the user's that have the same names.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_MARKERS_H
#define OFFLOAD_PASSES_REGION_MARKERS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallBase;
class Function;
class Instruction;
class Module;
} // namespace llvm

namespace offload {

struct Options;
struct Session;

enum class Marker { None, Enter, Exit, Independent };

Marker markerKind(const llvm::Instruction &I);

/// The calls of offload_map and its kin.
llvm::SmallVector<llvm::CallBase *> controlCalls(llvm::Module &M);

/// Whether the module calls a marker or one of those. A function of the user's
/// that only shares a name with them does not count.
bool usesOffload(llvm::Module &M);

/// The functions that hold an enter_gpu or exit_gpu, once scope guards have
/// been inlined into their users. Markers are plain calls afterwards, and
/// OFFLOAD_INDEPENDENT has become a property of its loop. The functions that
/// -offload-regions names are among them.
llvm::SmallVector<llvm::Function *> exposeMarkers(llvm::Module &M, Session &S);

/// Whether -offload-regions names the function.
bool isNamedRegion(const llvm::Function &F, const Options &Opts);

/// Makes the whole body one region, in place of any that it has.
void surroundWithMarkers(llvm::Function &F);

/// Returns whether there were any, now or before hideMarkers.
bool eraseMarkers(llvm::Function &F);

/// Erases the markers, but leaves a note for eraseMarkers.
void hideMarkers(llvm::Function &F);
bool hadMarkers(const llvm::Function &F);

/// Makes the markers independent of the stubs in offload.h, which a linker may
/// replace.
void renameMarkers(llvm::Function &F);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_MARKERS_H
