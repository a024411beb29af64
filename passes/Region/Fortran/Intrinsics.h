//===- Intrinsics.h - Calls of flang's runtime as plain loops -------------===//
//
// flang turns many intrinsics, and most assignments of arrays, into calls of
// its runtime, which would need their arrays on the host. Inside a region these
// calls become loops, and so units:
//
//   total = sum(a)     ->     for (j) for (i) total += a[i * s0 + j * s1];
//
// A call is left alone if its types are not known, or it has a form that is not
// handled. Where Fortran leaves a result to the compiler, as for the maximum of
// NaNs, the loops notice, and call the runtime after all.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_FORTRAN_INTRINSICS_H
#define OFFLOAD_PASSES_REGION_FORTRAN_INTRINSICS_H

#include "Support/Options.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace offload::fortran {

/// Returns whether the call was replaced, and erased.
bool expandRuntimeCall(llvm::CallBase &Call, const Options &Opts);

/// \name One family each
/// Name is the callee's without its prefix. They put the code before the call,
/// and give the call's uses its result.
/// @{
bool expandAssignment(llvm::CallBase &Call, llvm::StringRef Name);
bool expandRearrangement(llvm::CallBase &Call, llvm::StringRef Name);
bool expandReduction(llvm::CallBase &Call, llvm::StringRef Name,
                     const Options &Opts);
bool expandProduct(llvm::CallBase &Call, llvm::StringRef Name,
                   const Options &Opts);
/// @}

} // namespace offload::fortran

#endif // OFFLOAD_PASSES_REGION_FORTRAN_INTRINSICS_H
