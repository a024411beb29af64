//===- Uniformity.cpp - Whether points of a grid can share a path ---------===//

#include "Mapping/Uniformity.h"
#include "Mapping/Locality.h"
#include "Support/Math.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;
using namespace offload;

const Loop *offload::movingLoop(const Model &M, const Access &A,
                                const Statement &S, const Uniformity &Facts) {
  for (const Loop *L = M.U.Loops.getLoopFor(A.Inst->getParent()); L;
       L = L->getParentLoop())
    if (motionOf(M, A, *L) != Motion::None &&
        (!L->contains(S.Parent) || !Facts.of(S).IsGiven[L->getLoopDepth() - 1]))
      return L;
  return nullptr;
}

static ValueSet varyingWith(const Statement &S, ArrayRef<unsigned> Depths,
                            const Scratch &U) {
  SmallVector<PHINode *> Positions;
  for (unsigned Depth : Depths)
    append_range(Positions,
                 make_pointer_range(loopAt(S, Depth).getHeader()->phis()));
  return ForwardSlice(Positions, U.root(), U).Data;
}

/// Whether no branch of the statement depends on the varying values. Local
/// arrays and calls into libm would cost too much for each lane.
static bool hasOnePath(const Statement &S, const ValueSet &Varying) {
  for (BasicBlock *Block : S.Blocks)
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallInst>(&I);
      if ((isa<BranchInst>(I) && Varying.contains(&I) &&
           !S.Parent->isLoopExiting(Block)) ||
          (isa<LoadInst, StoreInst>(I) && isa<AllocaInst>(accessBase(I))) ||
          (Call && neutralMathName(*Call->getCalledFunction())))
        return false;
    }
  return true;
}

static std::optional<Uniformity::Member> findMember(const Kernel &K,
                                                    const Statement &S,
                                                    const Uniformity &Facts,
                                                    const Scratch &U) {
  Uniformity::Member Result;
  isl::set Own = K.instances(S, K.Grid.size());
  Dimensions All = K.dimensionsOf(S);
  for (const DimensionRef &Dim : Facts.Dims) {
    std::optional<unsigned> Depth = counterOf(S, *Dim);
    // No other time may move with the point, as it would in a skewed nest.
    if (!Depth || count_if(All, [&](const DimensionRef &Other) {
                    return involves(Other->of(S), *Depth);
                  }) != 1)
      return std::nullopt;
    Result.Depths.push_back(*Depth);
    Own = Own.eliminate(isl::dim::set, *Depth, 1);
  }
  if (!hasOnePath(S, varyingWith(S, Result.Depths, U)))
    return std::nullopt;
  Result.Varying = varyingWith(S, Result.Depths[0], U);

  // What any point runs, every point must.
  Result.Instances = Own;
  for (const DimensionRef &Dim : Facts.Dims)
    Result.Instances = Result.Instances.project_out_param(Dim->Id);
  if (!Result.Instances.intersect_params(Facts.Points).is_subset(Own).is_true())
    return std::nullopt;
  for (unsigned Depth : Result.Depths)
    Result.Instances = Result.Instances.fix_si(isl::dim::set, Depth, 0);

  Result.IsGiven.resize(S.Counters.size());
  for (const DimensionRef &Dim : concat<const DimensionRef>(K.Host, K.Grid))
    if (std::optional<unsigned> Depth = counterOf(S, *Dim))
      Result.IsGiven[*Depth] = true;
  return Result;
}

std::shared_ptr<const Uniformity>
offload::findUniformity(const Plan &P, const Kernel &K,
                        ArrayRef<DimensionRef> Dims) {
  if (K.reduction() || P.speculates())
    return nullptr;
  auto Facts = std::make_shared<Uniformity>();
  Facts->Dims.assign(Dims.begin(), Dims.end());
  Facts->Points = P.M.Isl.empty();
  for (const Statement *S : K.Body)
    Facts->Points =
        Facts->Points.unite(K.instances(*S, K.Grid.size()).params()).coalesce();
  if (pieces(Facts->Points) > (Dims.size() == 1 && !K.ThreadDepth ? 3 : 1) ||
      !Facts->Points.involves_locals().is_false())
    return nullptr;
  for (const Statement *S : K.Body) {
    std::optional<Uniformity::Member> Found = findMember(K, *S, *Facts, P.M.U);
    if (!Found)
      return nullptr;
    Facts->Members[S] = std::move(*Found);
    Facts->Instructions += S->size();
  }
  return Facts;
}

static bool hasVectorForm(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID()) &&
           !I.getType()->isStructTy() && all_of(Call->args(), [&](Value *V) {
             return V->getType() == I.getType() ||
                    (isa<Constant>(V) && V->getType()->isIntegerTy(1));
           });
  if (I.isIntDivRem()) // An idle lane might divide by zero.
    return isa<Constant>(I.getOperand(1));
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             PHINode, FreezeInst, GetElementPtrInst, BranchInst, LoadInst,
             StoreInst>(I);
}

bool offload::canWiden(const Model &M, const Kernel &K,
                       const Uniformity &Facts) {
  for (const Statement *S : K.Body) {
    const ValueSet &Varying = Facts.of(*S).Varying;
    const Loop &Along = Facts.loop(*S, 0);
    unsigned Counter = M.Values->counter(Along);
    for (unsigned Each : S->Accesses) {
      const Access &A = M.Accesses[Each];
      bool Moves = motionOf(M, A, Along) != Motion::None;
      if (!isAffine(M, A) || (A.Writes && !Moves) ||
          (!A.Writes && Moves && !Varying.contains(A.Inst)) ||
          getLoadStoreType(A.Inst)->getScalarSizeInBits() != 8 * A.Bytes ||
          !isPowerOf2_32(A.Bytes) || any_of(A.Offset, [&](const auto &Term) {
            return count(Term.first, Counter) > 1;
          }))
        return false;
    }
    // Values from earlier statements are computed again, so all of them count.
    for (const Value *V : Varying)
      if (const auto *I = dyn_cast<Instruction>(V);
          I && M.U.root().contains(I) && !S->Omitted.contains(I) &&
          !hasVectorForm(*I))
        return false;
  }
  return true;
}
