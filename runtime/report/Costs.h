//===- Costs.h - The lines that cost the most, and their fixes ------------===//
//
// Answers "what do I do next?" from the records: every serial loop, copy and
// kernel becomes a line with its time, what happened there, and what to try.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_REPORT_COSTS_H
#define OFFLOAD_RUNTIME_REPORT_COSTS_H

#include "report/Records.h"

#include <vector>

namespace offload::rt {

struct Advice {
  std::string Why, Fix;
};

/// For an entry of RegionRecord::SerialLoops or HostLoops.
Advice adviceFor(const std::string &Tag, const LoopTally &Loop);
Advice adviceFor(const RegionRecord::HostSync &Sync);
Advice adviceFor(const std::string &Device, const UnitTally &Unit);

struct LineCost {
  const Place *Where;
  const char *Kind; ///< Public; see docs/report.md.
  double Seconds;
  Advice Said;
  const Place *Cause = nullptr;
};

/// The costliest first. The caller holds Records::Mutex.
std::vector<LineCost> costsOf(const RegionRecord &Region);

/// The few of all regions that are worth a look.
std::vector<LineCost> greatestCosts(size_t Most);

/// Such as "once" or "3 times".
std::string times(uint64_t Runs);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_REPORT_COSTS_H
