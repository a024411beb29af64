//===- RangeChecks.cpp - Take range checks out of inner loops -------------===//

#include "Target/RangeChecks.h"
#include "Support/Compat.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace offload;

/// Below these, a recurrence travels less than 2^63, so it has wrapped around
/// exactly if its two ends are out of order.
static constexpr unsigned IterationBits = 32, StepBits = 24;

/// Null unless the value moves by a small constant in each iteration of L.
static const SCEVAddRecExpr *asWalk(const SCEV *Value, const Loop &L) {
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Value);
  if (!Walk || Walk->getLoop() != &L || !Walk->isAffine())
    return nullptr;
  const auto *Step = dyn_cast<SCEVConstant>(Walk->getOperand(1));
  return Step && Step->getAPInt().isSignedIntN(StepBits) ? Walk : nullptr;
}

namespace {

/// Computes a narrow subscript, such as the int `first + k`, in 64 bits.
struct SubscriptWidener : SCEVRewriteVisitor<SubscriptWidener> {
  SubscriptWidener(ScalarEvolution &SE, const Loop &L, const SCEV *Steps)
      : SCEVRewriteVisitor(SE), L(L), Steps(Steps) {}

  const SCEV *visitSignExtendExpr(const SCEVSignExtendExpr *Cast) {
    return widen(Cast);
  }
  const SCEV *visitZeroExtendExpr(const SCEVZeroExtendExpr *Cast) {
    return widen(Cast);
  }
  const SCEV *widen(const SCEVIntegralCastExpr *Cast) {
    const SCEVAddRecExpr *Narrow = asWalk(Cast->getOperand(), L);
    Type *Word = Steps->getType();
    if (!Narrow || Cast->getType() != Word)
      return Cast;
    auto Extend = [&](const SCEV *Value) {
      return SE.getCastExpr(Cast->getSCEVType(), Value, Word);
    };
    const SCEV *First = Extend(Narrow->getStart());
    const SCEV *Step = SE.getSignExtendExpr(Narrow->getOperand(1), Word);
    const SCEV *Last = SE.getAddExpr(First, SE.getMulExpr(Steps, Step));
    Overflows.push_back(SE.getMinusSCEV(
        Last, Extend(SE.getTruncateExpr(Last, Narrow->getType()))));
    return SE.getAddRecExpr(First, Step, &L, SCEV::FlagAnyWrap);
  }

  const Loop &L;
  const SCEV *Steps;
  /// The result is right if all of these are zero.
  SmallVector<const SCEV *, 1> Overflows;
};

/// A comparison of a recurrence with a bound, computed before the loop.
struct Forecast {
  Value *AtFirst;  ///< Its value in the first iteration.
  Value *IsSteady; ///< Whether it has that value in every iteration.
};

/// When the copy of a loop may run, and what its comparisons then give.
struct FastLoop {
  Loop *Original;
  Value *MayRun;
  SmallMapVector<ICmpInst *, Value *, 8> Known;
};

class CheckHoister {
public:
  CheckHoister(Loop &L, DominatorTree &Dominators, ScalarEvolution &SE)
      : L(L), Dominators(Dominators), SE(SE), Expander(makeExpander(SE)),
        B(L.getLoopPreheader()->getTerminator()), Result{&L, B.getTrue(), {}} {}

  /// Emits the tests in the preheader. Nothing if no check can be left out.
  std::optional<FastLoop> run();

private:
  bool findTripCount();
  Value *expand(const SCEV *Invariant);
  std::optional<Forecast> forecast(Value *Condition);
  Value *mayReach(BasicBlock *Block);
  void assume(Value *Condition, bool Outcome);

  Loop &L;
  DominatorTree &Dominators;
  ScalarEvolution &SE;
  SCEVExpander Expander;
  IRBuilder<> B;
  FastLoop Result;
  BasicBlock *Exiting = nullptr;
  const SCEV *LastIteration = nullptr; ///< The one in which Exiting leaves.
  DenseMap<Value *, Forecast> Forecasts;
};

} // namespace

/// What the branch's condition nearly always is, if it is one of the checks.
static std::optional<bool> usualOutcome(const BasicBlock &Block) {
  constexpr uint64_t Odds = 1000;
  const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  uint64_t Taken = 0, NotTaken = 0;
  if (!Branch || !Branch->isConditional() ||
      !extractBranchWeights(*Branch, Taken, NotTaken) ||
      std::max(Taken, NotTaken) < Odds * std::min(Taken, NotTaken))
    return std::nullopt;
  return Taken > NotTaken;
}

