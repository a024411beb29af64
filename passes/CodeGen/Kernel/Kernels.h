//===- Kernels.h - Target-neutral kernels from a plan ---------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_KERNELS_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_KERNELS_H

#include "Plan/Plan.h"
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
/// Waits for the whole work-group, and for its stores to shared memory.
constexpr llvm::StringLiteral Barrier = "offload.barrier";
/// The attribute of an abi::EntryTiled.
constexpr llvm::StringLiteral Tiled = "offload-tiled";
} // namespace neutral

enum class Flavor {
  Device, ///< Neighbouring threads take neighbouring iterations.
  Host,   ///< Each thread takes one contiguous run: an abi::HostEntry.
};

using Entries = std::array<llvm::Function *, abi::NumEntries>;

/// Adds each kernel's entry points to the module, named after Prefix. Those of
/// the Device flavour are its only external functions.
llvm::SmallVector<Entries, 0> generateKernels(Plan &P, llvm::Module &Into,
                                              Flavor For,
                                              llvm::StringRef Prefix);

/// Adds to KernelPlan::UsedSteps, given a simplified function's copies of the
/// host loops' counters.
void noteUsedSteps(KernelPlan &K, llvm::ArrayRef<llvm::WeakTrackingVH> Steps);

/// A reduction kernel's state has a word for each phi of each reduction, in
/// order, and then one for a search.
unsigned stateWords(const Plan &P);

/// Any scalar as a word, and back.
llvm::Value *toWord(llvm::IRBuilderBase &B, llvm::Value *V);
llvm::Value *fromWord(llvm::IRBuilderBase &B, llvm::Value *Word, llvm::Type *T);

abi::Word arrayFlags(const Plan &P, unsigned Array);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_KERNELS_H
