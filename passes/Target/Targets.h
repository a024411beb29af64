//===- Targets.h - Neutral kernels to PTX, SPIR-V and host code -----------===//

#ifndef OFFLOAD_PASSES_TARGET_TARGETS_H
#define OFFLOAD_PASSES_TARGET_TARGETS_H

#include "Support/Session.h"
#include "llvm/Support/Error.h"

namespace offload {

/// Each consumes a module of the Device flavour. LLVM's back ends end the
/// process on what they cannot handle, so call them through Isolated.
llvm::Expected<std::string> emitPtx(llvm::Module &Kernels, const Options &Opts);
llvm::Expected<std::string> emitSpirv(llvm::Module &Kernels, Session &S);

/// Finishes an entry of the Host flavour, in place.
void lowerForHost(llvm::Function &Entry);

/// Widens arithmetic on integers such as i24, which structs and bit-fields
/// give.
void widenOddIntegers(llvm::Function &F);

} // namespace offload

#endif // OFFLOAD_PASSES_TARGET_TARGETS_H
