//===- Instrumentation.h - Tools that must see every step -----------------===//
//
// Recognises builds with coverage, profiling or a sanitizer.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_INSTRUMENTATION_H
#define OFFLOAD_PASSES_REGION_INSTRUMENTATION_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace offload {

/// The name of the tool that watches the function and would be misled by a
/// kernel, or an empty string. Kernels keep no counts and no shadow memory.
llvm::StringRef watchingTool(const llvm::Function &F);

/// False under MemorySanitizer, which takes all that the runtime writes to be
/// uninitialised.
bool canCallRuntime(const llvm::Function &F);

/// Whether a pass after the plugin's will add a sanitizer's checks.
bool isSanitizedLater(const llvm::Function &F);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_INSTRUMENTATION_H
