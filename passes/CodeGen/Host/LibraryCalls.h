//===- LibraryCalls.h - Coherence around the calls of host code -----------===//
//
// A call that is known (see Region/KnownCalls.h) asks for the bytes that it
// uses. Before any other, everything is written back.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_LIBRARYCALLS_H
#define OFFLOAD_PASSES_CODEGEN_HOST_LIBRARYCALLS_H

#include "CodeGen/Host/HostFunction.h"
#include "Support/Remarks.h"

namespace offload {

/// A memcpy up to this length is treated like a load and a store.
constexpr uint64_t SmallMove = 256;

/// InLoop: the code around the call has asked for its memory beforehand.
void instrumentCall(HostFunction &H, llvm::CallBase &Call, bool InLoop);

/// Shows a call of MPI to the runtime, whether or not anything is on a device:
/// a buffer may be given to MPI before a unit, and filled after it.
void instrumentMessage(HostFunction &H, llvm::CallBase &Call);

/// Says why an unknown call takes everything off the devices.
void explainFlush(llvm::CallBase &Call, const Options &Opts,
                  const Remarks &Tell);

/// Where the program goes on when the instruction has completed.
llvm::Instruction *pointAfter(llvm::Instruction &I);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_LIBRARYCALLS_H
