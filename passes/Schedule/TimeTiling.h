//===- TimeTiling.h - Several steps of a grid while it is in cache --------===//
//
//   for (t) for (i) for (j) u[i][j] = f(u[i - 1][j], u[i][j + 1], ...);
//
// Each step reads the whole grid from memory. Once the inner loops are skewed
// so that no dependence leads backwards along any loop, a tile of the grid can
// take many steps at once. Tiles on one diagonal are independent.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCHEDULE_TIMETILING_H
#define OFFLOAD_PASSES_SCHEDULE_TIMETILING_H

#include "Schedule/Schedule.h"

namespace offload {

/// For a nest of three or four loops, if a small skew makes tiles valid.
/// InPlace says that the innermost loop is serial as written.
std::optional<Schedule> tileTime(Model &M, const Schedule &Original,
                                 bool InPlace);

} // namespace offload

#endif // OFFLOAD_PASSES_SCHEDULE_TIMETILING_H