bool CheckHoister::findTripCount() {
  SmallVector<BasicBlock *> All;
  L.getExitingBlocks(All);
  for (BasicBlock *Block : All) {
    if (usualOutcome(*Block) || !Dominators.dominates(Block, L.getLoopLatch()))
      continue;
    const SCEV *Count = SE.getExitCount(&L, Block);
    if (isa<SCEVCouldNotCompute>(Count) ||
        SE.getTypeSizeInBits(Count->getType()) > 64 ||
        !Expander.isSafeToExpandAt(Count, &*B.GetInsertPoint()))
      continue;
    Exiting = Block;
    LastIteration = SE.getNoopOrZeroExtend(Count, B.getInt64Ty());
    return true;
  }
  return false;
}

/// Frozen, since the loop may never reach the code that the value comes from.
Value *CheckHoister::expand(const SCEV *Invariant) {
  return B.CreateFreeze(
      Expander.expandCodeFor(Invariant, nullptr, &*B.GetInsertPoint()));
}

std::optional<Forecast> CheckHoister::forecast(Value *Condition) {
  if (auto Known = Forecasts.find(Condition); Known != Forecasts.end())
    return Known->second;
  auto *Test = dyn_cast<ICmpInst>(Condition);
  if (!Test || !L.contains(Test) || !Test->isUnsigned() ||
      !Test->getOperand(0)->getType()->isIntegerTy(64))
    return std::nullopt;
  bool IsSwapped = L.isLoopInvariant(Test->getOperand(0));
  Value *Bound = Test->getOperand(!IsSwapped);
  const SCEV *Steps = LastIteration;
  if (Dominators.properlyDominates(Exiting, Test->getParent()))
    Steps = SE.getMinusSCEV(Steps, SE.getOne(Steps->getType()));
  SubscriptWidener Wide(SE, L, Steps);
  const SCEVAddRecExpr *Walk =
      asWalk(Wide.visit(SE.getSCEV(Test->getOperand(IsSwapped))), L);
  auto CanExpand = [&](const SCEV *Invariant) {
    return Expander.isSafeToExpandAt(Invariant, &*B.GetInsertPoint());
  };
  if (!L.isLoopInvariant(Bound) || !Walk || !CanExpand(Walk->getStart()) ||
      !all_of(Wide.Overflows, CanExpand))
    return std::nullopt;

  const auto *Step = cast<SCEVConstant>(Walk->getOperand(1));
  Value *First = expand(Walk->getStart());
  Value *Last = B.CreateAdd(First, expand(SE.getMulExpr(Steps, Step)));
  Bound = B.CreateFreeze(Bound);
  CmpInst::Predicate Relation =
      IsSwapped ? Test->getSwappedPredicate() : Test->getPredicate();
  Value *AtFirst = B.CreateICmp(Relation, First, Bound);
  Value *IsInOrder = Step->getAPInt().isNegative()
                         ? B.CreateICmpUGE(First, Last)
                         : B.CreateICmpULE(First, Last);
  Value *EndsAgree =
      B.CreateICmpEQ(AtFirst, B.CreateICmp(Relation, Last, Bound));
  Value *IsSteady = B.CreateAnd(IsInOrder, EndsAgree);
  for (const SCEV *Overflow : Wide.Overflows)
    IsSteady = B.CreateAnd(IsSteady, B.CreateIsNull(expand(Overflow)));
  return Forecasts[Condition] = {AtFirst, IsSteady};
}

/// False only if no iteration of the copy gets to the block. An address picks
/// one of several windows by comparisons of the same kind, and only the check
/// of that window has to pass.
Value *CheckHoister::mayReach(BasicBlock *Block) {
  Value *May = B.getTrue();
  for (BasicBlock *Above = Block; Above != L.getHeader();) {
    Above = Dominators[Above]->getIDom()->getBlock();
    auto *Branch = dyn_cast<BranchInst>(Above->getTerminator());
    if (!Branch || !Branch->isConditional() || L.isLoopExiting(Above) ||
        usualOutcome(*Above))
      continue;
    for (bool Taken : {true, false}) {
      if (!Dominators.dominates(
              BasicBlockEdge(Above, Branch->getSuccessor(!Taken)), Block))
        continue;
      std::optional<Forecast> Choice = forecast(Branch->getCondition());
      if (!Choice)
        continue;
      auto *Test = cast<ICmpInst>(Branch->getCondition());
      if (Result.Known.insert({Test, Choice->AtFirst}).second)
        Result.MayRun = B.CreateAnd(Choice->IsSteady, Result.MayRun);
      May = B.CreateAnd(B.CreateICmpEQ(Choice->AtFirst, B.getInt1(Taken)), May);
    }
  }
  return May;
}

