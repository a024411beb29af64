//===- Tiling.cpp - Tiles that share their loads --------------------------===//
//
// A work-group takes a tile of the grid, and loads what the tile reads into
// shared memory: once, and in the order of its addresses.
//
//   c[i][j] += a[i][k] * b[k][j]    tileProduct: rows and columns share loads
//   y[i] += a[i][k] * x[k]          tileWalk: a whole group feeds a few threads
//   b[i][j] = a[j][i]               tileTranspose
//
//===----------------------------------------------------------------------===//

#include "Mapping/Locality.h"
#include "Mapping/Promotion.h"
#include "Mapping/Rewrites/Rewrites.h"

using namespace llvm;
using namespace offload;

/// Applies a shape whose loads fit shared memory in strips of at most Longest.
static bool tile(Mapping &Under, TileContents Contents, const TileSides &Sides,
                 std::array<unsigned, 2> Group, unsigned Longest) {
  unsigned Strip = fitSharedMemory(Under.P.M, Contents.Loads, Sides,
                                   Group[0] * Group[1], Longest, Under.Target);
  if (!Strip)
    return false;
  Node &Point = Under.point();
  promoteToShared(Point, Contents.Loads, Strip);
  for (Promote &Element : Contents.Held)
    Point.insertAbove(std::move(Element));
  layOutTile(Point, {Contents.Facts, Lockstep::Edges::Masked}, Sides);
  for (unsigned Axis = 0; Axis < Contents.Facts->Dims.size(); ++Axis)
    Under.setTile(Axis, Sides[Axis].size());
  copy(Group, Under.V.Shape.Group);
  Under.V.Shape.Strip = Strip;
  return true;
}

bool offload::tileProduct(Mapping &Under) {
  constexpr unsigned Threads = 16, LongestRun = 4, LongestStrip = 16;
  constexpr uint64_t MostInstructions = 4096;
  const Model &M = Under.P.M;
  if (Under.K.Grid.size() < 2 || !Under.K.ThreadDepth)
    return false;
  std::optional<TileContents> Contents = findTileContents(Under.P, Under.K);
  if (!Contents || !Contents->isProduct())
    return false;
  uint64_t Lanes =
      std::min(Under.Target.RegisterBytes / Contents->carriedBytes(M),
               MostInstructions / Contents->Facts->Instructions);
  if (Lanes < 4)
    return false;
  TileSides Sides;
  for (unsigned Axis : {0, 1}) {
    unsigned Own = 1U << ((Log2_64(Lanes) + Axis) / 2);
    Sides[Axis] = {Threads, Own,
                   std::min({Own, LongestRun,
                             Under.Target.VectorBytes / Contents->widest(M)})};
  }
  return tile(Under, std::move(*Contents), Sides, {Threads, Threads},
              LongestStrip);
}

bool offload::tileWalk(Mapping &Under) {
  constexpr unsigned Walkers = 16, Group = 64, LongestStrip = 128;
  const Model &M = Under.P.M;
  if (Under.K.Grid.size() != 1 || !Under.K.ThreadDepth)
    return false;
  std::optional<TileContents> Contents = findTileContents(Under.P, Under.K);
  auto WalksRowsOrColumns = [&](const Promote &Load) {
    Motion Step = motionOf(M, M.Accesses[Load.Accesses[0]], *Load.Along);
    return Load.Across &&
           Step == (Load.Transposed ? Motion::Near : Motion::Far);
  };
  return Contents && any_of(Contents->Loads, WalksRowsOrColumns) &&
         tile(Under, std::move(*Contents), {TileSide{Walkers}, TileSide()},
              {Group, 1}, LongestStrip);
}

bool offload::tileTranspose(Mapping &Under) {
  if (Under.K.Grid.size() < 2 || Under.K.ThreadDepth)
    return false;
  std::optional<TileContents> Contents = findTileContents(Under.P, Under.K);
  return Contents && tile(Under, std::move(*Contents),
                          {TileSide{32}, TileSide{8, 4}}, {32, 8}, 1);
}
