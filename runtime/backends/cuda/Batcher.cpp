//===- Batcher.cpp - Launching a time loop as graphs ----------------------===//

#include "backends/cuda/Batcher.h"

#include "support/RangeSet.h"

#include <cstring>

namespace offload::rt::cu {

/// The first launches go out at once, so that the device starts.
constexpr uint64_t UnheldLaunches = 8;
constexpr size_t MostGraphs = 32;
constexpr uint64_t TableBytes = 64 * KiB;
/// Building a graph costs about as much as queuing its launches once, so after
/// this many uses it has paid for another.
constexpr unsigned ProfitableUses = 4;

static uint64_t threadsOn(const Grid &Shape, size_t Axis) {
  return Shape.Groups[Axis] * Shape.Group[Axis];
}

Error Batcher::issue(Handle Kernel, const Grid &Shape, const Arguments &Values,
                     Handle On) {
  ContextScope Current(Cu, Context);
  OFFLOAD_TRY(Current.status());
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

Error Batcher::issueHeld() {
  for (size_t I = 0, Count = std::exchange(NumHeld, 0); I < Count; ++I) {
    const Launch &L = Held[I];
    if (!issue(L.Kernel, L.Shape, L.Values, Stream))
      continue;
    if (Error Again = issue(L.Kernel, L.Shape, L.Values, Stream)) {
      Dropped = true;
      return Again;
    }
  }
  return {};
}

Error Batcher::launch(Handle Kernel, const Grid &Shape,
                      const Arguments &Values) {
  std::scoped_lock Lock(Mutex);
  Streak = Shape.CanBatch ? Streak + 1 : 0;
  if (Streak <= UnheldLaunches) {
    OFFLOAD_TRY(issueHeld());
    return issue(Kernel, Shape, Values, Stream);
  }
  Launch &Newest = Held[NumHeld++];
  Newest.Kernel = Kernel;
  Newest.Shape = Shape;
  Newest.Values = Values;
  if (NumHeld < BatchSize)
    return {};
  if (!replay())
    return issueHeld();
  NumHeld = 0;
  return {};
}

Error Batcher::submit() {
  std::scoped_lock Lock(Mutex);
  return Streak < BatchSize && Graphs.empty() ? issueHeld() : Error();
}

Error Batcher::settle() {
  std::scoped_lock Lock(Mutex);
  Streak = 0;
  return issueHeld();
}

//===----------------------------------------------------------------------===//
// Graphs
//===----------------------------------------------------------------------===//

/// Queues the full batch as a graph, if it can. If not, nothing has run.
bool Batcher::replay() {
  ContextScope Current(Cu, Context);
  Graph *G = Current.status() ? nullptr : findGraph();
  if (!G || G->IsHopeless)
    return false;
  if (!serves(*G)) {
    refit(*G);
    if ((G->IsHopeless = !build(*G)))
      return false;
  }
  ++G->Uses;
  return !uploadTable(*G) && Cu.GraphLaunch(G->Built, Stream) == Success;
}

/// The graph for the batch's kernels. If they are new, it only notes them.
Batcher::Graph *Batcher::findGraph() {
  auto Found = std::find_if(Graphs.begin(), Graphs.end(), [&](const Graph &G) {
    return std::equal(
        Held.begin(), Held.end(), G.Nodes.begin(),
        [](const Launch &L, const Node &N) { return L.Kernel == N.Kernel; });
  });
  if (Found != Graphs.end()) {
    Graphs.splice(Graphs.begin(), Graphs, Found);
    return &Graphs.front();
  }
  if (Graphs.size() == MostGraphs) {
    destroy(Graphs.back());
    Graphs.pop_back();
  }
  Graph &New = Graphs.emplace_front();
  for (size_t I = 0; I < BatchSize; ++I)
    New.Nodes[I] = {Held[I]};
  return nullptr;
}

bool Batcher::serves(const Graph &G) const {
  uint64_t Needed = 0, Provided = 0;
  for (size_t I = 0; I < BatchSize; ++I) {
    const Node &N = G.Nodes[I];
    const Launch &L = Held[I];
    if ((!N.IsIndirect && N.Values != L.Values) ||
        (L.Shape.IsGroupFixed && N.Shape.Group != L.Shape.Group))
      return false;
    for (size_t Axis = 0; Axis < 3; ++Axis)
      if (threadsOn(N.Shape, Axis) < threadsOn(L.Shape, Axis))
        return false;
    Needed += itemsOf(L.Shape.Groups);
    Provided += itemsOf(N.Shape.Groups);
  }
  bool IsWasteful = Provided > 2 * Needed + BatchSize * Info.ComputeUnits;
  return G.Built && !(IsWasteful && G.Uses >= ProfitableUses);
}

/// Changes the nodes to serve this batch, and as far as it can guess the next.
void Batcher::refit(Graph &G) const {
  bool HasPaid = G.Uses >= ProfitableUses;
  for (size_t I = 0; I < BatchSize; ++I) {
    Node &N = G.Nodes[I];
    const Launch &L = Held[I];
    // After a long time, new arguments are more likely another loop's than the
    // next step's.
    N.IsIndirect |= N.Values != L.Values && !HasPaid;
    N.Values = L.Values;
    Grid Old = std::exchange(N.Shape, L.Shape);
    for (size_t Axis = 0; Axis < 3; ++Axis) {
      uint64_t Before = threadsOn(Old, Axis),
               Threads = threadsOn(L.Shape, Axis);
      // Grids that rise and fall would outgrow one node after another.
      if (G.Built && !HasPaid)
        for (const Launch &Other : Held)
          if (Other.Kernel == L.Kernel)
            Threads = std::max(Threads, threadsOn(Other.Shape, Axis));
      if (Threads > Before)
        Threads += Threads / 2;
      else if (!HasPaid)
        Threads = Before;
      N.Shape.Groups[Axis] = std::min(divideUp(Threads, N.Shape.Group[Axis]),
                                      Info.MaxGroups[Axis]);
    }
  }
}

/// The driver frees a graph that is still running when it is done.
void Batcher::destroy(Graph &G) {
  if (G.Built)
    Cu.GraphExecDestroy(std::exchange(G.Built, nullptr));
  G.Uses = 0;
}

bool Batcher::capture(const Graph &G) {
  uint64_t At = 0;
  for (const Node &N : G.Nodes) {
    if (!N.IsIndirect) {
      if (issue(N.Kernel, N.Shape, N.Values, CaptureStream))
        return false;
      continue;
    }
    std::optional<Function> Twin = Code.indirectTwinOf(N.Kernel);
    if (!Twin || Twin->MaxGroup < itemsOf(N.Shape.Group) ||
        issue(Twin->Handle, N.Shape, {Table + At}, CaptureStream))
      return false;
    At += N.Values.size() * sizeof(Word);
  }
  return At <= TableBytes;
}

/// Captures on a stream of its own, since other threads go on using the main
/// one.
bool Batcher::build(Graph &G) {
  destroy(G);
  // Loading a module or allocating may wait for the device, so those come
  // first.
  for (const Node &N : G.Nodes)
    if (N.IsIndirect && (!Code.indirectTwinOf(N.Kernel) ||
                         (!Table && Cu.MemAlloc(&Table, TableBytes))))
      return false;
  if ((!CaptureStream && Cu.StreamCreate(&CaptureStream, StreamNonBlocking)) ||
      Cu.StreamBeginCapture(CaptureStream, CaptureRelaxed))
    return false;
  bool IsWhole = capture(G);
  Handle Recorded = nullptr, Built = nullptr;
  if (!Cu.StreamEndCapture(CaptureStream, &Recorded) && IsWhole &&
      !Cu.GraphInstantiateWithFlags(&Built, Recorded, 0))
    G.Built = Built;
  if (Recorded)
    Cu.GraphDestroy(Recorded);
  return G.Built;
}

/// The stream's order keeps it behind the graph that read the last one.
Error Batcher::uploadTable(const Graph &G) {
  Arguments Words;
  for (size_t I = 0; I < BatchSize; ++I)
    if (G.Nodes[I].IsIndirect)
      Words.insert(Words.end(), Held[I].Values.begin(), Held[I].Values.end());
  return Ring.upload({Table}, Words.size() * sizeof(Word),
                     [&](char *Piece, uint64_t At, uint64_t Size) {
                       std::memcpy(Piece, &Words[At / sizeof(Word)], Size);
                     });
}

} // namespace offload::rt::cu
