//===- Packing.cpp - A product in registers, from packed panels -----------===//
//
// The host's form of a tiled product, as a BLAS has it:
//
//   for i step 128, j step 1024: one thread
//     pack a[i...][*]
//     for j step 24
//       pack b[*][j...]
//       for i step 8
//         keep 8 x 24 of c in vector registers, and run all of k
//
// The loop over k is not cut, so each sum keeps its order.
//
//===----------------------------------------------------------------------===//

#include "Mapping/Locality.h"
#include "Mapping/Promotion.h"
#include "Mapping/Rewrites/Rewrites.h"

using namespace llvm;
using namespace offload;

/// Whether the whole panel can be read ahead of the tile. The host may touch
/// only what the serial loops do, so each row must be read at each position.
static bool canPack(const Model &M, const Kernel &K, const Promote &Load) {
  const Access &A = M.Accesses[Load.Accesses[0]];
  const Statement &S = *Load.In;
  const Uniformity &Facts = *Load.Facts;
  BasicBlock *Home = A.Inst->getParent();
  if (!A.Exact || K.ThreadDepth != 1)
    return false;
  if (const Loop *L = Load.Along; !Load.AlongBand) // No branch may skip it.
    return L->getParentLoop() == S.Parent &&
           M.U.Dominators.dominates(Home, L->getLoopLatch()) &&
           M.U.Dominators.dominates(L->getHeader(), S.Parent->getLoopLatch());
  if (!toParameters(S.Domain, S.Counters)
           .is_subset(M.Blocks->of(Home).Set)
           .is_true())
    return false;
  isl::set Rows =
      Facts.of(S).Instances.apply(isl::map::from_pw_aff(Load.AlongBand->of(S)));
  return pieces(Rows.coalesce()) == 1 && Rows.involves_locals().is_false();
}

/// Whether each position between the first and the last has a point.
static bool hasNoHoles(const Uniformity &Facts) {
  return all_of(Facts.Dims, [&](const DimensionRef &Other) {
    return Facts.Points.project_out_param(Other->Id)
        .involves_locals()
        .is_false();
  });
}

/// Whether the loop has no access that stays in memory.
static bool coversLoop(const Model &M, const Kernel &K,
                       const TileContents &Contents) {
  auto IsPromoted = [&](unsigned Index) {
    return any_of(concat<const Promote>(Contents.Loads, Contents.Held),
                  [&](const Promote &Copy) {
                    return is_contained(Copy.Accesses, Index);
                  });
  };
  for (const Statement *S : K.Body)
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      bool IsTable =
          any_of(M.Arrays, [&](auto &Rows) { return Rows.Table == A.Array; });
      if (A.Table &&
          motionOf(M, M.Accesses[*A.Table], Contents.Facts->loop(*S, 0)) !=
              Motion::None &&
          !IsPromoted(Each))
        return false;
      if (!IsTable && !IsPromoted(Each) &&
          movingLoop(M, A, *S, *Contents.Facts))
        return false;
    }
  return true;
}

bool offload::packProduct(Mapping &Under) {
  constexpr unsigned BlockRows = 128, BlockColumns = 1024, MostRows = 8;
  constexpr unsigned MostInstructions = 2048;
  const Kernel &K = Under.K;
  const Model &M = Under.P.M;
  if (K.Grid.size() < 2 || !K.ThreadDepth || K.Lengths.empty() ||
      !M.U.S.Opts.Optimizes)
    return false;
  std::optional<TileContents> Contents = findTileContents(Under.P, K);
  if (!Contents || !Contents->isProduct() ||
      !canWiden(M, K, *Contents->Facts) || !hasNoHoles(*Contents->Facts) ||
      !coversLoop(M, K, *Contents) ||
      !all_of(Contents->Loads,
              [&](const Promote &Load) { return canPack(M, K, Load); }))
    return false;

  unsigned Widest = std::max(Contents->widest(M), 4U);
  unsigned Width = Under.Target.VectorBytes / Widest;
  unsigned Vectors = std::min<uint64_t>(
      Under.Target.RegisterBytes / (Width * Contents->carriedBytes(M)),
      MostInstructions / Contents->Facts->Instructions);
  unsigned Across = Vectors >= 12 ? 3 : 2;
  unsigned Rows = std::min(Vectors / Across, MostRows);
  if (Rows < 2)
    return false;
  TileSides Sides = {TileSide{1, Across * Width, Width}, TileSide{1, Rows}};

  Node &Point = Under.point();
  for (Promote &Element : Contents->Held)
    Point.insertAbove(std::move(Element));
  layOutTile(Point, {Contents->Facts, Lockstep::Edges::Masked}, Sides);
  // The loads across x are packed for each strip of columns, and the others for
  // the whole block.
  Point.insertAbove(Band{K.Grid[1], Binding::Serial, Rows});
  unsigned Height = alignDown(BlockRows, Rows);
  auto Pack = [&](bool IsAcrossX) {
    for (Promote Load : Contents->Loads)
      if ((Load.Across == 0U) == IsAcrossX) {
        Load.To = Promote::Space::Packed;
        Load.Pitch = Load.Across ? Sides[*Load.Across].size() : 1;
        Load.Columns = Load.Across == 1U ? Height : Load.Pitch;
        Point.insertAbove(std::move(Load));
      }
  };
  Pack(/*IsAcrossX=*/true);
  Point.insertAbove(Band{K.Grid[0], Binding::Serial, Sides[0].size()});
  Pack(/*IsAcrossX=*/false);
  Under.setTile(0, alignDown(BlockColumns, Sides[0].size()));
  Under.setTile(1, Height);
  return true;
}
