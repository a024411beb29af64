//===- Outline.h - Split a tree into host loops and kernels ---------------===//
//
// From the root down: a sequence separates kernels. At a loop, any loop below
// it along which no remaining dependence moves can be a dimension of a grid,
// since both ends of each dependence then run on one thread, in order. If there
// is none, the loop stays on the host, and the pairs that it orders are
// settled.
//
//   for (t)            t: host
//     for (k)            launch
//       for (i)            i: parallel
//         x[i] += ...        k: serial
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_OUTLINE_H
#define OFFLOAD_PASSES_MAPPING_OUTLINE_H

#include "Mapping/Kernel.h"

namespace offload {

/// Takes a tree of serial bands, and gives one of host loops and launches.
Node outlineKernels(Model &M, const Node &Serial,
                    const isl::union_map &Dependences);

/// A launch with a point for each instance of the statement, whose threads are
/// numbered in the written order.
Node outlineWhole(Model &M, const Statement &Body, const Node &Serial);

/// A launch whose grid is given.
Node makeLaunch(Model &M, Dimensions Host, Dimensions Grid, Node Point,
                isl::union_map Dependences);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_OUTLINE_H
