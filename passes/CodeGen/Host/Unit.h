//===- Unit.h - The host's side of one unit -------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_UNIT_H
#define OFFLOAD_PASSES_CODEGEN_HOST_UNIT_H

#include "CodeGen/Common/Emitter.h"
#include "CodeGen/Host/Runtime.h"
#include "CodeGen/Kernel/Kernels.h"
#include "Target/Targets.h"

namespace offload {

/// A unit's code for each target; what is missing is empty.
struct Images {
  llvm::SmallVector<DeviceImage, 0> Device;
  llvm::SmallVector<Entries, 0> Host;
  /// Of the device entries.
  llvm::SmallVector<std::vector<std::string>, 0> Names;
  abi::Word Hash = 0;
  abi::Word Needs = 0; ///< abi::UnitFlags for what the kernels use.
};

/// When the unit returns abi::RunInner instead of running.
struct InnerPolicy {
  bool IfNarrow = false, IfFailed = false;
};

/// Memory that the host accesses for the unit.
struct HoistedAccess {
  llvm::Value *Address;
  uint64_t Bytes;
  bool Written;
};

/// The invariants that the driver function is given, each as a word.
using ParameterList = llvm::SmallSetVector<llvm::Value *, 8>;
ParameterList driverParameters(const Plan &P);

/// An abi::DriverFunction. All of the kernels' code must exist by then.
llvm::Function *emitDriver(Plan &P, Runtime &RT, const llvm::Function &Caller);

/// An abi::SliceFunction, for a kernel that has a slice plan.
llvm::Function *emitSlicer(Plan &P, Kernel &K, Runtime &RT);

/// The six words of an abi::Span.
std::array<llvm::Value *, 6> emitSpan(Emitter &Emit, const SpanPlan &Span);

/// The abi::Unit. Its arrays are the model's, one for each written hoisted
/// access, and one for all the others. Its spans are the plan's, then one for
/// each temporary, and one for each hoisted access.
llvm::GlobalVariable *
describeUnit(Plan &P, const Images &Code,
             llvm::ArrayRef<HoistedAccess> HoistedAccesses, InnerPolicy Inner,
             Runtime &RT, const llvm::Function &Caller);

void addUnitFlag(llvm::GlobalVariable &Unit, abi::UnitFlags Flag);

abi::ElementKind elementKind(llvm::Type *T);

/// Whether the kernels compute scalars, which OFFLOAD_VERIFY compares.
bool hasScalarResults(const Plan &P);

/// Replaces the scratch function's nest by the guard and the call of the
/// runtime. The function then returns an abi::Outcome. Gives the abi::Unit.
llvm::GlobalVariable *emitUnitEntry(Plan &P, const Images &Code,
                                    InnerPolicy Inner, Runtime &RT,
                                    const llvm::Function &Caller);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_UNIT_H
