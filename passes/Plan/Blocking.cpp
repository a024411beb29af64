//===- Blocking.cpp - Several consecutive points for each thread ----------===//

#include "Plan/Blocking.h"
#include "Plan/Lockstep.h"

using namespace llvm;
using namespace offload;

static constexpr uint64_t WidestLoad = 16, MostBytesInBlock = 32;
static constexpr size_t MostInstructions = 512; ///< In all lanes together.

/// The bytes from one point's access to the next one's, if they are few, and
/// the launch alone gives the first address. Otherwise zero.
static uint64_t strideOf(const Model &M, const Access &A, const Statement &S,
                         const Lockstep::Member &Member) {
  const Loop &Axis = loopAt(S, Member.Depths[0]);
  if (A.Table || !isAffine(M, A) || motionOf(M, A, Axis) != Motion::Near ||
      movingLoop(M, A, S, Member))
    return 0;
  int64_t Stride = A.Offset.coefficient({M.Values->counter(Axis)});
  return Stride > 0 && uint64_t(Stride) < WidestLoad ? Stride : 0;
}

/// As many lanes as make the narrowest access a wide one.
static void widen(const Model &M, const KernelPlan &K, BlockPlan &Block) {
  uint64_t Least = WidestLoad, Most = 1;
  for (auto [Index, S] : enumerate(K.Body))
    for (unsigned Each : S->Accesses)
      if (uint64_t Stride =
              strideOf(M, M.Accesses[Each], *S, Block.Step.Members[Index])) {
        Block.Wides[Each] = {unsigned(Index), 0, Stride, Align()};
        Least = std::min(Least, Stride);
        Most = std::max(Most, Stride);
      }
  Block.Lanes = bit_floor(
      std::min({PowerOf2Ceil(WidestLoad / Least), MostBytesInBlock / Most,
                uint64_t(MostInstructions / Block.Step.Instructions)}));

  // Fields and neighbours are placed from the lowest of them.
  for (auto &[Each, Wide] : Block.Wides) {
    const Access &A = M.Accesses[Each];
    Wide.Alignment =
        commonAlignment(Align(WidestLoad), Block.Lanes * Wide.Stride);
    for (const auto &Other : Block.Wides) {
      Polynomial Ahead = A.Offset - M.Accesses[Other.first].Offset;
      if (M.Accesses[Other.first].Array == A.Array && Ahead.isConstant())
        Wide.Distance = std::max<int64_t>(Wide.Distance, Ahead.constantTerm());
    }
  }
}

std::optional<BlockPlan> offload::planBlocks(Plan &P, const KernelPlan &K) {
  constexpr size_t Rows = 4;
  if (K.Grid.empty() || K.ThreadDepth || !K.Contiguous || K.Scattered)
    return std::nullopt;
  std::optional<Lockstep> Step = findLockstep(P, K, K.Grid.size() > 1, 1);
  if (!Step)
    return std::nullopt;
  BlockPlan Block{*Step, 0, {}};
  if (Step->FirstAxis)
    Block.Lanes = std::min(Rows, MostInstructions / Step->Instructions);
  else
    widen(P.M, K, Block);
  return Block.Lanes > 1 ? std::optional(Block) : std::nullopt;
}
