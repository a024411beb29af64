//===- Coherence.h - Keep the host's view of memory current ---------------===//
//
// While arrays are on a device, the host code of a region calls the runtime
// before it touches memory. In a loop it asks once for a whole range, or keeps
// a window of addresses that are known to be current.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_COHERENCE_H
#define OFFLOAD_PASSES_CODEGEN_HOST_COHERENCE_H

#include "CodeGen/Host/CallTargets.h"
#include "Support/Remarks.h"

namespace offload {

/// Makes the remaining code of the regions ask for the memory that it touches,
/// and turns the markers into runtime calls. Tell, if given, hears of the calls
/// that flush.
void insertCoherence(HostFunction &H, CallTargets &Targets,
                     const Remarks *Tell);

/// Sends offload_map and its kin to the runtime, in the whole module.
void redirectControls(Runtime &RT);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_COHERENCE_H
