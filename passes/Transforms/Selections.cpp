//===- Selections.cpp - Minima, maxima and last values --------------------===//

#include "Transforms/Selections.h"
#include "Scratch/Placeholders.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

static auto optionsOf(Value *Choice) {
  return drop_begin(cast<User>(Choice)->operands(), isa<SelectInst>(Choice));
}

Overwrites::Overwrites(PHINode &Phi, Scratch &U)
    : Phi(Phi), U(U),
      Next(Phi.getIncomingValueForBlock(U.root().getLoopLatch())),
      Affected(&Phi, U.root(), U) {
  SetVector<Value *> Copies; // What may still hold the old value.
  Copies.insert(&Phi);
  for (size_t Index = 0; Index < Copies.size(); ++Index)
    for (User *Choice : Copies[Index]->users())
      if (isa<PHINode, SelectInst>(Choice) && Affected.Data.contains(Choice) &&
          is_contained(optionsOf(Choice), Copies[Index]))
        Copies.insert(Choice);

  auto Visit = [&](Value *V) {
    (Copies.contains(V) ? Web : NewValues).insert(V);
  };
  Web.insert(&Phi);
  Visit(Next);
  for (size_t Index = 1; Index < Web.size(); ++Index)
    for_each(optionsOf(Web[Index]), Visit);
}

bool Overwrites::isIndependent() const {
  auto IsAffected = [&](Value *V) { return Affected.All.contains(V); };
  return none_of(NewValues, IsAffected) &&
         none_of(drop_begin(Web), [&](Value *Choice) {
           auto *Select = dyn_cast<SelectInst>(Choice);
           return Affected.Controlled.contains(Choice) ||
                  (Select && IsAffected(Select->getCondition()));
         });
}

/// Records what "Condition is Sense" says about the phi. Fails if it involves
/// the phi other than through one comparison. Sets Known.Holds to a false
/// predicate where the outcome of that comparison stays open.
bool Overwrites::learn(Value *Condition, bool Sense, Test &Known) const {
  if (!Affected.Data.contains(Condition))
    return !Affected.All.contains(Condition) ||
           (Affected.Controlled.contains(Condition) &&
            !isa<PHINode>(Condition));
  Value *Left = nullptr, *Right = nullptr;
  if (match(Condition, m_Not(m_Value(Left))))
    return learn(Left, !Sense, Known);
  bool IsAnd = match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)));
  if (IsAnd || match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    if (!learn(Left, Sense, Known) || !learn(Right, Sense, Known))
      return false;
    if (IsAnd != Sense)
      Known.Holds = CmpInst::FCMP_FALSE;
    return true;
  }

  auto *Compare = dyn_cast<CmpInst>(Condition);
  if (!Compare || Known.Compare)
    return false;
  Known = {Compare, Compare->getOperand(0), Compare->getOperand(1),
           Sense ? Compare->getPredicate() : Compare->getInversePredicate()};
  // C widens both sides of a narrow comparison.
  auto *Wide = dyn_cast<CastInst>(Known.New),
       *Other = dyn_cast<CastInst>(Known.Old);
  if (Wide && Other && isa<SExtInst, ZExtInst, FPExtInst>(Wide) &&
      Wide->getOpcode() == Other->getOpcode() &&
      Wide->getSrcTy() == Phi.getType() && Other->getSrcTy() == Phi.getType()) {
    Known.New = Wide->getOperand(0);
    Known.Old = Other->getOperand(0);
    if (isa<ZExtInst>(Wide) && CmpInst::isSigned(Known.Holds))
      Known.Holds = ICmpInst::getUnsignedPredicate(Known.Holds);
  }
  if (Web.contains(Known.New)) {
    std::swap(Known.New, Known.Old);
    Known.Holds = CmpInst::getSwappedPredicate(Known.Holds);
  }
  return Web.contains(Known.Old) && !Affected.Data.contains(Known.New);
}

/// Learns from the branches between a phi's dominator and one of its edges.
bool Overwrites::learnFromEdge(BasicBlock *From, BasicBlock *To,
                               Test &Known) const {
  BasicBlock *Top = U.Dominators[To]->getIDom()->getBlock();
  for (BasicBlock *Block = From;;
       Block = U.Dominators[Block]->getIDom()->getBlock()) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    if (Branch->isConditional()) {
      auto Leads = [&](unsigned Index) {
        BasicBlock *Side = Branch->getSuccessor(Index);
        return Block == From ? Side == To
                             : U.Dominators.dominates({Block, Side}, From);
      };
      bool Involved = Affected.Data.contains(Branch->getCondition());
      if (!learn(Branch->getCondition(), Leads(0), Known))
        return false;
      if (Involved && Leads(0) == Leads(1))
        Known.Holds = CmpInst::FCMP_FALSE;
    }
    if (Block == Top)
      return true;
  }
}

