//===- Collapse.h - Turn a collapsed loop back into a nest ----------------===//
//
// For `collapse(2)`, the front end writes one loop and divides its counter:
//
//   for (c = 0; c < rows * columns; ++c) { i = c / columns; j = c - i *
//   columns; }
//
// Such subscripts are not affine, so this restores the loops over i and j.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_COLLAPSE_H
#define OFFLOAD_PASSES_REGION_COLLAPSE_H

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace offload {

/// Takes the outermost dimension out of the loop, which keeps its header and
/// runs over the others. Returns false if the
/// loop does not have that form. Analyses of the function become stale.
bool splitCollapsedLoop(llvm::BasicBlock *Header);

/// Makes a loop that exits from its header leave after one iteration. Returns
/// false if it cannot.
bool runOnlyOnce(llvm::BasicBlock *Header);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_COLLAPSE_H
