//===- Pacing.h - When a host loop's units are too small to try -----------===//
//
// When the compiler refuses a loop, the loops inside it become units:
//
//   for (pair = 0; pair < pairs; ++pair)        // refused
//     for (axis = 0; axis < 3; ++axis) ...      // a unit
//
// Trying that unit costs many times as much as running it. So each small try
// adds to the *waste* of the host loops around it, and a large one clears it. A
// loop with enough waste is *quiet*: it runs long stretches of a copy without
// units. Between them it runs one iteration with units, but launches no small
// ones, to notice if they have grown.
//
// No rule reads a clock, so a named device makes the same launches in every
// run.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_POLICY_PACING_H
#define OFFLOAD_RUNTIME_POLICY_PACING_H

#include "abi/Abi.h"
#include "support/FunctionRef.h"

namespace offload::rt {

/// The runtime had the unit's serial loops run without looking at its call.
void noteSkippedUnit(abi::Pace &Innermost);

/// The unit has been tried, with this outcome.
void noteTriedUnit(abi::Pace &Innermost, const abi::Unit &Unit,
                   const abi::Call &Call, abi::Outcome Outcome);

/// Whether the unit should run serially because a loop around it is quiet.
bool isHeldBack(abi::Pace &Innermost, const abi::Unit &Unit,
                const abi::Call &Call, FunctionRef<uint64_t()> ResidentBytes);

/// Iterations for the loop's copy without units.
struct Stretch {
  abi::Word Iterations = 0;
  bool IsFirst = false; ///< In this execution of the loop.
};

/// For a loop that is due, while the devices hold \p ResidentBytes.
Stretch nextStretch(abi::Pace &Loop, uint64_t ResidentBytes);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_POLICY_PACING_H
