//===- Kernels.h - Target-neutral kernels from a plan ---------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_KERNELS_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_KERNELS_H

#include "Mapping/Plan.h"
#include <array>

namespace offload {

/// What the generated code asks of a device. Targets replace these calls.
namespace neutral {
constexpr unsigned GlobalSpace = 1, SharedSpace = 3;
constexpr llvm::StringLiteral ThreadIndex = "offload.thread.index"; ///< (axis)
constexpr llvm::StringLiteral ThreadCount = "offload.thread.count"; ///< (axis)
constexpr llvm::StringLiteral GroupIndex = "offload.group.index";   ///< (axis)
constexpr llvm::StringLiteral GroupCount = "offload.group.count";   ///< (axis)
/// The thread's place in its group, by axis. No call is merged with another, so
/// what is computed from one need not wait in registers for the next.
constexpr llvm::StringLiteral PlaceInGroup = "offload.group.place";
constexpr llvm::StringLiteral GroupSize = "offload.group.size"; ///< (axis)
/// Waits for the whole work-group, and for its stores to shared memory; or to
/// all memory, if the argument is true.
constexpr llvm::StringLiteral Barrier = "offload.barrier";
/// (value, lane): the value of that thread in the caller's subgroup. All
/// threads of a one-dimensional work-group call it together.
constexpr llvm::StringLiteral Shuffle32 = "offload.shuffle.i32";
constexpr llvm::StringLiteral Shuffle64 = "offload.shuffle.i64";
constexpr unsigned Subgroup = 32, LargestGroup = 1024;
/// (groups): one thread of each of that many groups calls it. It is true in the
/// last, which then sees the stores of all; or false in all, where a target
/// cannot tell.
constexpr llvm::StringLiteral IsLastGroup = "offload.group.is_last";
/// Metadata of a load that may be made before any store.
constexpr llvm::StringLiteral EarlyLoad = "offload.early";
/// The attribute of an entry that needs work-groups of a fixed size.
constexpr llvm::StringLiteral Tiled = "offload-tiled";
} // namespace neutral

/// One for each abi::Entry, and then one for each variant; or null.
using Entries = llvm::SmallVector<llvm::Function *, 0>;

/// Adds each kernel's entry points to the module, named after Prefix. Those of
/// the Device flavour are its only external functions.
llvm::SmallVector<Entries, 0> generateKernels(Plan &P, llvm::Module &Into,
                                              Flavor For,
                                              llvm::StringRef Prefix);

/// Adds to Kernel::UsedSteps, given a simplified function's copies of the
/// host loops' counters.
void noteUsedSteps(Kernel &K, llvm::ArrayRef<llvm::WeakTrackingVH> Steps);

/// A new array in shared memory, for one entry.
llvm::Value *sharedArray(llvm::Function &F, llvm::Type *Element,
                         uint64_t Count);

/// Any scalar as a word, and back.
llvm::Value *toWord(llvm::IRBuilderBase &B, llvm::Value *V);
llvm::Value *fromWord(llvm::IRBuilderBase &B, llvm::Value *Word, llvm::Type *T);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_KERNELS_H
