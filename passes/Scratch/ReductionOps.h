//===- ReductionOps.h - The associative operations of reductions ----------===//
//
// LLVM's RecurKind is the nearest list. It cannot serve here, because LLVM 19's
// does not tell `fmin(a, b)` from `b < a ? b : a`, which differ on NaN.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_REDUCTIONOPS_H
#define OFFLOAD_PASSES_SCRATCH_REDUCTIONOPS_H

#include "llvm/IR/IRBuilder.h"
#include <optional>

namespace offload {

enum class ReductionOp {
  Add,
  Multiply,
  And,
  Or,
  Xor,
  SMin,
  SMax,
  UMin,
  UMax,
  FAdd,
  FMultiply,
  FMin,
  FMax,
  Lesser,  ///< `b < a ? b : a` in floating point, which ignores a NaN in b.
  Greater, ///< The same with `>`.
};

/// Whether the low bits of the result follow from the low bits of the operands,
/// so that the operation may be done in a wider type and truncated.
bool isModular(ReductionOp Op);

/// Whether the result depends on how the operands are grouped.
bool rounds(ReductionOp Op);

/// Whether it is Lesser or Greater.
bool isComparison(ReductionOp Op);

/// Whether it is a minimum or maximum of floating-point numbers.
bool isFloatExtremum(ReductionOp Op);

/// The operation by which I combines its operand Running with another value.
std::optional<ReductionOp> reductionOpOf(const llvm::Instruction &I,
                                         const llvm::Value *Running);

llvm::Constant *identityOf(ReductionOp Op, llvm::Type *T);

llvm::Value *combine(llvm::IRBuilderBase &B, ReductionOp Op, llvm::Value *Left,
                     llvm::Value *Right);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_REDUCTIONOPS_H
