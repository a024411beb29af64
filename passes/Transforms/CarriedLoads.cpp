//===- CarriedLoads.cpp - Recurrences that pass through memory ------------===//
//
// Reductions and scans are recognised on phis. In these loops the running value
// is loaded instead, so it is given a phi:
//
//   for (i = 1; i < n; ++i) a[i] += a[i - 1];
//   for (i = 1; i < n; ++i) if (a[i] > a[best]) best = i;
//   for (i = 1; i < n; ++i) if (a[i] != out[k]) out[++k] = a[i];
//
//===----------------------------------------------------------------------===//

#include "Scratch/Hoisting.h"
#include "Support/Compat.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

static PHINode *createCarried(Scratch &U, Value *Initial) {
  BasicBlock *Header = U.root().getHeader();
  PHINode *Phi =
      IRBuilder<>(Header, Header->begin()).CreatePHI(Initial->getType(), 2);
  Phi->addIncoming(Initial, &U.prologue());
  return Phi;
}

/// `a[i] = a[i - 1] + x` becomes `a[i] = sum = sum + x`, which is a scan.
static bool forwardStore(StoreInst &Store, ArrayRef<Instruction *> Body,
                         Scratch &U) {
  ScalarEvolution &SE = *U.Evolution;
  Loop &Root = U.root();
  Value *Base = baseOf(Store.getPointerOperand(), U);
  const auto *Walk =
      dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Store.getPointerOperand()));
  if (!Walk || Walk->getLoop() != &Root || !Store.isSimple() ||
      !Root.isInnermost() ||
      !U.Dominators.dominates(Store.getParent(), Root.getLoopLatch()))
    return false;
  const auto *Step = dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE));
  Type *T = Store.getValueOperand()->getType();
  if (!Step || T->isPointerTy() || !T->isSingleValueType() ||
      U.layout().getTypeStoreSize(T) > 8 ||
      Step->getAPInt().abs().ult(U.layout().getTypeStoreSize(T)))
    return false;

  SmallVector<Instruction *> Loads;
  for (Instruction *I : Body) {
    Value *Address = getLoadStorePointerOperand(I);
    if (!Address || I == &Store || baseOf(Address, U) != Base)
      continue;
    if (isa<StoreInst>(I))
      return false;
    if (I->getType() == T && cast<LoadInst>(I)->isSimple() &&
        SE.getAddExpr(SE.getSCEV(Address), Step) == Walk)
      Loads.push_back(I);
  }
  const SCEV *Before = SE.getMinusSCEV(Walk->getStart(), Step);
  SCEVExpander Expander = makeExpander(SE);
  Instruction *End = U.prologue().getTerminator();
  if (Loads.empty() || !Expander.isSafeToExpandAt(Before, End))
    return false;

  PHINode *Last = createCarried(
      U, hoistLoad(U, T, Expander.expandCodeFor(Before, nullptr, End)));
  Last->addIncoming(Store.getValueOperand(), Root.getLoopLatch());
  Last->setDebugLoc(Loads[0]->getDebugLoc());
  for (Instruction *Load : Loads)
    Load->replaceAllUsesWith(Last);
  return true;
}

namespace {

/// For a carried position and a load at it, carries the loaded key alongside.
/// The same goes for a carried value and its magnitude.
class KeyCarrier {
public:
  /// Store, if given, is the only one to the array, and follows the load.
  KeyCarrier(Scratch &U, PHINode &Position, Instruction &Load,
             StoreInst *Store = nullptr)
      : U(U), Position(Position), Load(Load), Store(Store) {}

  bool run();

private:
  Value *addressFor(Value *V, Value *At, IRBuilder<> &B);
  Value *keyFor(Value *At);
  bool isChoice(Value *V);

  Scratch &U;
  PHINode &Position;
  Instruction &Load;
  StoreInst *Store;
  DenseMap<Value *, Value *> Keys;
  SmallPtrSet<Value *, 8> Choices;
};

} // namespace