void CheckHoister::assume(Value *Condition, bool Outcome) {
  using namespace PatternMatch;
  Value *Left = nullptr, *Right = nullptr;
  if (Outcome ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
              : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    assume(Left, Outcome);
    assume(Right, Outcome);
    return;
  }
  std::optional<Forecast> Check = forecast(Condition);
  if (!Check || Result.Known.contains(cast<ICmpInst>(Condition)))
    return;
  auto *Test = cast<ICmpInst>(Condition);
  Value *Passes = B.CreateAnd(
      Check->IsSteady, B.CreateICmpEQ(Check->AtFirst, B.getInt1(Outcome)));
  Value *IsSkipped = B.CreateNot(mayReach(Test->getParent()));
  Result.MayRun = B.CreateAnd(B.CreateOr(Passes, IsSkipped), Result.MayRun);
  Result.Known[Test] = B.getInt1(Outcome);
}

std::optional<FastLoop> CheckHoister::run() {
  constexpr size_t MostInstructions = 400;
  size_t Size = 0;
  for (BasicBlock *Block : L.blocks())
    Size += Block->size();
  if (Size > MostInstructions || !findTripCount())
    return std::nullopt;
  for (BasicBlock *Block : L.blocks())
    if (std::optional<bool> Outcome = usualOutcome(*Block))
      assume(cast<BranchInst>(Block->getTerminator())->getCondition(),
             *Outcome);
  if (Result.Known.empty())
    return std::nullopt;
  Result.MayRun = B.CreateAnd(
      Result.MayRun, B.CreateICmpULT(expand(LastIteration),
                                     B.getInt64(uint64_t(1) << IterationBits)));
  return Result;
}

static void addFastCopy(const FastLoop &Fast, LoopInfo &Loops,
                        DominatorTree &Dominators) {
  Loop &L = *Fast.Original;
  BasicBlock *Choice = L.getLoopPreheader();
  BasicBlock *Careful =
      SplitBlock(Choice, Choice->getTerminator(), &Dominators, &Loops);
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Blocks, Exits;
  Loop *Copy = cloneLoopWithPreheader(Careful, Choice, &L, Map, ".unchecked",
                                      &Loops, &Dominators, Blocks);
  remapInstructionsInBlocks(Blocks, Map);
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned Index : seq(Phi.getNumIncomingValues())) {
        Value *Own = Map.lookup(Phi.getIncomingValue(Index));
        Phi.addIncoming(Own ? Own : Phi.getIncomingValue(Index),
                        cast<BasicBlock>(Map[Phi.getIncomingBlock(Index)]));
      }
  for (auto [Test, Outcome] : Fast.Known)
    cast<Instruction>(Map[Test])->replaceAllUsesWith(Outcome);
  Choice->getTerminator()->eraseFromParent();
  IRBuilder<>(Choice).CreateCondBr(
      Fast.MayRun, Copy->getLoopPreheader(), Careful,
      MDBuilder(Choice->getContext()).createLikelyBranchWeights());
  L.setLoopAlreadyUnrolled();
}

PreservedAnalyses HoistRangeChecksPass::run(Function &F,
                                            FunctionAnalysisManager &Analyses) {
  if (!F.hasFnAttribute(Wanted))
    return PreservedAnalyses::all();
  F.removeFnAttr(Wanted);
  auto &Loops = Analyses.getResult<LoopAnalysis>(F);
  auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(F);
  auto &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  for (Loop *L : to_vector(Loops))
    simplifyLoop(L, &Dominators, &Loops, &SE, nullptr, nullptr, false);
  SmallVector<FastLoop, 0> Copies;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->isInnermost() && L->isLoopSimplifyForm() && L->isSafeToClone())
      if (std::optional<FastLoop> Fast = CheckHoister(*L, Dominators, SE).run())
        Copies.push_back(std::move(*Fast));
  // Copying changes the flow graph, so all that needs the analyses comes first.
  for (const FastLoop &Fast : Copies)
    formLCSSA(*Fast.Original, Dominators, &Loops, &SE);
  for (const FastLoop &Fast : Copies)
    addFastCopy(Fast, Loops, Dominators);
  return PreservedAnalyses::none();
}

void offload::addRangeCheckHoisting(FunctionPassManager &Passes,
                                    OptimizationLevel Level) {
  if (Level != OptimizationLevel::O0)
    Passes.addPass(HoistRangeChecksPass());
}
