//===- ParallelSort.h - std::sort as loops that can be offloaded ----------===//
//
// Introsort is recursive and swaps in place, so no loop of it is parallel. A
// region's copy of std::sort first tries a merge sort, whose passes are
// ordinary parallel loops:
//
//   if (n >= 4096 && __offload_replaces_sort() && mergeSort(first, n, less))
//     return;
//
// The two must give the same bytes. They do unless elements that differ compare
// as equivalent, such as 0.0 and -0.0, whose order only introsort itself knows.
// The merge sort works in a buffer, and gives up if it finds such a pair.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_PARALLELSORT_H
#define OFFLOAD_PASSES_REGION_PARALLELSORT_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Function.h"

namespace offload {

/// Gives a copy of a function with all that it calls inlined, or null.
using Flattener = llvm::function_ref<llvm::Function *(llvm::Function &)>;

/// Adds the merge sort to Copy, if Original is libstdc++'s __sort for elements
/// that can be moved as bytes and a comparison that has no side effects.
void addParallelSort(llvm::Function &Original, llvm::Function &Copy,
                     Flattener Flatten);

/// Removes it again from code that one thread of a kernel will run.
bool dropParallelSorts(llvm::Function &F);

/// Has the host ask the runtime before each merge sort. Call this last, so that
/// no analysis meets the call.
void lowerSortSwitch(llvm::Module &M);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_PARALLELSORT_H
