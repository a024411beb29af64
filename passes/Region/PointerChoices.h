//===- PointerChoices.h - Choose values, not addresses --------------------===//
//
// A choice between two addresses hides both arrays from the model. A choice
// between the two loaded values does not.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_POINTERCHOICES_H
#define OFFLOAD_PASSES_REGION_POINTERCHOICES_H

namespace llvm {
class Function;
} // namespace llvm

namespace offload {

/// Rewrites `*(c ? p : q)` as `c ? *p : *q`. std::min and std::max return such
/// references, which keep locals in memory and hide the array that is read.
bool splitPointerChoices(llvm::Function &F);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_POINTERCHOICES_H
