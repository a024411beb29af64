//===- Recursion.h - Turn recursion into a loop with a stack --------------===//
//
// The part of Inlining.cpp for functions that call themselves, which OpenCL
// does not allow. The function becomes one loop that resumes at a stored place:
//
//   int f(int n) { return n < 2 ? 1 : n * f(n - 1); }
//
//   for (;;)
//     switch (place) {
//     case Start: if (n < 2) { result = 1; break; }
//                 check(depth + 1 < Frames);
//                 saved[depth++] = n--; continue;
//     case After: result *= saved[depth];
//     }
//     ...and then it returns if depth is zero, or else pops a frame.
//
// A frame holds only what is live across a call. When the stack is full the
// check fails, and the serial loop runs.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TRANSFORMS_RECURSION_H
#define OFFLOAD_PASSES_TRANSFORMS_RECURSION_H

#include "llvm/IR/Function.h"

namespace offload {

/// F must make no invoke. Returns false if it has a variable-length array, in
/// which case it is unchanged.
bool removeRecursion(llvm::Function &F);

} // namespace offload

#endif // OFFLOAD_PASSES_TRANSFORMS_RECURSION_H
