//===- Math.h - The part of libm that devices have ------------------------===//
//
// A libm function has many spellings: `sinf`, `sin`, `llvm.sin.f32`. Kernels
// call one target-neutral form, which each target maps to its own library.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_MATH_H
#define OFFLOAD_PASSES_SUPPORT_MATH_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace llvm {
class CallBase;
class Function;
class IRBuilderBase;
class Value;
template <class T> class ArrayRef;
} // namespace llvm

namespace offload {

/// The double-precision C name of the libm function that Call reaches, as
/// "sin" for sinf and llvm.sin.f32. Empty for anything else.
llvm::StringRef mathName(const llvm::CallBase &Call);

/// Whether the function, named as above, writes through a pointer argument.
bool mathWritesMemory(llvm::StringRef Name);

/// Calls a function that libm, libdevice and OpenCL all have under this name.
/// The call is target-neutral and has no side effect.
llvm::Value *createMathCall(llvm::IRBuilderBase &B, llvm::StringRef Name,
                            llvm::ArrayRef<llvm::Value *> Arguments);

/// The name that createMathCall was given, if it declared F.
std::optional<llvm::StringRef> neutralMathName(const llvm::Function &F);

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_MATH_H
