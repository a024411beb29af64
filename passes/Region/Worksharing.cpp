//===- Worksharing.cpp - The OpenMP runtime's calls in one thread's code --===//

#include "Region/Worksharing.h"
#include "Region/KnownCalls.h"
#include "Support/Compat.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

TeamCall offload::teamCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return TeamCall::None;
  StringRef Name = Call->getCalledOperand()->getName();
  if (Name.consume_front("omp_"))
    return StringSwitch<TeamCall>(Name.rtrim('_'))
        .Case("get_thread_num", TeamCall::ThreadNumber)
        .Case("get_num_threads", TeamCall::TeamSize)
        .Case("get_wtime", TeamCall::None)
        .Default(TeamCall::Other);
  if (!Name.consume_front("__kmpc_"))
    return TeamCall::None;
  return StringSwitch<TeamCall>(Name)
      .StartsWith("for_static_init_", TeamCall::StaticLoop)
      .StartsWith("dispatch_init_", TeamCall::DynamicLoop)
      .StartsWith("dispatch_next_", TeamCall::NextChunk)
      .Case("for_static_fini", TeamCall::EndOfLoop)
      .Case("dispatch_deinit", TeamCall::EndOfLoop)
      .StartsWith("reduce", TeamCall::Reduce)
      .Case("single", TeamCall::Once)
      .Case("master", TeamCall::Once)
      .Case("barrier", TeamCall::Barrier)
      .EndsWith("critical", TeamCall::Critical)
      .Case("global_thread_num", TeamCall::Ignored)
      .StartsWith("end_reduce", TeamCall::Ignored)
      .Case("end_single", TeamCall::Ignored)
      .Case("end_master", TeamCall::Ignored)
      .Default(TeamCall::Other);
}

//===----------------------------------------------------------------------===//
// Finding the constructs
//===----------------------------------------------------------------------===//

/// The edges that are taken when Flag, which is zero or one, is one.
static void addEdgesIfOne(Value &Flag, SmallVectorImpl<BasicBlockEdge> &Edges) {
  for (User *U : Flag.users()) {
    // The other case of a reduction's switch does the same with atomics.
    if (auto *Switch = dyn_cast<SwitchInst>(U))
      for (auto Case : Switch->cases())
        Edges.emplace_back(Switch->getParent(), Case.getCaseSuccessor());
    auto *Test = dyn_cast<ICmpInst>(U);
    auto *Other = Test ? dyn_cast<ConstantInt>(Test->getOperand(1)) : nullptr;
    if (!Other || !Test->isEquality())
      continue;
    bool Holds = Other->isOne() == (Test->getPredicate() == CmpInst::ICMP_EQ);
    for (User *Next : Test->users())
      if (auto *Branch = dyn_cast<BranchInst>(Next))
        Edges.emplace_back(Branch->getParent(), Branch->getSuccessor(!Holds));
  }
}

/// The first loop that begins after Start, before the construct ends.
static Loop *firstLoopAfter(BasicBlock *Start, Loop *Parent, LoopInfo &Loops) {
  SetVector<BasicBlock *> Seen;
  Seen.insert(Start);
  for (size_t Next = 0; Next < Seen.size(); ++Next)
    for (BasicBlock *Block : successors(Seen[Next])) {
      if (Loop *L = Loops.getLoopFor(Block);
          L && L->getHeader() == Block && L->getParentLoop() == Parent)
        return L;
      if (none_of(*Block,
                  [](Instruction &I) {
                    return teamCall(I) == TeamCall::EndOfLoop ||
                           teamCall(I) == TeamCall::StaticLoop ||
                           teamCall(I) == TeamCall::DynamicLoop;
                  }) &&
          (!Parent || Parent->contains(Block)))
        Seen.insert(Block);
    }
  return nullptr;
}

