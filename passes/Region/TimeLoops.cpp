//===- TimeLoops.cpp - Tell a time loop from a loop over items ------------===//

#include "Region/TimeLoops.h"
#include "Region/OpenMP.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace offload;

namespace {

/// What is known of a value, mostly of an address.
struct Provenance {
  /// Numbers the array. A pointer that is loaded is known by where it is kept.
  unsigned Object = 0;
  int64_t Offset = 0;
  bool Advances = false;  ///< With the loop in question.
  bool Sweeps = false;    ///< With a loop inside it.
  bool IsSwapped = false; ///< It is another array in each iteration.
};

/// One visit of a function.
struct Visit {
  DenseMap<const Value *, Provenance> Known;
  /// The headers of its loops that are long enough to sweep an array.
  SmallPtrSet<const BasicBlock *, 8> Sweeps;
};

class StepFinder {
public:
  StepFinder(Loop &L, Callees &Called) : L(L), Called(Called) {}
  Stepping run(const LoopInfo &Loops);

private:
  unsigned number(const void *Key, unsigned Object = 0, int64_t Offset = 0) {
    return Numbers.try_emplace({Key, Object, Offset}, Numbers.size() + 1)
        .first->second;
  }
  Provenance of(const Value *V, Visit &In);
  Provenance compute(const Instruction &I, Visit &In);
  void access(const Provenance &Address, bool Writes);
  Provenance call(const CallBase &Call, Visit &In);
  void walk(const BasicBlock &Block, Visit &In);

  Loop &L;
  Callees &Called;
  Stepping Result;
  std::map<std::tuple<const void *, unsigned, int64_t>, unsigned> Numbers;
  /// Of the arrays that every iteration sweeps.
  DenseSet<unsigned> Read, ReadFirst, Written, ReadThenWritten;
  DenseSet<unsigned> Repointed; ///< Arrays whose pointer is assigned.
  /// Variables that advance with the loop, but are kept in memory, as are those
  /// that an OpenMP parallel region shares.
  DenseSet<unsigned> Advancing;
  unsigned Depth = 0;
  int Budget = 50000; ///< In instructions.
};

} // namespace

/// As a loop over x, y and z has.
static bool hasFewIterations(const Loop &L) {
  using namespace PatternMatch;
  const auto *Branch = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  const auto *Test = Branch && Branch->isConditional()
                         ? dyn_cast<ICmpInst>(Branch->getCondition())
                         : nullptr;
  const APInt *Bound = nullptr;
  return Test && match(Test->getOperand(1), m_APInt(Bound)) && Bound->ule(8) &&
         (ICmpInst::isLT(Test->getPredicate()) ||
          ICmpInst::isLE(Test->getPredicate()));
}

static void findSweeps(ArrayRef<Loop *> Loops, Visit &In) {
  for (Loop *Each : Loops)
    if (!hasFewIterations(*Each))
      In.Sweeps.insert(Each->getHeader());
}

/// Whether the phi goes back and forth, as in a swap or in `old = 1 - old`.
static bool alternates(const PHINode &Phi, const Loop &L) {
  using namespace PatternMatch;
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  return (isa<PHINode>(Next) &&
          cast<PHINode>(Next)->getParent() == L.getHeader()) ||
         match(Next, m_Xor(m_Specific(&Phi), m_Constant())) ||
         match(Next, m_Sub(m_Constant(), m_Specific(&Phi)));
}

Provenance StepFinder::of(const Value *V, Visit &In) {
  if (auto Known = In.Known.find(V); Known != In.Known.end())
    return Known->second;
  return {V->getType()->isPointerTy() ? number(V->stripInBoundsOffsets()) : 0};
}

/// Operands that come later, around a loop, count as unknown.
Provenance StepFinder::compute(const Instruction &I, Visit &In) {
  using namespace PatternMatch;
  Provenance Sum;
  for (const Value *Operand : drop_begin(I.operands(), isa<SelectInst>(I))) {
    Provenance Part = of(Operand, In);
    if (!Sum.Object) {
      Sum.Object = Part.Object;
      Sum.Offset = Part.Offset;
    }
    Sum.Advances |= Part.Advances;
    Sum.Sweeps |= Part.Sweeps;
    Sum.IsSwapped |= Part.IsSwapped;
  }
  Sum.Sweeps |= isa<PHINode>(I) && In.Sweeps.contains(I.getParent());
  // `t % 2` and `t & 1` choose among a few buffers.
  if (const APInt *Few = nullptr; (match(&I, m_IRem(m_Value(), m_APInt(Few))) ||
                                   match(&I, m_And(m_Value(), m_APInt(Few)))) &&
                                  Few->ule(4))
    Sum.Advances = false;
  if (APInt Step(64, 0);
      isa<GEPOperator>(I) &&
      cast<GEPOperator>(I).accumulateConstantOffset(I.getDataLayout(), Step))
    Sum.Offset += Step.getSExtValue();
  if (isa<LoadInst>(I)) {
    Sum.Advances |= Advancing.contains(Sum.Object);
    Sum.Object = I.getType()->isPointerTy()
                     ? number(nullptr, Sum.Object, std::exchange(Sum.Offset, 0))
                     : 0;
  }
  // These are new in each iteration.
  if (isa<AllocaInst, CallBase>(I))
    Sum.Object = 0;
  return Sum;
}

