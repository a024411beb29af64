//===- Binding.cpp - Bind the parallel bands to hardware ------------------===//

#include "Mapping/Rewrites/Rewrites.h"

using namespace llvm;
using namespace offload;

/// The fastest first.
static SmallVector<Band *, 3> parallelBands(Node &Root) {
  SmallVector<Band *, 3> Result;
  forEach<Band>(Root, [&](Band &Loop, Node &) {
    if (Loop.Bind == Binding::Parallel)
      Result.insert(Result.begin(), &Loop);
  });
  return Result;
}

Node &Mapping::point() {
  Node *At = V.Root.as<Reduce>() ? &V.Root.child() : &V.Root;
  while (At->as<Band>() && At->as<Band>()->Bind == Binding::Parallel)
    At = &At->child();
  return *At;
}

void Mapping::setTile(unsigned Dimension, unsigned Points) {
  parallelBands(V.Root)[Dimension]->Step = Points;
  V.Shape.Tile[Dimension] = Points;
}

static void bindAll(Mapping &Under, Binding To, bool OnOneAxis) {
  SmallVector<Band *, 3> Bands = parallelBands(Under.V.Root);
  for (auto [Index, Loop] : enumerate(Bands)) {
    Loop->Bind = To;
    Loop->Axis = OnOneAxis ? 0 : Under.K.axisOf(Index);
  }
}

void offload::bindGroups(Mapping &Under) {
  bindAll(Under, Binding::Workgroup, Under.V.For == Flavor::Host);
}

/// Puts the loop around each piece of code that has no loop of the schedule.
static void sink(Node &At, const Band &Loop) {
  if (!contains<Band>(At))
    return At.insertAbove(Loop);
  for (Node &Child : At.Children)
    sink(Child, Loop);
}

void offload::bindChunks(Mapping &Under) {
  // A run that is walked several times should stay in the first-level cache.
  constexpr unsigned LongestRepeatedRun = 1024;
  SmallVector<Band *, 3> Bands = parallelBands(Under.V.Root);
  if (Bands.empty())
    return;
  // A chunk leaves a run of the fastest dimension, unless a rewrite has tiled
  // it. That loop goes innermost if that is where it vectorises.
  Band &Fastest = *Bands[0];
  if (Fastest.Step > 1) {
    Fastest.Count = 1;
  } else if (Under.K.Moves == Locality::AlongGrid) {
    Fastest.Count = Under.K.ThreadDepth ? LongestRepeatedRun : 0;
    sink(Under.point(), Band{Fastest.Dim});
  } else {
    Under.point().insertAbove(Band{Fastest.Dim});
  }
  bindAll(Under, Binding::Chunk, /*OnOneAxis=*/true);
}

void offload::bindGrid(Mapping &Under) {
  const Kernel &K = Under.K;
  const Reduce *Results = Under.V.Root.as<Reduce>();
  if (Results && Results->Of == Reduce::Kind::Scan)
    return Under.V.hasGroups() ? bindAll(Under, Binding::Chunk, true)
                               : bindChunks(Under);
  // One load at a time from each thread would not keep memory busy.
  constexpr size_t Copies = 4, MostInstructions = 40;
  if (Results && !K.Grid.empty() && !K.ThreadDepth && !Under.P.Searches &&
      !Under.P.reducesOutOfOrder() && K.Body[0]->size() <= MostInstructions)
    parallelBands(Under.V.Root)[0]->Copies = Copies;
  bindAll(Under, Binding::Grid, /*OnOneAxis=*/Results != nullptr);
}
