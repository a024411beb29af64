//===- Unaligned.h - Accesses that may be misaligned ----------------------===//
//
// x86 allows a misaligned access, and a GPU faults on it. See Model/Alignment.h
// for what is proved at compile time.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_UNALIGNED_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_UNALIGNED_H

#include "CodeGen/Kernel/Entry.h"

namespace offload {

struct Alignments {
  llvm::Align Promised; ///< By the source, which may be wrong.
  llvm::Align Proven;
};

/// Emits a store or, if Stored is null, a load, which it returns. On a device,
/// an access that is not proven to be aligned tests its address, and goes in
/// pieces if it must. Annotate is given each load and store.
llvm::Value *
emitAccess(Entry &E, llvm::Type *T, llvm::Value *Pointer, llvm::Value *Stored,
           Alignments Known,
           llvm::function_ref<void(llvm::Instruction &)> Annotate = nullptr);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_UNALIGNED_H
