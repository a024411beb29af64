//===- OuterVectorization.cpp - Vectors across the points of a loop nest --===//
//
// On the host, a point whose inner loop walks down a column uses one element of
// each cache line that it loads:
//
//   for (j) { s = 0; for (k) s += a[k][j] * x[k]; y[j] = s; }
//
// Neighbouring points then run as a few vectors, which use all of each line.
// Every sum keeps its order.
//
//===----------------------------------------------------------------------===//

#include "Mapping/Locality.h"
#include "Mapping/Promotion.h"
#include "Mapping/Rewrites/Rewrites.h"

using namespace llvm;
using namespace offload;

bool offload::widenPoints(Mapping &Under) {
  constexpr unsigned Vectors = 4, MostInstructions = 150;
  const Kernel &K = Under.K;
  const Model &M = Under.P.M;
  if (K.Grid.empty() || !M.U.S.Opts.Optimizes ||
      none_of(K.Body, [](const Statement *S) { return S->InnerDepth; }))
    return false;
  Lockstep Block{findUniformity(Under.P, K, K.Grid[0])};
  if (!Block.Facts || Block.Facts->Instructions > MostInstructions ||
      !canWiden(M, K, *Block.Facts))
    return false;
  unsigned Widest = 4;
  bool WalksColumn = false;
  for (const Statement *S : K.Body)
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      const Loop *Along = movingLoop(M, A, *S, *Block.Facts);
      std::optional<int64_t> Stride =
          strideAlong(M, A, Block.Facts->loop(*S, 0));
      // Gathering in the loop would cost what the vectors gain.
      if ((Along || A.Table) && Stride != 0 && Stride != A.Bytes)
        return false;
      WalksColumn |=
          Along && Stride != 0 && motionOf(M, A, *Along) == Motion::Far;
      Widest = std::max(Widest, A.Bytes);
    }
  if (!WalksColumn)
    return false;
  unsigned Width = Under.Target.VectorBytes / Widest;
  Under.setTile(0, Vectors * Width);
  layOutTile(Under.point(), std::move(Block),
             {TileSide{1, Vectors * Width, Width}, TileSide()});
  return true;
}
