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

/// Tells whether each element that a read takes was written earlier in the same
/// iteration of Within. The write may come later in the source:
///
///   for (s) { t[0] = ...; for (i = 1; i < n; ++i) t[i] = f(t[i - 1]); }
///
/// The reads of an array must be asked for in the order of the source.
class Coverage {
public:
  Coverage(Model &M, const llvm::Loop &Within) : M(M), Within(Within) {}

  bool isCovered(const Access &Read);
  /// The elements for which it is not certain, given the read's counters.
  isl::set exposed(const Access &Read);

private:
  Model &M;
  const llvm::Loop &Within;
  llvm::DenseMap<isl_set *, isl::set> ByGroup;
};

/// Whether access First can run before Second in one iteration of Within.
bool mayPrecede(Model &M, unsigned First, unsigned Second,
                const llvm::Loop &Within);

/// Whether no element is written before the access reads it, in a nest with
/// this one statement: there is no flow dependence.
bool readsInitialValues(Model &M, const Statement &Body, unsigned Read);

/// Whether each instance reads only such elements of array In as it may write
/// of Out. No dependence is added then if the two are the same array.
bool readsWhatItWrites(Model &M, const Statement &S, unsigned In, unsigned Out);

/// Whether the address does not follow the outermost loop's counter.
bool isWorkArrayAccess(Model &M, const Access &A);

/// Whether the points fill the box around them.
bool isBox(const isl::set &Points);

} // namespace offload

#endif // OFFLOAD_PASSES_ANALYSIS_DEPENDENCES_H
