//===- TimeLoops.h - Tell a time loop from a loop over items --------------===//
//
// Both of these outer loops stay serial for their call, but only the second is
// worth the user's attention. The first could never run in parallel:
//
//   for (t) { for (i) v[i] = f(u, i); for (i) u[i] = v[i]; report(t); }
//   for (p) { for (k) w[k] = f(p, k); image[p] = shade(w); }
//
// The answer only chooses the words of remarks and reports, so it is a guess
// from the code as written, and works on loops that no later stage accepts.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_TIMELOOPS_H
#define OFFLOAD_PASSES_REGION_TIMELOOPS_H

#include "Region/Callees.h"

namespace llvm {
class Loop;
class LoopInfo;
} // namespace llvm

namespace offload {

/// What one iteration of a loop, with its callees, takes from the last.
struct Stepping {
  /// Inner loops read an array that they also replace.
  bool UpdatesArrays = false;
  /// A variable that inner loops compute is an input to the next iteration.
  bool FeedsBack = false;
  /// Some address advances with the loop.
  bool Advances = false;
};

Stepping steppingOf(llvm::Loop &L, const llvm::LoopInfo &Loops,
                    Callees &Called);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_TIMELOOPS_H