/// V, with At in place of the position.
Value *KeyCarrier::addressFor(Value *V, Value *At, IRBuilder<> &B) {
  if (V == &Position)
    return At;
  if (U.isInvariant(V))
    return V;
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand = addressFor(Operand, At, B);
  return B.Insert(Copy);
}

/// Whether the value picks between the old position and new ones.
bool KeyCarrier::isChoice(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (V == &Position)
    return true;
  if (!I || !isa<PHINode, SelectInst>(I) || U.isInvariant(I) ||
      (isa<PHINode>(I) && U.Loops.isLoopHeader(I->getParent())))
    return false;
  if (Choices.contains(V))
    return true;
  bool Result = false;
  for (Value *Operand : drop_begin(I->operands(), isa<SelectInst>(I)))
    Result |= isChoice(Operand);
  if (Result)
    Choices.insert(V);
  return Result;
}

/// The key at a position, or null unless the loop loads it already.
Value *KeyCarrier::keyFor(Value *At) {
  if (Value *Known = Keys.lookup(At))
    return Known;
  auto *Choice = cast<Instruction>(At);
  auto KeyBefore = [&](Value *Option, Instruction *Use) -> Value * {
    if (Option == &Position || Choices.contains(Option))
      return keyFor(Option);
    IRBuilder<> B(Use);
    Value *Address = addressFor(Load.getOperand(0), Option, B);
    // The position must move exactly when the store runs, and to its element.
    if (Store) {
      Value *Stored = Store->getValueOperand();
      bool IsThere = U.Evolution->getSCEV(Store->getPointerOperand()) ==
                     U.Evolution->getSCEV(Address);
      return IsThere && Choices.size() == 1 && Use->isTerminator() &&
                     Use->getNumSuccessors() == 1 &&
                     Use->getParent() == Store->getParent() &&
                     Stored->getType() == Load.getType()
                 ? Stored
                 : nullptr;
    }
    auto IsSame = [&](Instruction *I) {
      if (isa<CallInst>(Load))
        return isa<CallInst>(I) &&
               I->getNumOperands() == Load.getNumOperands() &&
               I->getOperand(0) == Address &&
               equal(drop_begin(I->operand_values()),
                     drop_begin(Load.operand_values()));
      return isa<LoadInst>(I) && I->getType() == Load.getType() &&
             U.Evolution->getSCEV(I->getOperand(0)) ==
                 U.Evolution->getSCEV(Address);
    };
    for (Instruction *I : U.body())
      if (IsSame(I) && U.Dominators.dominates(I, Use))
        return I;
    return nullptr;
  };
  SmallVector<Value *, 3> Operands(Choice->operands());
  auto *Phi = dyn_cast<PHINode>(Choice);
  for (unsigned Index = Phi ? 0 : 1; Index < Operands.size(); ++Index) {
    Operands[Index] =
        KeyBefore(Operands[Index],
                  Phi ? Phi->getIncomingBlock(Index)->getTerminator() : Choice);
    if (!Operands[Index])
      return nullptr;
  }
  IRBuilder<> B(Choice);
  if (!Phi)
    return Keys[At] = B.CreateSelect(Operands[0], Operands[1], Operands[2]);
  PHINode *Key = B.CreatePHI(Load.getType(), Operands.size());
  for (auto [Operand, From] : zip(Operands, Phi->blocks()))
    Key->addIncoming(Operand, From);
  return Keys[At] = Key;
}

