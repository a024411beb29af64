//===- IndexSetSplitting.h - Set special iterations apart -----------------===//
//
// Some loops are parallel but for a few iterations that all others depend on:
//
//   for (k) for (i) for (j) d[i][j] = min(d[i][j], d[i][k] + d[k][j]);
//
// Within a step, every dependence has an end in row k or column k. Cutting the
// statement at i = k and j = k leaves nine pieces with no dependence inside
// any of them, which run in five parallel phases.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCHEDULE_INDEXSETSPLITTING_H
#define OFFLOAD_PASSES_SCHEDULE_INDEXSETSPLITTING_H

#include "Schedule/Schedule.h"

namespace offload {

/// A schedule of the pieces of a nest's only statement, with the fewest outer
/// loops left serial. Nothing if no such cut makes the other loops parallel.
std::optional<Schedule> splitIndexSet(Model &M, const Schedule &Written);

} // namespace offload

#endif // OFFLOAD_PASSES_SCHEDULE_INDEXSETSPLITTING_H