void StepFinder::access(const Provenance &Address, bool Writes) {
  Result.Advances |= Address.Advances;
  if (Address.Advances || !Address.Sweeps || !Address.Object)
    return;
  if (Writes) {
    Written.insert(Address.Object);
    if (Read.contains(Address.Object))
      ReadThenWritten.insert(Address.Object);
    return;
  }
  Result.UpdatesArrays |= Address.IsSwapped;
  Read.insert(Address.Object);
  if (!Written.contains(Address.Object))
    ReadFirst.insert(Address.Object);
}

Provenance StepFinder::call(const CallBase &Call, Visit &In) {
  constexpr unsigned MostDepth = 8;
  Provenance Returned = compute(Call, In);
  if (const auto *Move = dyn_cast<MemIntrinsic>(&Call)) {
    const auto *Bytes = dyn_cast<ConstantInt>(Move->getLength());
    for (unsigned Side = 1 + isa<MemTransferInst>(Move); Side--;) {
      Provenance Address = of(Move->getArgOperand(Side), In);
      Address.Sweeps |= !Bytes || Bytes->getZExtValue() > 256;
      access(Address, /*Writes=*/Side == 0);
    }
  }
  Function *Forked = forkedFunction(Call);
  Function *Callee = Forked ? Forked : Call.getCalledFunction();
  const CalleeBody *Body = Callee && !Callee->isDeclaration() &&
                                   !isStandardLibrary(*Callee) &&
                                   Depth < MostDepth && Budget > 0
                               ? Called.bodyOf(*Callee)
                               : nullptr;
  if (!Body)
    return Returned;
  Visit Inner;
  // A fork has one more argument in front than the function that it starts.
  for (auto [Parameter, Given] :
       zip(Body->Code->args(), drop_begin(Call.args(), Forked ? 1 : 0)))
    Inner.Known[&Parameter] = of(Given, In);
  DominatorTree Dominators(*Body->Code);
  findSweeps(LoopInfo(Dominators).getLoopsInPreorder(), Inner);
  ++Depth;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(Body->Code))
    walk(*Block, Inner);
  --Depth;
  Returned.Sweeps |= !Inner.Sweeps.empty();
  return Returned;
}

void StepFinder::walk(const BasicBlock &Block, Visit &In) {
  for (const Instruction &I : Block) {
    --Budget;
    if (In.Known.count(&I))
      continue;
    if (const Value *Pointer = getLoadStorePointerOperand(&I)) {
      Provenance Address = of(Pointer, In);
      access(Address, isa<StoreInst>(I));
      if (isa<StoreInst>(I) && I.getOperand(0)->getType()->isPointerTy())
        Repointed.insert(number(nullptr, Address.Object, Address.Offset));
      if (isa<StoreInst>(I) && isa<AllocaInst>(Pointer) && Address.Object &&
          of(I.getOperand(0), In).Advances)
        Advancing.insert(Address.Object);
    }
    const auto *Call = dyn_cast<CallBase>(&I);
    Provenance Value = Call ? call(*Call, In) : compute(I, In);
    In.Known[&I] = Value;
  }
}

Stepping StepFinder::run(const LoopInfo &Loops) {
  Visit Own;
  findSweeps(ArrayRef<Loop *>(L.getLoopsInPreorder()).drop_front(), Own);
  for (PHINode &Phi : L.getHeader()->phis()) {
    bool Alternates = alternates(Phi, L);
    Own.Known[&Phi] = {Phi.getType()->isPointerTy() ? number(&Phi) : 0, 0,
                       !Alternates, false,
                       Alternates && Phi.getType()->isPointerTy()};
  }
  for (Instruction &I : *L.getLoopLatch()) {
    using namespace PatternMatch;
    Value *Counter = nullptr;
    if (match(&I, m_Store(m_Add(m_Load(m_Value(Counter)), m_Value()),
                          m_Deferred(Counter))) &&
        isa<AllocaInst>(Counter))
      Advancing.insert(number(Counter));
  }
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  for (BasicBlock *Block : Order)
    walk(*Block, Own);

  // A work array is written before it is read. So may a grid be, if its edges
  // are set first, but then nothing else tells the iterations apart.
  for (unsigned Object : ReadFirst)
    Result.UpdatesArrays |=
        Written.contains(Object) || Repointed.contains(Object);
  Result.UpdatesArrays |= !Result.Advances && !ReadThenWritten.empty();

  // A sum or a maximum is only added to or compared.
  for (PHINode &Phi : L.getHeader()->phis())
    Result.FeedsBack |=
        of(Phi.getIncomingValueForBlock(L.getLoopLatch()), Own).Sweeps &&
        any_of(Phi.users(), [&](User *Use) {
          auto *I = cast<Instruction>(Use);
          return L.contains(I) &&
                 !isa<PHINode, SelectInst, CmpInst, IntrinsicInst>(I) &&
                 !is_contained({Instruction::Add, Instruction::FAdd},
                               I->getOpcode());
        });
  return Result;
}

Stepping offload::steppingOf(Loop &L, const LoopInfo &Loops, Callees &Called) {
  return L.getLoopLatch() ? StepFinder(L, Called).run(Loops) : Stepping();
}
