//===- Wavefront.h - Diagonals of tiles -----------------------------------===//
//
//   for (i) for (j) h[i][j] = f(h[i - 1][j], h[i][j - 1]);
//
// Cell by cell, a wavefront has a launch for each diagonal, and a cache line
// for each cell. With square tiles it has a launch for each diagonal of tiles,
// and each tile runs in the written order.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCHEDULE_WAVEFRONT_H
#define OFFLOAD_PASSES_SCHEDULE_WAVEFRONT_H

#include "Schedule/Schedule.h"

namespace offload {

/// For a nest of two loops, if a small skew makes tiles valid.
std::optional<Schedule> tiledWavefront(Model &M, const Schedule &Original);

} // namespace offload

#endif // OFFLOAD_PASSES_SCHEDULE_WAVEFRONT_H
