//===- OpenMP.cpp - Parallel regions as sequential code -------------------===//

#include "Region/OpenMP.h"
#include "Region/Collapse.h"
#include "Region/Simplify.h"
#include "Region/Worksharing.h"
#include "Support/Compat.h"
#include "Support/Limits.h"
#include "Support/Source.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

static constexpr StringLiteral SharedOption = "offload.shared",
                               TeamOption = "offload.team";

/// A thread's function starts with two pointers to its identifiers.
static constexpr unsigned ThreadIdentifiers = 2;

Function *offload::forkedFunction(const CallBase &Call) {
  if (Call.getCalledOperand()->getName() != "__kmpc_fork_call" ||
      Call.arg_size() < FirstSharedArgument)
    return nullptr;
  auto *F = dyn_cast<Function>(Call.getArgOperand(FirstSharedArgument - 1));
  return F && F->arg_size() + FirstSharedArgument ==
                     Call.arg_size() + ThreadIdentifiers
             ? F
             : nullptr;
}

SmallVector<CallBase *, 2> offload::clausesOf(CallBase &Fork) {
  SmallVector<CallBase *, 2> Clauses;
  for (Instruction *I = Fork.getPrevNode(); I; I = I->getPrevNode())
    if (auto *Call = dyn_cast<CallBase>(I)) {
      if (forkedFunction(*Call))
        break;
      if (Call->getCalledOperand()->getName().starts_with("__kmpc_push_"))
        Clauses.push_back(Call);
    }
  return Clauses;
}

Value *offload::requestedThreads(CallBase &Fork) {
  for (CallBase *Clause : clausesOf(Fork))
    if (Clause->getCalledOperand()->getName().starts_with(
            "__kmpc_push_num_threads"))
      return Clause->getArgOperand(2);
  return nullptr;
}

bool offload::wasShared(const Loop &L) {
  return findOptionMDForLoop(&L, SharedOption);
}

bool offload::isOverThreads(const Loop &L) {
  return findOptionMDForLoop(&L, TeamOption);
}

static void markShared(Loop &L) {
  LLVMContext &C = L.getHeader()->getContext();
  L.setLoopID(makePostTransformationMetadata(
      C, L.getLoopID(), {}, {MDNode::get(C, MDString::get(C, SharedOption))}));
}

/// Whether only the forked function can know the object's address by then.
static bool isKnownOnlyTo(const CallBase &Fork, const Value &Object) {
  return all_of(Object.users(), [&](const User *U) {
    if (const auto *Store = dyn_cast<StoreInst>(U))
      return Store->getValueOperand() != &Object;
    if (const auto *Call = dyn_cast<CallBase>(U))
      return isa<IntrinsicInst>(Call) ||
             forkedFunction(*Call) == forkedFunction(Fork) ||
             !isPotentiallyReachable(Call, &Fork);
    return isa<LoadInst>(U) ||
           (isa<GetElementPtrInst>(U) && isKnownOnlyTo(Fork, *U));
  });
}

static SmallPtrSet<const Value *, 8> exclusiveParameters(CallBase &Fork,
                                                         Function &Body) {
  SmallPtrSet<const Value *, 8> Exclusive;
  for (auto [Given, Parameter] :
       zip(drop_begin(Fork.args(), FirstSharedArgument),
           drop_begin(Body.args(), ThreadIdentifiers)))
    if (isa<AllocaInst>(Given) && count(Fork.args(), Given.get()) == 1 &&
        isKnownOnlyTo(Fork, *Given) && !mayEscape(&Parameter))
      Exclusive.insert(&Parameter);
  return Exclusive;
}

namespace {

/// Replaces the runtime's calls by what they give thread Number of Size.
class Rewriter {
public:
  Rewriter(Function &F, Value *Number, Value *Size)
      : F(F), Number(Number), Size(Size), B(F.getContext()) {}

  bool run(ArrayRef<SharedLoop> Shared);

private:
  void divideEvenly(CallBase &Start);
  void takeOneChunk(CallBase &Start, BasicBlock &Chunks);
  Value *resultOf(CallBase &Call);

  Function &F;
  Value *Number, *Size;
  IRBuilder<> B;
};

} // namespace

