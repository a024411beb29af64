//===- Independence.h - Loops that the user vouches for -------------------===//
//
// OFFLOAD_INDEPENDENT and vectorize(assume_safety) become a mark on the loop,
// which the dependence analysis believes.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_INDEPENDENCE_H
#define OFFLOAD_PASSES_REGION_INDEPENDENCE_H

namespace llvm {
class CallBase;
class Function;
class Loop;
} // namespace llvm

namespace offload {

/// Marks the loop that follows this call, which OFFLOAD_INDEPENDENT makes.
void markIndependentLoop(llvm::CallBase &Call);

/// Marks the loops under `vectorize(assume_safety)`. The function must be as
/// clang wrote it.
void markAssumedSafeLoops(llvm::Function &F);

/// Whether the user vouches that the loop's iterations are independent.
bool isIndependent(const llvm::Loop &L);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_INDEPENDENCE_H
