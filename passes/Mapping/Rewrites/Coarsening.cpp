//===- Coarsening.cpp - Several consecutive points for each thread --------===//
//
// Thread coarsening. In one dimension it makes for wide loads:
//
//   for (i) y[i] = a * x[i];       a thread takes i ... i + 3
//
// In more, a thread takes a few rows, and a stencil's loads serve several.
//
//===----------------------------------------------------------------------===//

#include "Mapping/Locality.h"
#include "Mapping/Promotion.h"
#include "Mapping/Rewrites/Rewrites.h"

using namespace llvm;
using namespace offload;

static constexpr uint64_t MostBytesInBlock = 32;
static constexpr size_t MostInstructions = 512; ///< In all lanes together.

/// The bytes from one point's access to the next one's, if they are few, and
/// the launch alone gives the first address. Otherwise zero.
static uint64_t strideOf(const Model &M, const Access &A, const Statement &S,
                         const Uniformity &Facts, uint64_t Widest) {
  if (A.Table || !isAffine(M, A) || movingLoop(M, A, S, Facts))
    return 0;
  int64_t Stride = strideAlong(M, A, Facts.loop(S, 0)).value_or(0);
  return Stride > 0 && uint64_t(Stride) < Widest ? Stride : 0;
}

/// As many lanes as make the narrowest access a wide one.
static unsigned widen(const Mapping &Under, Lockstep &Block) {
  const Model &M = Under.P.M;
  uint64_t Widest = Under.Target.VectorBytes, Least = Widest, Most = 1;
  for (const Statement *S : Under.K.Body)
    for (unsigned Each : S->Accesses)
      if (uint64_t Stride =
              strideOf(M, M.Accesses[Each], *S, *Block.Facts, Widest)) {
        Block.Wide[Each] = {S, 0, Stride, Align()};
        Least = std::min(Least, Stride);
        Most = std::max(Most, Stride);
      }
  unsigned Lanes = bit_floor(
      std::min({PowerOf2Ceil(Widest / Least), MostBytesInBlock / Most,
                uint64_t(MostInstructions / Block.Facts->Instructions)}));

  // Fields and neighbours are placed from the lowest of them.
  for (auto &[Each, Wide] : Block.Wide) {
    const Access &A = M.Accesses[Each];
    Wide.Alignment = commonAlignment(Align(Widest), Lanes * Wide.Stride);
    for (const auto &Other : Block.Wide) {
      Polynomial Ahead = A.Offset - M.Accesses[Other.first].Offset;
      if (M.Accesses[Other.first].Array == A.Array && Ahead.isConstant())
        Wide.Distance = std::max<int64_t>(Wide.Distance, Ahead.constantTerm());
    }
  }
  return Lanes;
}

bool offload::coarsenThreads(Mapping &Under) {
  constexpr size_t Rows = 4;
  const Kernel &K = Under.K;
  if (K.Grid.empty() || K.ThreadDepth || K.Moves != Locality::AlongGrid)
    return false;
  unsigned Along = K.Grid.size() > 1;
  Lockstep Block{findUniformity(Under.P, K, K.Grid[Along])};
  if (!Block.Facts)
    return false;
  TileSide Side;
  if (Along)
    Side.Lanes = std::min(Rows, MostInstructions / Block.Facts->Instructions);
  else
    Side.Lanes = Side.Run = widen(Under, Block);
  if (Side.Lanes < 2)
    return false;
  Under.setTile(Along, Side.Lanes);
  layOutTile(Under.point(), std::move(Block), {Side, TileSide()});
  return true;
}