bool ThreadBody::findLoop(CallBase &Start) {
  using omp::OMPScheduleType;
  auto *Given =
      dyn_cast<ConstantInt>(Start.getArgOperand(StaticBounds::Schedule));
  if (!Given)
    return false;
  auto Schedule = OMPScheduleType(Given->getZExtValue()) &
                  ~OMPScheduleType::MonotonicityMask;
  if ((Schedule & OMPScheduleType::OrderingMask) !=
      OMPScheduleType::ModifierUnordered)
    return false;
  bool HasChunks = teamCall(Start) == TeamCall::DynamicLoop ||
                   Schedule != OMPScheduleType::UnorderedStatic;
  Loop *First = firstLoopAfter(Start.getParent(),
                               Loops.getLoopFor(Start.getParent()), Loops);
  if (!First || !First->isLoopExiting(First->getHeader()) ||
      (HasChunks && First->getSubLoops().size() != 1))
    return false;
  Shared.push_back({&Start, HasChunks ? First->getSubLoops()[0] : First,
                    HasChunks ? First : nullptr});
  return true;
}

/// The call is given a list of pointers to the thread's copies.
void ThreadBody::findReductions(CallBase &Reduce) {
  constexpr unsigned ListArgument = 4;
  const Value *List = getUnderlyingObject(Reduce.getArgOperand(ListArgument));
  Bookkeeping.insert(List);
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      if (getUnderlyingObject(Store->getPointerOperand()) == List)
        Reduced.insert(getUnderlyingObject(Store->getValueOperand()));
}

/// What happens on the way to abort() or std::terminate() orders nothing.
static bool endsProgram(const Instruction &I) {
  return isa<UnreachableInst>(I.getParent()->getTerminator());
}

bool ThreadBody::check(Instruction &I) const {
  if (endsProgram(I) || (runsOnce(I) && I.isAtomic()))
    return true;
  TeamCall Kind = teamCall(I);
  // A thread that waits for another does so in a loop.
  if (Kind == TeamCall::Critical || I.isAtomic() || I.isVolatile())
    return !Loops.getLoopFor(I.getParent());
  auto *Call = dyn_cast<CallBase>(&I);
  if (Kind != TeamCall::None || !Call)
    return Kind != TeamCall::Other;
  // Unknown code could ask for its thread's number.
  return Call->getIntrinsicID() != Intrinsic::threadlocal_address &&
         !is_contained({CallKind::Unknown, CallKind::Pure, CallKind::Message},
                       classifyCall(*Call));
}

ThreadBody::ThreadBody(Function &F) : F(F), Dominators(F), Loops(Dominators) {
  for (Instruction &I : instructions(F)) {
    TeamCall Kind = teamCall(I);
    auto *Call = dyn_cast<CallBase>(&I);
    if (Kind == TeamCall::StaticLoop || Kind == TeamCall::DynamicLoop)
      IsUnderstood &= findLoop(*Call);
    if (Kind == TeamCall::Reduce)
      findReductions(*Call);
    if (Kind == TeamCall::Reduce || Kind == TeamCall::Once)
      addEdgesIfOne(I, OnceEdges);
    if (Kind != TeamCall::StaticLoop && Kind != TeamCall::NextChunk)
      continue;
    // The thread that had the last iteration copies lastprivate variables out.
    unsigned IsLast = StaticBounds::IsLast - (Kind == TeamCall::NextChunk);
    for (User *U : Call->getArgOperand(IsLast)->users())
      if (isa<LoadInst>(U))
        addEdgesIfOne(*U, OnceEdges);
    for (Value *Argument : drop_begin(Call->args(), IsLast))
      Bookkeeping.insert(Argument);
  }
  for (Instruction &I : instructions(F)) {
    // A pointer to a thread's own variable need not go through the intrinsic.
    IsUnderstood &=
        check(I) && none_of(I.operands(), [](Value *V) {
          auto *Global = dyn_cast<GlobalVariable>(
              V->getType()->isPointerTy() ? getUnderlyingObject(V) : V);
          return Global && Global->isThreadLocal();
        });
  }
}