/// Like the runtime, gives the first threads one iteration more than the rest.
void Rewriter::divideEvenly(CallBase &Start) {
  B.SetInsertPoint(&Start);
  Value *IsLast = Start.getArgOperand(StaticBounds::IsLast);
  if (isa<Constant>(Size)) {
    B.CreateStore(B.getInt32(1), IsLast);
    return;
  }
  Type *T = Start.getArgOperand(Start.arg_size() - 1)->getType();
  Value *Lower = Start.getArgOperand(StaticBounds::Lower),
        *Upper = Start.getArgOperand(StaticBounds::Upper);
  Value *One = ConstantInt::get(T, 1), *First = B.CreateLoad(T, Lower);
  Value *Trips = B.CreateAdd(B.CreateSub(B.CreateLoad(T, Upper), First), One);
  Value *Threads = B.CreateZExt(Size, T), *Own = B.CreateZExt(Number, T);
  Value *Each = B.CreateUDiv(Trips, Threads),
        *Extra = B.CreateURem(Trips, Threads);
  auto StartOf = [&](Value *Thread) {
    return B.CreateAdd(B.CreateMul(Thread, Each),
                       B.CreateBinaryIntrinsic(Intrinsic::umin, Thread, Extra));
  };
  Value *Begin = StartOf(Own), *End = StartOf(B.CreateAdd(Own, One));
  B.CreateStore(B.CreateAdd(First, Begin), Lower);
  B.CreateStore(B.CreateSub(B.CreateAdd(First, End), One), Upper);
  B.CreateStore(B.CreateZExt(B.CreateAnd(B.CreateICmpEQ(End, Trips),
                                         B.CreateICmpNE(Begin, End)),
                             B.getInt32Ty()),
                IsLast);
}

/// Any thread may take any chunk, so the first takes all.
void Rewriter::takeOneChunk(CallBase &Start, BasicBlock &Chunks) {
  constexpr unsigned First = 3, Last = 4;
  for (Instruction &I : Chunks) {
    if (teamCall(I) != TeamCall::NextChunk)
      continue;
    B.SetInsertPoint(&I);
    auto Result = [&](unsigned Index) {
      return cast<CallBase>(I).getArgOperand(Index - 1);
    };
    B.CreateStore(resultOf(cast<CallBase>(I)), Result(StaticBounds::IsLast));
    B.CreateStore(Start.getArgOperand(First), Result(StaticBounds::Lower));
    B.CreateStore(Start.getArgOperand(Last), Result(StaticBounds::Upper));
  }
}

Value *Rewriter::resultOf(CallBase &Call) {
  switch (teamCall(Call)) {
  case TeamCall::ThreadNumber:
    return Number;
  case TeamCall::TeamSize:
    return Size;
  case TeamCall::Reduce:
    return B.getInt32(1);
  case TeamCall::NextChunk:
  case TeamCall::Once:
    return B.CreateZExt(B.CreateIsNull(Number), Call.getType());
  default:
    return Constant::getNullValue(Call.getType());
  }
}

bool Rewriter::run(ArrayRef<SharedLoop> Shared) {
  SmallVector<BasicBlock *, 2> ChunkHeaders;
  for (const SharedLoop &Each : Shared) {
    markShared(*Each.Iterations);
    if (teamCall(*Each.Start) == TeamCall::StaticLoop)
      divideEvenly(*Each.Start);
    else
      takeOneChunk(*Each.Start, *Each.Chunks->getHeader());
    if (Each.Chunks)
      ChunkHeaders.push_back(Each.Chunks->getHeader());
  }
  if (!all_of(ChunkHeaders, runOnlyOnce))
    return false;

  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (teamCall(I) != TeamCall::None && teamCall(I) != TeamCall::Other)
      Calls.push_back(cast<CallBase>(&I));
  for (CallBase *Call : Calls) {
    if (auto *Invoke = dyn_cast<InvokeInst>(Call))
      Call = changeToCall(Invoke);
    B.SetInsertPoint(Call);
    // Threads outside this team may use the same lock.
    if (teamCall(*Call) == TeamCall::Critical) {
      Call->setArgOperand(1, B.CreateCall(F.getParent()->getOrInsertFunction(
                                              "__kmpc_global_thread_num",
                                              B.getInt32Ty(), B.getPtrTy()),
                                          Call->getArgOperand(0)));
      continue;
    }
    if (!Call->use_empty())
      Call->replaceAllUsesWith(resultOf(*Call));
    Call->eraseFromParent();
  }
  return true;
}