/// Under a comparison with Old, a value must be Old or the one compared.
bool Overwrites::matchOption(Value *V, const Test &Known, Value *Old) {
  if (!Old || V == Old)
    return Web.contains(V) && matchChoice(V);
  if (Known.Compare && V == Known.New) {
    Updates.push_back(Known);
    return true;
  }
  auto *Select = dyn_cast<SelectInst>(V);
  return Select && Web.contains(V) &&
         !Affected.Data.contains(Select->getCondition()) &&
         matchOption(Select->getTrueValue(), Known, Old) &&
         matchOption(Select->getFalseValue(), Known, Old);
}

bool Overwrites::matchChoice(Value *V) {
  if (V == &Phi || !Matched.insert(V).second)
    return true;
  auto Options = optionsOf(V);
  SmallVector<Test, 4> Tests(range_size(Options));
  auto *Join = dyn_cast<PHINode>(V);
  if (Join && (U.Loops.isLoopHeader(Join->getParent()) ||
               Join->getNumOperands() == 1)) {
    if (Affected.Controlled.contains(Join))
      return false;
  } else {
    for (auto [Index, Known] : enumerate(Tests))
      if (Join ? !learnFromEdge(Join->getIncomingBlock(Index),
                                Join->getParent(), Known)
               : !learn(cast<SelectInst>(V)->getCondition(), Index == 0, Known))
        return false;
  }
  Value *Old = nullptr;
  for (Test &Known : Tests)
    if (Known.Compare && std::exchange(Old, Known.Old) && Old != Known.Old)
      return false;
  if (any_of(Tests,
             [&](Test &Known) { return Known.Compare && Known.Old != Old; }) ||
      (!Old && Affected.Controlled.contains(V)))
    return false;
  for (auto [Option, Known] : zip(Options, Tests))
    if (!matchOption(Option, Known, Old))
      return false;
  return true;
}

std::optional<CmpInst::Predicate> Overwrites::matchKey() {
  if (!Web.contains(Next) || !matchChoice(Next) || Updates.empty())
    return std::nullopt;
  CmpInst::Predicate Holds = Updates[0].Holds;
  if ((!CmpInst::isStrictPredicate(Holds) &&
       !CmpInst::isNonStrictPredicate(Holds)) ||
      any_of(Updates, [&](Test &Update) { return Update.Holds != Holds; }))
    return std::nullopt;
  return Holds;
}

// `best = best < x ? best : x` takes a NaN, and then starts afresh.
void Overwrites::checkOrdered() const {
  for (const Test &Update : Updates)
    if (CmpInst::isUnordered(Update.Holds)) {
      IRBuilder<> B(Update.Compare);
      CheckCall::create(B, B.CreateFCmpORD(Update.New, Update.New),
                        CheckKind::Value);
    }
}

bool Overwrites::accompanies(const Overwrites &Key) const {
  DenseMap<Value *, Value *> Twins{{&Phi, &Key.Phi}};
  std::function<bool(Value *, Value *)> Alike = [&](Value *Mine,
                                                    Value *Theirs) {
    if (!Web.contains(Mine) || !Key.Web.contains(Theirs))
      return !Web.contains(Mine) && !Key.Web.contains(Theirs) &&
             !Affected.All.contains(Mine) && !Key.Affected.Data.contains(Mine);
    if (auto [Known, New] = Twins.try_emplace(Mine, Theirs); !New)
      return Known->second == Theirs;
    auto *A = cast<Instruction>(Mine), *B = cast<Instruction>(Theirs);
    if (B == &Key.Phi || A->getOpcode() != B->getOpcode())
      return false;
    if (isa<SelectInst>(A))
      return A->getOperand(0) == B->getOperand(0) &&
             Alike(A->getOperand(1), B->getOperand(1)) &&
             Alike(A->getOperand(2), B->getOperand(2));
    return A->getParent() == B->getParent() &&
           all_of(cast<PHINode>(A)->blocks(), [&](BasicBlock *From) {
             return Alike(cast<PHINode>(A)->getIncomingValueForBlock(From),
                          cast<PHINode>(B)->getIncomingValueForBlock(From));
           });
  };
  return isIndependent() && Alike(Next, Key.Next);
}

PHINode *Overwrites::createStamp() const {
  IRBuilder<> B(&Phi);
  DenseMap<Value *, Value *> Stamps;
  for (Value *Choice : Web) {
    Instruction *Stamp = cast<Instruction>(Choice)->clone();
    Stamp->mutateType(B.getInt64Ty());
    Stamp->clearSubclassOptionalData();
    Stamp->insertAfter(cast<Instruction>(Choice));
    Stamps[Choice] = Stamp;
  }
  for (Value *Choice : Web)
    for (Use &Option : optionsOf(Stamps[Choice])) {
      auto *Join = dyn_cast<PHINode>(Option.getUser());
      B.SetInsertPoint(Join ? Join->getIncomingBlock(Option)->getTerminator()
                            : cast<Instruction>(Option.getUser()));
      if (Web.contains(Option))
        Option = Stamps[Option];
      else if (B.GetInsertBlock() == &U.prologue())
        Option = B.getInt64(0);
      else
        Option = IterationCall::create(B);
    }
  return cast<PHINode>(Stamps[&Phi]);
}
