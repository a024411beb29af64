//===- Collectives.h - Combine values across a work-group -----------------===//
//
// Threads exchange values within subgroups of 32, and then once through shared
// memory. Lower threads' values always stay on the left, so an operation need
// not commute, and every thread gets the same bits.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_COLLECTIVES_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_COLLECTIVES_H

#include "CodeGen/Kernel/Entry.h"

namespace offload {

using Operands = llvm::SmallVector<llvm::Value *, 4>;

/// An associative operation on several values at once.
struct Monoid {
  Operands Identity;
  std::function<Operands(const Operands &, const Operands &)> Combine;
};

/// Each value by an operation of its own.
Monoid elementwise(llvm::IRBuilder<> &B, llvm::ArrayRef<ReductionOp> Ops,
                   const Operands &Like);

struct Combined {
  Operands Total;
  Operands Before; ///< Of the lower threads.
};

/// All threads of the group must come here together.
Combined combineInGroup(Entry &E, const Monoid &How, const Operands &Own);

/// The first thread's value.
llvm::Value *broadcast(Entry &E, llvm::Value *Own);

/// A sum that starts from the identity may wrap, or be infinite, where the
/// serial one is not. Drops such promises from all that uses the value.
void dropPromisesAfter(llvm::Value *Running);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_COLLECTIVES_H
