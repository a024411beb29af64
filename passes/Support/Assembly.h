//===- Assembly.h - Functions that are written as LLVM assembly -----------===//
//
// The few library algorithms that the plugin supplies itself are easier to read
// as text than as calls of IRBuilder.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_ASSEMBLY_H
#define OFFLOAD_PASSES_SUPPORT_ASSEMBLY_H

#include "llvm/IR/Module.h"

namespace offload {

/// Adds the one function that the text defines, with internal linkage. Its
/// declarations become the module's. The text must be the plugin's own.
llvm::Function *defineFromAssembly(llvm::Module &Into, llvm::StringRef Text);

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_ASSEMBLY_H
