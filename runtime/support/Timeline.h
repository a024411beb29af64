//===- Timeline.h - A timeline of bounded size, for the report ------------===//
//
// A run may have millions of launches and copies. Events that begin in the same
// interval are merged, and the interval doubles whenever there are too many
// slices. OFFLOAD_TRACE has every event.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_TIMELINE_H
#define OFFLOAD_RUNTIME_SUPPORT_TIMELINE_H

#include <cstdint>
#include <string_view>
#include <vector>

namespace offload::rt {

/// One or more events of a lane that began close together.
struct Slice {
  std::string_view Lane;
  std::string_view Name; ///< Of the longest event.
  double Start = 0, End = 0;
  double Busy = 0, Longest = 0;
  uint64_t Events = 0, Bytes = 0;
};

/// Without this call the others do nothing. The child of a fork calls it again.
void startTimeline();

bool hasTimeline();

/// Adds an event from \p Start until now.
void addToTimeline(std::string_view Lane, std::string_view Name, double Start,
                   uint64_t Bytes);

/// By lane, and then by their seconds since startTimeline.
std::vector<Slice> timeline();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_TIMELINE_H