bool ThreadBody::isInSharedLoop(const Instruction &I) const {
  return any_of(Shared, [&](const SharedLoop &Each) {
    return Each.Iterations->contains(&I);
  });
}

bool ThreadBody::runsOnce(const Instruction &I) const {
  return any_of(OnceEdges, [&](const BasicBlockEdge &Edge) {
    return Dominators.dominates(Edge, I.getParent());
  });
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

namespace {

/// An object that an instruction touches. Null stands for any, and for output.
struct Effect {
  const Value *Object;
  bool Writes;
};

} // namespace

static bool isPrivate(const Value *Object) {
  return Object && (isa<AllocaInst>(Object) || isNoAliasCall(Object));
}

static SmallVector<Effect, 2> teamEffectsOf(const Instruction &I) {
  SmallVector<Effect, 2> Effects;
  auto Add = [&](const Value *Pointer, bool Writes) {
    SmallVector<const Value *, 2> Objects;
    getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
    for (const Value *Object : Objects)
      Effects.push_back({Object, Writes});
  };
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!I.mayReadOrWriteMemory() || endsProgram(I) ||
      teamCall(I) != TeamCall::None)
    return {};
  if (std::optional<MemoryLocation> Place = MemoryLocation::getOrNone(&I)) {
    Add(Place->Ptr, I.mayWriteToMemory());
    return Effects;
  }
  switch (Call ? classifyCall(*Call) : CallKind::Unknown) {
  case CallKind::Harmless:
  case CallKind::Allocate:
  case CallKind::AllocateAligned:
  case CallKind::Deallocate:
    break;
  case CallKind::AllocateZeros:
    Add(Call, true);
    break;
  case CallKind::Copy:
    Add(Call->getArgOperand(1), false);
    [[fallthrough]];
  case CallKind::Fill:
    Add(Call->getArgOperand(0), true);
    break;
  case CallKind::Math:
    for (const Value *Argument : Call->args())
      if (Argument->getType()->isPointerTy())
        Add(Argument, true);
    break;
  default:
    Effects.push_back({nullptr, true});
  }
  return Effects;
}

/// Whether the value is what a `private` variable has before it is assigned.
static bool isUninitialised(const Value *Start) {
  SetVector<const Value *> Seen;
  Seen.insert(Start);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    if (isa<UndefValue>(Seen[Next]))
      return true;
    if (const auto *Phi = dyn_cast<PHINode>(Seen[Next]))
      Seen.insert(Phi->op_begin(), Phi->op_end());
  }
  return false;
}

/// With `firstprivate(count)` and `out[i] = count++`, each thread starts anew.
bool ThreadBody::carriesScalar(const SharedLoop &Each) const {
  BasicBlock *Header = Each.Iterations->getHeader();
  auto *Branch = dyn_cast<BranchInst>(Header->getTerminator());
  auto *Test = Branch && Branch->isConditional()
                   ? dyn_cast<ICmpInst>(Branch->getCondition())
                   : nullptr;
  return any_of(Header->phis(), [&](PHINode &Phi) {
    return !(Test && Test->getOperand(0) == &Phi) && !isUninitialised(&Phi);
  });
}

