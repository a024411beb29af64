//===- Dependences.h - Which instances must keep their order --------------===//
//
// Memory-based dependences between the instances of statements. They compare
// subscripts within one array. That different arrays, and different rows of one
// array, do not overlap is tested before each launch.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_ANALYSIS_DEPENDENCES_H
#define OFFLOAD_PASSES_ANALYSIS_DEPENDENCES_H

#include "Model/Statements.h"

namespace offload {

/// Pairs of instances that may touch one byte of the array, one of them writing
/// it; the earlier is first. Those that an independent loop carries are left
/// out. With ProvenOnly, so are accesses whose subscripts are unknown.
isl::union_map dependences(Model &M, llvm::ArrayRef<Statement> Nest,
                           unsigned Array, bool ProvenOnly = false);

/// The union over all arrays.
isl::union_map dependences(Model &M, llvm::ArrayRef<Statement> Nest);

/// Whether each element that the access reads was written earlier in the same
/// iteration of Within.
bool isCovered(Model &M, const Access &Read, const llvm::Loop &Within);

/// Whether the points fill the box around them.
bool isBox(const isl::set &Points);

} // namespace offload

#endif // OFFLOAD_PASSES_ANALYSIS_DEPENDENCES_H
