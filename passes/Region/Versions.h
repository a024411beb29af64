//===- Versions.h - Functions that run inside their caller's region -------===//
//
// A function that a region's host code calls, and that is not inlined, gets one
// *version* for all such calls. Its whole body is a region, but one that shares
// its caller's frame, so data stays on the device across the call:
//
//   void sweep(double *u, double *v);                        // as it was
//   void sweep.version(double *u, double *v, Frame *, Pace *);
//
// Its loops become units, and the rest asks for the bytes that it touches. So a
// version is also an exact summary of what the function reads and writes.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_VERSIONS_H
#define OFFLOAD_PASSES_REGION_VERSIONS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Argument;
class CallBase;
class Function;
} // namespace llvm

namespace offload {

/// Copies Body, adds the two parameters, and puts markers around its code.
llvm::Function *createVersion(llvm::Function &Body);

bool isVersion(const llvm::Function &F);

/// A version's abi::Frame, and the abi::Pace of the host loop around its call.
llvm::Argument *frameOf(llvm::Function &Version);
llvm::Argument *outerPaceOf(llvm::Function &Version);

/// The functions of the module that a virtual call, or a call through a
/// pointer, is likely to reach. It may reach others too.
llvm::SmallVector<llvm::Function *> likelyCallees(llvm::CallBase &Call);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_VERSIONS_H
