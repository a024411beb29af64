//===- Placeholders.h - Calls that stand for what is generated later ------===//

#ifndef OFFLOAD_PASSES_ANALYSIS_PLACEHOLDERS_H
#define OFFLOAD_PASSES_ANALYSIS_PLACEHOLDERS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallInst;
class Function;
class IRBuilderBase;
class Module;
class Value;
} // namespace llvm

namespace offload {

/// They exist only in scratch functions, and keep LLVM's passes from removing
/// what the unit relies on.
enum class Placeholder {
  None,
  /// (i1 holds, i32 CheckKind), in the loop: the unit fails unless it holds.
  Check,
  /// (i1 holds), in the loop: the outermost loop is left unless it holds.
  Stay,
  /// () -> i64, in the loop: the iteration's rank in serial order, from one.
  Iteration,
  /// (i1 holds), in the prologue: the guard fails unless it holds.
  Require,
  /// (ptr, i64 bytes, i1 written, i32 Readable), in the prologue: memory that
  /// the loop accessed and the host now does.
  Cell,
  /// (i64 bytes) -> ptr, in the prologue: memory that each iteration allocates.
  Temporary,
  /// (ptr, i1 is cell, value), at the top of the outermost header and finally
  /// in the epilogue: what the host stores when the unit has run.
  Result,
};

enum class CheckKind {
  Fatal,  ///< An assert, throw or exit.
  Output, ///< A message, after which the program goes on.
  Ragged, ///< Rows of different lengths.
  Value,  ///< A value that the device code does not handle.
};

/// When the host can read a cell without the risk of a fault that the serial
/// code does not have.
enum class Readable {
  Maybe,
  IfEntered, ///< If the outermost loop has a first iteration.
  Always,
};

Placeholder placeholderKind(const llvm::Value &V);

llvm::CallInst *createPlaceholder(llvm::IRBuilderBase &B, Placeholder Kind,
                                  llvm::ArrayRef<llvm::Value *> Arguments);

llvm::CallInst *createCheck(llvm::IRBuilderBase &B, llvm::Value *Holds,
                            CheckKind Kind);
CheckKind checkKind(const llvm::CallInst &Check);

llvm::SmallVector<llvm::CallInst *> placeholders(llvm::Function &F,
                                                 Placeholder Kind);

} // namespace offload

#endif // OFFLOAD_PASSES_ANALYSIS_PLACEHOLDERS_H
