//===- Verifier.h - Check that a mapped tree keeps the dependences --------===//
//
// The verifier trusts neither the scheduler nor any rewrite. It computes the
// dependences again, and follows them down the tree of every variant. Each pair
// must be put in order by a sequence or an ordered band before it reaches a
// parallel band that tells its ends apart. Where the threads of a work-group
// share a point, a barrier for all memory must lie between the ends as well.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_VERIFIER_H
#define OFFLOAD_PASSES_MAPPING_VERIFIER_H

#include "Mapping/Plan.h"

namespace offload {

/// Runs the verifier if OFFLOAD_VERIFY_MAPPING is set, and makes the
/// compilation fail with what it finds. To show that it sees faults, the values
/// "order", "binding" and "barrier" first spoil the plan in that way.
void checkMapping(Plan &P);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_VERIFIER_H
