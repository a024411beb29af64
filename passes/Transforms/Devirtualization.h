//===- Devirtualization.h - Make indirect calls direct --------------------===//
//
// The part of Inlining.cpp for virtual calls, function pointers and what is
// built on them, such as std::function. The call becomes a choice among the
// targets that this file has:
//
//   shape->area();
//   ->  if (vptr == &Circle::vtable) Circle::area(shape);
//       else { check(vptr == &Square::vtable); Square::area(shape); }
//
// An object of any other class fails the check, and the serial loop runs.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TRANSFORMS_DEVIRTUALIZATION_H
#define OFFLOAD_PASSES_TRANSFORMS_DEVIRTUALIZATION_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Instructions.h"

namespace offload {

/// Considers only the targets that pass the test. Returns false, and changes
/// nothing, if there are none or too many.
bool devirtualize(llvm::CallInst &Call,
                  llvm::function_ref<bool(llvm::Function &)> IsSuitable);

} // namespace offload

#endif // OFFLOAD_PASSES_TRANSFORMS_DEVIRTUALIZATION_H