/// `parallel reduction(+ : n) { ++n; }` counts the threads. Its two stores may
/// have become one, so this looks at the value, and at how the parts are
/// combined.
bool ThreadBody::storesIdentity(Instruction &I, const Value *Copy) const {
  Value *Stored = nullptr;
  if (auto *Fill = dyn_cast<MemSetInst>(&I))
    Stored = Fill->getValue();
  else if (isa<StoreInst>(I))
    Stored = I.getOperand(0);
  auto *Start = dyn_cast_or_null<Constant>(Stored);
  if (!Start)
    return false;
  bool IsOne = Start->getType()->isFloatingPointTy()
                   ? Start == ConstantFP::get(Start->getType(), 1)
                   : Start->isOneValue();
  for (Instruction &Step : instructions(F)) {
    if (!isa<BinaryOperator>(Step) || !runsOnce(Step) ||
        none_of(Step.operands(), [&](Value *V) {
          auto *Part = dyn_cast<LoadInst>(
              isa<CastInst>(V) ? cast<CastInst>(V)->getOperand(0) : V);
          SmallVector<const Value *, 2> Objects;
          if (Part)
            getUnderlyingObjects(Part->getPointerOperand(), Objects);
          return is_contained(Objects, Copy);
        }))
      continue;
    // Like a minimum or a maximum, `and` and `or` ignore repeated terms.
    bool IsProduct = Step.getOpcode() == Instruction::Mul ||
                     Step.getOpcode() == Instruction::FMul;
    if (!Step.isIdempotent() && !(IsProduct ? IsOne : Start->isZeroValue()))
      return false;
  }
  return true;
}

/// The same for memory: what a thread prepares for itself and then changes.
bool ThreadBody::carriesMemory() const {
  SmallPtrSet<const Value *, 8> Prepared, Changed;
  for (Instruction &I : instructions(F))
    for (Effect Each : teamEffectsOf(I))
      if (Each.Writes && isPrivate(Each.Object) &&
          !Bookkeeping.contains(Each.Object)) {
        if (isInSharedLoop(I))
          Changed.insert(Each.Object);
        else if (!Reduced.contains(Each.Object))
          Prepared.insert(Each.Object);
        else if (!storesIdentity(I, Each.Object))
          return true;
      }
  return any_of(Prepared, [&](const Value *Object) {
    return Changed.contains(Object) || mayEscape(Object);
  });
}

bool ThreadBody::dependsOnTeamSize() const {
  for (Instruction &I : instructions(F)) {
    TeamCall Kind = teamCall(I);
    if (Kind == TeamCall::ThreadNumber || Kind == TeamCall::TeamSize)
      return true;
    // Each thread repeats what is outside the shared loops.
    if (!isInSharedLoop(I) && !runsOnce(I) &&
        any_of(teamEffectsOf(I), [](Effect Each) {
          return Each.Writes && !isPrivate(Each.Object);
        }))
      return true;
  }
  return carriesMemory() || any_of(Shared, [&](const SharedLoop &Each) {
           return carriesScalar(Each);
         });
}

bool ThreadBody::mayRunInTurn(
    const SmallPtrSetImpl<const Value *> &Exclusive) const {
  // A thread's chunks would make as many launches.
  if (any_of(Shared, [](const SharedLoop &Each) {
        return Each.Chunks && teamCall(*Each.Start) == TeamCall::StaticLoop;
      }))
    return false;
  auto Conflict = [&](Effect Early, Effect Late) {
    if (!Early.Writes && !Late.Writes)
      return false;
    if (!Early.Object || !Late.Object || Early.Object == Late.Object)
      return true;
    return !Exclusive.contains(Early.Object) &&
           !Exclusive.contains(Late.Object);
  };
  for (Instruction &Barrier : instructions(F)) {
    if (teamCall(Barrier) != TeamCall::Barrier)
      continue;
    // A thread's own memory needs no order, unless it was shown to the others,
    // which takes a store to shared memory.
    SmallVector<Effect> Before, After;
    for (Instruction &I : instructions(F))
      for (Effect Each : teamEffectsOf(I)) {
        if (isPrivate(Each.Object))
          continue;
        if (isPotentiallyReachable(&I, &Barrier, nullptr, &Dominators, &Loops))
          Before.push_back(Each);
        if (isPotentiallyReachable(&Barrier, &I, nullptr, &Dominators, &Loops))
          After.push_back(Each);
      }
    for (Effect Early : Before)
      if (any_of(After, [&](Effect Late) { return Conflict(Early, Late); }))
        return false;
  }
  return true;
}
