//===- Replay.cpp - Launching a time loop as a graph ----------------------===//

#include "cuda/Replay.h"

#include "support/RangeSet.h"

namespace offload::rt::cu {

/// A node costs about as much to build as a launch does to queue.
constexpr size_t GraphLaunches = 64;
constexpr unsigned ConvincingStreak = 2 * GraphLaunches;

Error Replay::issue(Handle Kernel, const Grid &Shape, const Arguments &Values,
                    Handle On) {
  // Every argument is a word, so they are already laid out as the kernel wants.
  size_t Bytes = Values.size() * sizeof(Word);
  std::array<void *, 5> Extra = {
      pointerTo(LaunchBuffer), const_cast<Word *>(Values.data()),
      pointerTo(LaunchBufferBytes), &Bytes, pointerTo(LaunchEnd)};
  const auto &Groups = Shape.Groups, &Group = Shape.Group;
  return Cu.check("cuLaunchKernel",
                  Cu.LaunchKernel(Kernel, Groups[0], Groups[1], Groups[2],
                                  Group[0], Group[1], Group[2], 0, On, nullptr,
                                  Extra.data()));
}

/// On a stream of its own, since other threads go on using the device's.
void Replay::capture(size_t Period) {
  CannotCapture = true;
  Cycle = Period;
  Length = alignUp(GraphLaunches, Cycle);
  if ((!CaptureStream && Cu.StreamCreate(&CaptureStream, StreamNonBlocking)) ||
      Cu.StreamBeginCapture(CaptureStream, CaptureRelaxed))
    return;
  bool IsWhole = true;
  for (size_t I = 0; I < Length && IsWhole; ++I) {
    const Launch &L = expected(I);
    IsWhole = !issue(L.Kernel, L.Shape, L.Values, CaptureStream);
  }
  Handle Recorded = nullptr, Built = nullptr;
  if (!Cu.StreamEndCapture(CaptureStream, &Recorded) && IsWhole &&
      !Cu.GraphInstantiateWithFlags(&Built, Recorded, 0)) {
    Graph = Built;
    CannotCapture = false;
  }
  if (Recorded)
    Cu.GraphDestroy(Recorded);
}

Error Replay::launch(Handle Kernel, const Grid &Shape,
                     const Arguments &Values) {
  auto Matches = [&](const Launch &L) {
    return L.Kernel == Kernel && L.Values == Values &&
           L.Shape.Groups == Shape.Groups && L.Shape.Group == Shape.Group;
  };
  std::scoped_lock Lock(Mutex);
  if (Graph && Matches(expected(Counted))) {
    if (++Counted < Length)
      return {};
    if (Cu.GraphLaunch(Graph, Stream) != Success)
      return settleLocked();
    Counted = 0;
    return {};
  }
  if (Graph)
    OFFLOAD_TRY(settleLocked());
  OFFLOAD_TRY(issue(Kernel, Shape, Values, Stream));

  size_t Period = 0;
  for (size_t P = std::min(Seen.load(), LongestCycle); P; --P) {
    unsigned &Streak = Streaks[P - 1];
    Streak = Matches(Recent[(Seen - P) % LongestCycle]) ? Streak + 1 : 0;
    Period = Streak >= ConvincingStreak ? P : Period;
  }
  Launch &Newest = Recent[Seen++ % LongestCycle];
  Newest.Kernel = Kernel;
  Newest.Shape = Shape;
  Newest.Values = Values;
  if (Period && !CannotCapture)
    capture(Period);
  return {};
}

Error Replay::settleLocked() {
  Error Failed;
  for (size_t I = 0; I < Counted && !Failed; ++I) {
    const Launch &L = expected(I);
    if (issue(L.Kernel, L.Shape, L.Values, Stream))
      Failed = issue(L.Kernel, L.Shape, L.Values, Stream);
  }
  if (Failed)
    Dropped = true;
  // The driver frees a graph that is still running when it is done.
  if (Graph)
    Cu.GraphExecDestroy(std::exchange(Graph, nullptr));
  Seen = Counted = 0;
  Streaks = {};
  return Failed;
}

Error Replay::settle() {
  std::scoped_lock Lock(Mutex);
  return settleLocked();
}

} // namespace offload::rt::cu
