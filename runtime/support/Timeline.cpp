//===- Timeline.cpp - A timeline of bounded size, for the report ----------===//

#include "support/Timeline.h"

#include "support/Clock.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace offload::rt {

namespace {
/// Its memory does not grow with the length of a run.
struct SliceTable {
  static constexpr size_t MostSlices = 1200;

  SliceTable() { Slices.reserve(MostSlices + 1); }
  auto keyOf(const Slice &S) const {
    return std::pair(S.Lane, int64_t(S.Start / Interval));
  }
  std::string_view keep(std::string_view Text);
  void add(const Slice &More);
  void coarsen();

  std::mutex Mutex;
  double Epoch = now(), Interval = 1e-6;
  std::vector<Slice> Slices; ///< In the order of their keys.
  std::set<std::string, std::less<>> Texts;
  /// The parent of a fork may have been changing its own, which is left alone.
  const SliceTable *Parents = nullptr;
};
} // namespace

static std::atomic<SliceTable *> Table;

static void mergeSlices(Slice &Sum, const Slice &More) {
  if (More.Longest > Sum.Longest)
    Sum.Name = More.Name;
  Sum.Start = std::min(Sum.Start, More.Start);
  Sum.End = std::max(Sum.End, More.End);
  Sum.Longest = std::max(Sum.Longest, More.Longest);
  Sum.Busy += More.Busy;
  Sum.Events += More.Events;
  Sum.Bytes += More.Bytes;
}

std::string_view SliceTable::keep(std::string_view Text) {
  auto Known = Texts.find(Text);
  return Known != Texts.end() ? *Known : *Texts.emplace(Text).first;
}

void SliceTable::add(const Slice &More) {
  auto At = std::partition_point(
      Slices.begin(), Slices.end(),
      [&](const Slice &Each) { return keyOf(Each) < keyOf(More); });
  if (At != Slices.end() && keyOf(*At) == keyOf(More))
    return mergeSlices(*At, More);
  Slices.insert(At, More);
  while (Slices.size() > MostSlices)
    coarsen();
}

void SliceTable::coarsen() {
  Interval *= 2;
  size_t Last = 0;
  for (size_t Next = 1; Next < Slices.size(); ++Next)
    if (keyOf(Slices[Next]) == keyOf(Slices[Last]))
      mergeSlices(Slices[Last], Slices[Next]);
    else
      Slices[++Last] = Slices[Next];
  Slices.resize(Last + 1);
}

void startTimeline() {
  auto *Fresh = new SliceTable;
  Fresh->Parents = Table;
  Table = Fresh;
}

bool hasTimeline() { return Table.load(std::memory_order_relaxed); }

void addToTimeline(std::string_view Lane, std::string_view Name, double Start,
                   uint64_t Bytes) {
  SliceTable *All = Table;
  if (!All)
    return;
  double Seconds = now() - Start;
  Start = std::max(Start - All->Epoch, 0.0);
  std::scoped_lock Lock(All->Mutex);
  All->add({All->keep(Lane), All->keep(Name), Start, Start + Seconds, Seconds,
            Seconds, 1, Bytes});
}

std::vector<Slice> timeline() {
  SliceTable *All = Table;
  if (!All)
    return {};
  std::scoped_lock Lock(All->Mutex);
  return All->Slices;
}

} // namespace offload::rt
