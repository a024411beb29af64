//===- Trace.h - The timeline of OFFLOAD_TRACE ----------------------------===//
//
// Writes the events of OFFLOAD_TRACE as they happen, in the Trace Event format.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_TRACE_H
#define OFFLOAD_RUNTIME_SUPPORT_TRACE_H

#include <cstdint>
#include <string_view>

namespace offload::rt {

/// Starts the file. Without this call nothing is written.
void openTrace(std::string_view Path);

bool isTracing();

/// Adds a slice, from \p Start until now, to this thread's track, and to the
/// report's timeline.
void trace(std::string_view Category, std::string_view Name,
           std::string_view Device, double Start, uint64_t Amount = 0);

void closeTrace();

/// For the child of a fork: leaves the file to the parent.
void abandonTrace();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_TRACE_H
