//===- Images.h - Compile a plan for every target -------------------------===//
//
// Generates a unit's kernels, and has each target turn them into an image or
// into host functions.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_IMAGES_H
#define OFFLOAD_PASSES_CODEGEN_HOST_IMAGES_H

#include "CodeGen/Host/Unit.h"
#include "Support/Remarks.h"

namespace offload {

/// An identifier that any assembler accepts, and that profilers show.
std::string kernelName(const llvm::Function &Caller, unsigned Line,
                       unsigned Serial);

/// The target-neutral kernels. Sets Code's names, hash and needs.
std::unique_ptr<llvm::Module>
deviceModule(Plan &P, const llvm::Function &Caller, Images &Code);

/// Fails only if no target is left. Tell, if given, hears of the others.
llvm::Expected<Images> compileImages(Plan &P, llvm::Function &Caller,
                                     const Remarks *Tell);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_IMAGES_H
