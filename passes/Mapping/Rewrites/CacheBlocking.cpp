//===- CacheBlocking.cpp - Square patches, for a kernel that reads across its
// rows ===//
//
//   for (i) for (j) b[i][j] = a[j][i];
//
// The cache lines of `a` that one row of a patch loads are still there for the
// next.
//
//===----------------------------------------------------------------------===//

#include "Mapping/Locality.h"
#include "Mapping/Rewrites/Rewrites.h"

using namespace llvm;
using namespace offload;

bool offload::blockForCache(Mapping &Under) {
  constexpr unsigned Side = 32;
  const Kernel &K = Under.K;
  const Model &M = Under.P.M;
  if (K.Grid.size() < 2 || K.ThreadDepth || K.reduction())
    return false;
  auto ReadsAcross = [&](const Statement *S) {
    std::optional<unsigned> X = counterOf(*S, *K.Grid[0]);
    std::optional<unsigned> Y = counterOf(*S, *K.Grid[1]);
    return X && Y && any_of(S->Accesses, [&](unsigned Each) {
             const Access &A = M.Accesses[Each];
             return motionOf(M, A, loopAt(*S, *X)) == Motion::Far &&
                    motionOf(M, A, loopAt(*S, *Y)) == Motion::Near;
           });
  };
  if (none_of(K.Body, ReadsAcross))
    return false;
  for (unsigned Axis : {0, 1}) {
    Under.point().insertAbove(Band{K.Grid[Axis]});
    Under.setTile(Axis, Side);
  }
  return true;
}
