//===- Backend.h - What the PTX and SPIR-V targets share ------------------===//
//
// The steps that the PTX and SPIR-V targets share, and their entry points.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TARGET_BACKEND_H
#define OFFLOAD_PASSES_TARGET_BACKEND_H

#include "Support/Options.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace offload {

/// \name The Emit function of each DeviceTarget
/// @{
llvm::Expected<std::string> emitPtx(llvm::Module &Kernels, const Options &Opts);
llvm::Expected<std::string> emitSpirv(llvm::Module &Kernels,
                                      const Options &Opts);
/// @}

/// Links in the __nv_ functions that the module calls, and makes all but its
/// kernels internal.
llvm::Error linkLibdevice(llvm::Module &M, const Options &Opts);

/// Widens arithmetic on integers such as i24, which structs and bit-fields
/// give.
void widenOddIntegers(llvm::Function &F);

/// Sets the module's triple and layout.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
selectTarget(llvm::Module &M, llvm::StringRef Triple, llvm::StringRef Processor,
             llvm::StringRef Features, const llvm::TargetOptions &Options);

llvm::Expected<std::string> generateCode(llvm::Module &M,
                                         llvm::TargetMachine &Machine,
                                         llvm::CodeGenFileType Kind);

/// Replaces each call for which Lower returns a value, and drops the functions
/// that are then unused.
void replaceCalls(
    llvm::Module &M,
    llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &, llvm::CallInst &)>
        Lower);

/// Calls a function without side effects, declaring it if need be.
llvm::CallInst *callPure(llvm::IRBuilder<> &B, const llvm::Twine &Name,
                         llvm::Type *Result,
                         llvm::ArrayRef<llvm::Value *> Arguments);

} // namespace offload

#endif // OFFLOAD_PASSES_TARGET_BACKEND_H
