//===- Timeline.cpp - A timeline of bounded size, for the report ----------===//

#include "support/Timeline.h"

#include "support/Clock.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <utility>

namespace offload::rt {

namespace {
struct SliceTable {
  void add(const Slice &More);

  std::mutex Mutex;
  double Epoch = now(), Interval = 1e-6;
  std::map<std::pair<std::string, int64_t>, Slice> Slices;
  /// The parent of a fork may have been changing its own, which is left alone.
  const SliceTable *Parents = nullptr;
};
} // namespace

static std::atomic<SliceTable *> Table;

void SliceTable::add(const Slice &More) {
  auto [Known, IsNew] =
      Slices.try_emplace({More.Lane, int64_t(More.Start / Interval)}, More);
  if (IsNew)
    return;
  Slice &Sum = Known->second;
  if (More.Longest > Sum.Longest)
    Sum.Name = More.Name;
  Sum.Start = std::min(Sum.Start, More.Start);
  Sum.End = std::max(Sum.End, More.End);
  Sum.Longest = std::max(Sum.Longest, More.Longest);
  Sum.Busy += More.Busy;
  Sum.Events += More.Events;
  Sum.Bytes += More.Bytes;
}

void startTimeline() {
  auto *Fresh = new SliceTable;
  Fresh->Parents = Table;
  Table = Fresh;
}

bool hasTimeline() { return Table.load(std::memory_order_relaxed); }

void addToTimeline(std::string_view Lane, std::string_view Name, double Start,
                   uint64_t Bytes) {
  constexpr size_t MostSlices = 1200;
  SliceTable *All = Table;
  if (!All)
    return;
  double Seconds = now() - Start;
  Start = std::max(Start - All->Epoch, 0.0);
  std::scoped_lock Lock(All->Mutex);
  All->add({std::string(Lane), std::string(Name), Start, Start + Seconds,
            Seconds, Seconds, 1, Bytes});
  while (All->Slices.size() > MostSlices) {
    All->Interval *= 2;
    for (const auto &[Key, Finer] : std::exchange(All->Slices, {}))
      All->add(Finer);
  }
}

std::vector<Slice> timeline() {
  std::vector<Slice> Result;
  if (SliceTable *All = Table) {
    std::scoped_lock Lock(All->Mutex);
    for (const auto &[Key, Each] : All->Slices)
      Result.push_back(Each);
  }
  return Result;
}

} // namespace offload::rt