bool KeyCarrier::run() {
  BasicBlock *Latch = U.root().getLoopLatch();
  Value *Next = Position.getIncomingValueForBlock(Latch);
  if (Next == &Position || !isChoice(Next))
    return false;
  PHINode *Key = createCarried(U, PoisonValue::get(Load.getType()));
  Key->addIncoming(Key, Latch);
  Keys[&Position] = Key;
  Value *NextKey = keyFor(Next);
  if (!NextKey)
    return false; // What was built is dead.
  IRBuilder<> B(U.prologue().getTerminator());
  Value *First = addressFor(
      Load.getOperand(0), Position.getIncomingValueForBlock(&U.prologue()), B);
  if (isa<LoadInst>(Load)) {
    Key->setIncomingValue(0, hoistLoad(U, Load.getType(), First));
  } else {
    Instruction *Magnitude = B.Insert(Load.clone());
    Magnitude->setOperand(0, First);
    Key->setIncomingValue(0, Magnitude);
  }
  Key->setIncomingValue(1, NextKey);
  // Each arm of a branch may load it for itself.
  for (Instruction *I : U.body())
    if (!Store && isa<LoadInst>(I) && isa<LoadInst>(Load) &&
        I->getType() == Load.getType() && cast<LoadInst>(I)->isSimple() &&
        U.Evolution->getSCEV(I->getOperand(0)) ==
            U.Evolution->getSCEV(Load.getOperand(0)))
      I->replaceAllUsesWith(Key);
  Load.replaceAllUsesWith(Key);
  return true;
}

/// The one outermost phi from which the address is computed, if there is one.
static PHINode *positionOf(Value *Address, Scratch &U) {
  PHINode *Position = nullptr;
  SmallVector<Value *> Pending{Address};
  while (!Pending.empty()) {
    Value *V = Pending.pop_back_val();
    auto *Phi = dyn_cast<PHINode>(V);
    if (U.isInvariant(V) || V == Position)
      continue;
    if (Phi && !Position && Phi->getParent() == U.root().getHeader())
      Position = Phi;
    else if (auto *I = cast<Instruction>(V);
             isa<GetElementPtrInst, CastInst>(I) ||
             (isa<BinaryOperator>(I) && !I->isIntDivRem() &&
              Pending.size() < 8 && U.isInvariant(I->getOperand(1))))
      append_range(Pending, I->operands());
    else
      return nullptr;
  }
  return Position;
}

Expected<bool> offload::carryLoadedValues(Scratch &U) {
  SmallVector<Instruction *> Body = U.body();
  bool Changed = false;
  MapVector<Value *, SmallVector<StoreInst *, 1>> Stores; // By their base.
  for (Instruction *I : Body)
    if (auto *Store = dyn_cast<StoreInst>(I)) {
      Changed |= forwardStore(*Store, Body, U);
      Stores[baseOf(Store->getPointerOperand(), U)].push_back(Store);
    }
  auto Bases = make_first_range(Stores);
  bool AreKnown = all_of(Bases, [&](Value *V) { return U.isInvariant(V); });
  for (Instruction *I : Body) {
    auto *Load = dyn_cast<LoadInst>(I);
    if (!AreKnown || !Load || !Load->isSimple() || Load->use_empty() ||
        !Load->getType()->isSingleValueType() ||
        U.layout().getTypeStoreSize(Load->getType()) > 8)
      continue;
    PHINode *Position = positionOf(Load->getPointerOperand(), U);
    Value *Base = Position ? baseOf(Load->getPointerOperand(), U) : nullptr;
    if (!Base || (!Stores.empty() && (!U.isInvariant(Base) || isPrivate(Base))))
      continue;
    SmallVector<StoreInst *, 1> Own = Stores.lookup(Base);
    if (!Own.empty() &&
        (Own.size() > 1 || !Own[0]->isSimple() || !U.root().isInnermost() ||
         !U.Dominators.dominates(Load, Own[0])))
      continue;
    if (!KeyCarrier(U, *Position, *Load, Own.empty() ? nullptr : Own[0]).run())
      continue;
    Changed = true;
    for (Value *Output : Bases)
      if (Own.empty())
        requireApart(U, Base, Output);
  }
  for (Instruction *I : Body)
    if (auto *Call = dyn_cast<IntrinsicInst>(I);
        Call &&
        is_contained({Intrinsic::fabs, Intrinsic::abs}, Call->getIntrinsicID()))
      if (auto *Best = dyn_cast<PHINode>(Call->getArgOperand(0));
          Best && Best->getParent() == U.root().getHeader())
        Changed |= KeyCarrier(U, *Best, *Call).run();
  U.Evolution.reset();
  U.S.Passes.removeDeadCode(U.function());
  U.refresh();
  return Changed;
}
