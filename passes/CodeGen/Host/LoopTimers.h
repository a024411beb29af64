//===- LoopTimers.h - The calls that time loops for the report ------------===//
//
// Each call stands behind a test of the frame, so a run without a report pays
// one load for it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_LOOPTIMERS_H
#define OFFLOAD_PASSES_CODEGEN_HOST_LOOPTIMERS_H

#include "CodeGen/Host/HostFunction.h"
#include "llvm/IR/ValueHandle.h"

namespace offload {

/// Where a loop is entered and left. Copies that are made of the loop later are
/// entered and left there too.
struct LoopBorder {
  explicit LoopBorder(llvm::Loop &L);

  llvm::WeakVH Entry; ///< The instruction before it. May be null.
  llvm::SmallVector<llvm::WeakVH, 2> Exits; ///< Blocks.
};

/// Collects the calls while the function's loops are rewritten, since they
/// would get in the way of that.
class LoopTimers {
public:
  /// Record is an abi::RefusedLoop.
  void addRefused(LoopBorder Border, llvm::Constant *Record);
  /// Record is an abi::Unit. The runtime knows when its serial loops begin.
  void addUnit(LoopBorder Border, llvm::Constant *Record);

  void emit(HostFunction &H) const;

private:
  struct Timer {
    LoopBorder Border;
    llvm::Constant *Record;
    bool IsUnit;
  };
  llvm::SmallVector<Timer, 0> Timers;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_LOOPTIMERS_H
