//===- Pipelining.h - Overlapping a launch with its own copies ------------===//
//
// Run whole, `out[i] = f(in[i])` takes an upload, then a kernel, then a
// download. In pieces it takes little more than the longest of the three.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_PIPELINING_H
#define OFFLOAD_RUNTIME_LAUNCH_PIPELINING_H

#include "launch/Execution.h"

namespace offload::rt {

/// Runs the unit in pieces, if that hides enough of its copies or of its
/// kernel, and then fails like runWhole. Otherwise nothing has happened.
std::optional<Error> tryPipelined(Execution &Run, Device &On);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_PIPELINING_H