/// Copies a thread's function, with the team's size in place of its
/// identifiers.
static Function *copyWithSize(Function &Body) {
  ValueToValueMapTy Map;
  LLVMContext &C = Body.getContext();
  SmallVector<Type *> Parameters{Type::getInt32Ty(C)};
  append_range(Parameters,
               Body.getFunctionType()->params().drop_front(ThreadIdentifiers));
  Function *F = Function::Create(
      FunctionType::get(Type::getVoidTy(C), Parameters, false),
      GlobalValue::InternalLinkage, "offload.team", Body.getParent());
  for (Argument &Old : Body.args())
    if (Old.getArgNo() < ThreadIdentifiers)
      Map[&Old] = PoisonValue::get(Old.getType());
    else
      Map[&Old] = F->getArg(Old.getArgNo() - ThreadIdentifiers + 1);
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(F, &Body, Map, CloneFunctionChangeType::GlobalChanges,
                    Returns);
  for (Instruction &I : make_early_inc_range(instructions(*F)))
    if (auto *Load = dyn_cast<LoadInst>(&I);
        Load && isa<PoisonValue>(Load->getPointerOperand())) {
      Load->replaceAllUsesWith(Constant::getNullValue(Load->getType()));
      Load->eraseFromParent();
    }
  return F;
}

/// Puts the whole body in a loop over the threads, and returns its counter.
static Value *repeatForEachThread(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : Entry)
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
  BasicBlock *Body = Entry.splitBasicBlock(Entry.begin());
  for (AllocaInst *Slot : Slots)
    Slot->moveBefore(Entry, Entry.getTerminator()->getIterator());
  BasicBlock *Next = BasicBlock::Create(F.getContext(), "", &F);
  for (BasicBlock &Block : F)
    if (isa_and_nonnull<ReturnInst>(Block.getTerminator())) {
      Block.getTerminator()->eraseFromParent();
      BranchInst::Create(Next, &Block);
    }
  BasicBlock *Done = BasicBlock::Create(F.getContext(), "", &F);
  ReturnInst::Create(F.getContext(), Done);

  IRBuilder<> B(Body, Body->begin());
  PHINode *Number = B.CreatePHI(B.getInt32Ty(), 2);
  B.SetInsertPoint(Next);
  Value *Following = B.CreateNSWAdd(Number, B.getInt32(1));
  LLVMContext &C = F.getContext();
  B.CreateCondBr(B.CreateICmpSLT(Following, F.getArg(0)), Body, Done)
      ->setMetadata(
          LLVMContext::MD_loop,
          makePostTransformationMetadata(
              C, nullptr, {}, {MDNode::get(C, MDString::get(C, TeamOption))}));
  Number->addIncoming(B.getInt32(0), &Entry);
  Number->addIncoming(Following, Next);
  return Number;
}

static void splitCollapsedLoops(Function &F, Session &S) {
  // A split loop is the inner one of the next round. Both keep the mark.
  for (bool Changed = true; std::exchange(Changed, false);) {
    SmallVector<BasicBlock *> Headers;
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    for (Loop *L : Loops.getLoopsInPreorder())
      if (wasShared(*L))
        Headers.push_back(L->getHeader());
    for (BasicBlock *Header : Headers)
      Changed |= splitCollapsedLoop(Header);
    simplifyForAnalysis(F, S);
  }
}

SequentialTeam offload::makeSequential(CallBase &Fork, Callees &Called,
                                       Session &S) {
  const CalleeBody *Thread = Called.bodyOf(*forkedFunction(Fork));
  if (!Thread || Thread->HasRegions || Thread->Size > limits::InlinedTotal)
    return {};
  // Callees may have constructs of their own, or ask for the thread's number.
  Function *Whole = privateCopy(*Thread->Code);
  Called.inlineKept(*Whole);
  S.Passes.simplify(*Whole);
  SequentialTeam Team;
  if (ThreadBody Facts(*Whole); Facts.isUnderstood() && !Facts.Shared.empty()) {
    Team.DependsOnSize = Facts.dependsOnTeamSize();
    if (!Team.DependsOnSize ||
        Facts.mayRunInTurn(exclusiveParameters(Fork, *Whole)))
      Team.Code = copyWithSize(*Whole);
  }
  Whole->eraseFromParent();
  if (!Team.Code)
    return {};

  Function &F = *Team.Code;
  copySourceName(*Fork.getFunction(), F);
  Type *Int = F.getArg(0)->getType();
  Value *Number = ConstantInt::get(Int, 0), *Size = ConstantInt::get(Int, 1);
  if (Team.DependsOnSize) {
    Number = repeatForEachThread(F);
    Size = F.getArg(0);
  }
  if (!Rewriter(F, Number, Size).run(ThreadBody(F).Shared)) {
    F.eraseFromParent();
    return {};
  }
  // The second round finds the private variables that the first has freed from
  // the list of a reduction.
  simplifyForAnalysis(F, S);
  simplifyForAnalysis(F, S);
  splitCollapsedLoops(F, S);
  return Team;
}
