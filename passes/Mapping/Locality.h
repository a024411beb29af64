//===- Locality.h - How loops move accesses through memory ----------------===//

#ifndef OFFLOAD_PASSES_MAPPING_LOCALITY_H
#define OFFLOAD_PASSES_MAPPING_LOCALITY_H

#include "Mapping/Tree.h"

namespace offload {

/// The bytes by which an access moves from one iteration of a loop to the next.
/// Nothing if that is not a known constant.
std::optional<int64_t> strideAlong(const Model &M, const Access &A,
                                   const llvm::Loop &L);

enum class Motion {
  None,
  Near, ///< Within one sector of a GPU's cache.
  Far,
};
Motion motionOf(const Model &M, const Access &A, const llvm::Loop &L);

/// Positive if a step along the dimension mostly moves the statements' accesses
/// within a cache line. Accesses in deeper loops count more.
int contiguity(const Model &M, llvm::ArrayRef<const Statement *> Members,
               const Dimension &Dim, bool WritesOnly = false);

/// Whether counters and invariants give its address, if by way of a row table.
bool isAffine(const Model &M, const Access &A);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_LOCALITY_H
