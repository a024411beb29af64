//===- Scheduling.cpp - Warps and barriers, with OpenCL's barrier ---------===//
//
// All threads of an OpenCL work-group must reach the same barriers. CUDA asks
// for less: threads may return early, and one warp may shuffle while the others
// are elsewhere.
//
//   if (threadIdx.x < 32)
//     sum += __shfl_down_sync(~0u, sum, 16);
//
// Such a kernel becomes a state machine. In each round, a thread that is free
// runs on to its next wait and says what it waits for. Then all threads meet in
// the scheduler (cudart/device/Threads.cu), which frees those that can go on:
//
//   do {
//     if (free) switch (place) { case 0: ... place = 1; break; case 1: ... }
//     free, result = schedule(place, kind, mask, value, lane);
//   } while (some thread of the block is alive);
//
// A kernel whose only waits are barriers that all threads provably reach
// together keeps its shape, and uses OpenCL's barrier.
//
//===----------------------------------------------------------------------===//

#include "Cuda/DeviceCode.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace offload;
using namespace offload::cuda;

namespace {
/// The arguments of WaitMarker.
enum WaitOperand { WaitKind, WaitMask, WaitValue, WaitLane };
} // namespace

static bool isCallOf(const Instruction &I, StringRef Prefix) {
  auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledFunction()->getName().starts_with(Prefix);
}

/// The blocks that only some threads of a block may run, or that they may run
/// different numbers of times.
static df_iterator_default_set<BasicBlock *>
divergentBlocks(Function &F, const MemoryUse &Memory) {
  PostDominatorTree Joins(F);
  df_iterator_default_set<BasicBlock *> Blocks;
  SmallSetVector<Instruction *, 32> Varying;
  for (Instruction &I : instructions(F))
    if (I.isAtomic() || I.isVolatile() || Memory.Private.contains(&I) ||
        isCallOf(I, "llvm.nvvm.read.ptx.sreg.tid."))
      Varying.insert(&I);
  for (size_t N = 0; N < Varying.size(); ++N) {
    Instruction *I = Varying[N];
    for (User *U : I->users())
      Varying.insert(cast<Instruction>(U));
    if (!I->isTerminator() || I->getNumSuccessors() < 2)
      continue;
    // Everything differs from the branch up to where its paths join.
    df_iterator_default_set<BasicBlock *> Seen;
    if (BasicBlock *Join = Joins[I->getParent()]->getIDom()->getBlock()) {
      Seen.insert(Join);
      for (PHINode &Phi : Join->phis())
        Varying.insert(&Phi);
    }
    for (BasicBlock *Next : successors(I))
      for (BasicBlock *Block : depth_first_ext(Next, Seen))
        if (Blocks.insert(Block).second)
          for (Instruction &Inside : *Block)
            Varying.insert(&Inside);
  }
  return Blocks;
}

/// Code from before CUDA 9 counts on a warp's threads moving in step, and marks
/// the shared memory through which they talk as volatile:
///
///   v[i] += v[i + 16];  v[i] += v[i + 8];
///
/// So a warp gathers before each such access. It also gathers at the end of
/// each loop in which it does, or a thread would overtake the others by
/// skipping to its next iteration.
static void keepWarpsInStep(Function &F, const MemoryUse &Memory,
                            const LoopInfo &Loops) {
  IRBuilder<> B(F.getContext());
  Type *Int = B.getInt32Ty();
  auto GatherBefore = [&](Instruction *I) {
    B.SetInsertPoint(I);
    Value *Zero = B.getInt32(0), *Kind = B.getInt32(cuda::abi::ForCompany);
    B.CreateCall(
        F.getParent()->getOrInsertFunction(WaitMarker, Int, Int, Int, Int, Int),
        {Kind, Zero, Zero, Zero});
  };
  SmallSetVector<Loop *, 4> Around;
  for (BasicBlock &Block : F) {
    bool Gathers = false, FollowsLoad = false;
    for (Instruction &I : Block) {
      if (isCallOf(I, WaitMarker)) {
        Gathers |= I.getOperand(WaitKind) == B.getInt32(cuda::abi::ForCompany);
        FollowsLoad = false;
      } else if (I.isVolatile() && Memory.Shared.contains(&I)) {
        if (!FollowsLoad || !isa<LoadInst>(I))
          GatherBefore(&I);
        FollowsLoad = isa<LoadInst>(I);
        Gathers = true;
      }
    }
    for (Loop *L = Loops.getLoopFor(&Block); L && Gathers;
         L = L->getParentLoop())
      Around.insert(L);
  }
  for (Loop *L : Around)
    if (BasicBlock *Latch = L->getLoopLatch())
      GatherBefore(Latch->getTerminator());
}

/// In an order in which a thread that is behind waits at an earlier place: each
/// block comes after those that lead to it, and each loop is kept together.
static SmallVector<CallInst *> waitsInOrder(Function &F,
                                            const LoopInfo &Loops) {
  DenseMap<BasicBlock *, SmallVector<unsigned, 4>> Keys;
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    Loop *L = Loops.getLoopFor(Block);
    if (L && L->getHeader() == Block)
      L = L->getParentLoop();
    SmallVector<unsigned, 4> Key = Keys.lookup(L ? L->getHeader() : nullptr);
    Key.push_back(Blocks.size());
    Keys[Block] = Key;
    Blocks.push_back(Block);
  }
  sort(Blocks, [&](BasicBlock *L, BasicBlock *R) { return Keys[L] < Keys[R]; });
  SmallVector<CallInst *> Waits;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (isCallOf(I, WaitMarker))
        Waits.push_back(cast<CallInst>(&I));
  return Waits;
}

/// Keeps in memory each value that is used after a wait. The accesses are
/// volatile, or the driver would carry every such value through every round.
static void spillAcrossWaits(Function &F) {
  DominatorTree Dominators(F);
  IRBuilder<> B(F.getContext());
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    Value *Slot = nullptr;
    Type *Stored = I->getType()->isIntegerTy(1) ? B.getInt8Ty() : I->getType();
    SmallDenseMap<BasicBlock *, Value *> Reloaded;
    for (Use &U : make_early_inc_range(I->uses())) {
      if (Dominators.dominates(I, U))
        continue;
      if (!Slot) {
        B.SetInsertPoint(&F.front().front());
        Slot = B.CreateAlloca(Stored);
      }
      auto *Phi = dyn_cast<PHINode>(U.getUser());
      BasicBlock *Block = Phi ? Phi->getIncomingBlock(U)
                              : cast<Instruction>(U.getUser())->getParent();
      Value *&Again = Reloaded[Block];
      if (!Again) {
        B.SetInsertPoint(Block->getFirstInsertionPt());
        Again = B.CreateTrunc(B.CreateLoad(Stored, Slot, /*isVolatile=*/true),
                              I->getType());
      }
      U.set(Again);
    }
    if (Slot) {
      B.SetInsertPoint(*I->getInsertionPointAfterDef());
      B.CreateStore(B.CreateZExt(I, Stored), Slot, /*isVolatile=*/true);
    }
  }
}

static void buildStateMachine(Function &F, ArrayRef<CallInst *> Waits) {
  LLVMContext &Context = F.getContext();
  BasicBlock *Start = &F.front();
  BasicBlock *Entry = BasicBlock::Create(Context, "entry", &F, Start);
  IRBuilder<> B(BranchInst::Create(Start, Entry));
  for (Instruction &I : make_early_inc_range(*Start))
    if (isa<AllocaInst>(I))
      I.moveBefore(*Entry, B.GetInsertPoint());
  Type *Int = B.getInt32Ty();
  auto Variable = [&](uint32_t Initial) {
    Value *Slot = B.CreateAlloca(Int);
    B.CreateStore(B.getInt32(Initial), Slot);
    return Slot;
  };
  // The first is the thread's status, which has its place above the kind.
  std::array<Value *, 4> Request = {Variable(0), Variable(0), Variable(0),
                                    Variable(0)};
  Value *Verdict = Variable(cuda::abi::Resume), *Result = Variable(0);

  SmallVector<std::pair<ConstantInt *, BasicBlock *>> Places;
  SmallVector<Instruction *> Pauses;
  for (CallInst *Wait : Waits) {
    uint64_t Kind =
        cast<ConstantInt>(Wait->getArgOperand(WaitKind))->getZExtValue();
    ConstantInt *Status =
        B.getInt32((Places.size() + 1) << cuda::abi::WaitKindBits | Kind);
    Wait->setArgOperand(WaitKind, Status);
    B.SetInsertPoint(Wait);
    for (auto [Argument, Slot] : zip(Wait->args(), Request))
      B.CreateStore(Argument, Slot);
    BasicBlock *Before = Wait->getParent();
    Places.emplace_back(Status, Before->splitBasicBlock(Wait));
    Pauses.push_back(Before->getTerminator());
    B.SetInsertPoint(Wait);
    Wait->replaceAllUsesWith(B.CreateLoad(Int, Result));
    Wait->eraseFromParent();
  }
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator())) {
      B.SetInsertPoint(Pauses.emplace_back(Block.getTerminator()));
      B.CreateStore(B.getInt32(cuda::abi::HasExited), Request[WaitKind]);
    }

  auto NewBlock = [&](StringRef Name) {
    return BasicBlock::Create(Context, Name, &F);
  };
  BasicBlock *Round = NewBlock("round"), *Dispatch = NewBlock("dispatch"),
             *Meet = NewBlock("meet"), *Done = NewBlock("done");
  for (Instruction *Pause : Pauses) {
    BranchInst::Create(Meet, Pause->getParent());
    Pause->eraseFromParent();
  }
  Entry->getTerminator()->setSuccessor(0, Round);

  B.SetInsertPoint(Round);
  B.CreateCondBr(
      B.CreateICmpEQ(B.CreateLoad(Int, Verdict), B.getInt32(cuda::abi::Resume)),
      Dispatch, Meet);
  B.SetInsertPoint(Dispatch);
  SwitchInst *Switch =
      B.CreateSwitch(B.CreateLoad(Int, Request[WaitKind]), Start);
  for (auto [Status, Block] : Places)
    Switch->addCase(Status, Block);

  B.SetInsertPoint(Meet);
  Value *Answer =
      B.CreateCall(F.getParent()->getFunction(Scheduler),
                   map_to_vector(Request, [&](Value *Slot) -> Value * {
                     return B.CreateLoad(Int, Slot);
                   }));
  Value *Next = B.CreateTrunc(B.CreateLShr(Answer, 32), Int);
  B.CreateStore(Next, Verdict);
  B.CreateStore(B.CreateTrunc(Answer, Int), Result);
  B.CreateCondBr(B.CreateICmpEQ(Next, B.getInt32(cuda::abi::BlockIsDone)), Done,
                 Round);
  B.SetInsertPoint(Done);
  B.CreateRetVoid();
  spillAcrossWaits(F);
}

bool cuda::scheduleThreads(Function &F) {
  MemoryUse Memory(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  keepWarpsInStep(F, Memory, Loops);
  SmallVector<CallInst *> Waits = waitsInOrder(F, Loops);
  if (Waits.empty())
    return false;
  auto Divergent = divergentBlocks(F, Memory);
  IRBuilder<> B(F.getContext());
  if (any_of(Waits, [&](CallInst *Wait) {
        return Wait->getArgOperand(WaitKind) !=
                   B.getInt32(cuda::abi::ForBlock) ||
               !Wait->use_empty() || Divergent.contains(Wait->getParent());
      })) {
    buildStateMachine(F, Waits);
    return true;
  }
  for (CallInst *Wait : Waits) {
    B.SetInsertPoint(Wait);
    B.CreateCall(
        F.getParent()->getOrInsertFunction(BarrierMarker, B.getVoidTy()));
    Wait->eraseFromParent();
  }
  return false;
}

bool cuda::useNativeWarps(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isCallOf(I, WaitMarker))
      continue;
    IRBuilder<> B(&I);
    Type *Int = B.getInt32Ty(), *Void = B.getVoidTy();
    auto Import = [&](StringRef Name, Type *Result,
                      ArrayRef<Value *> Arguments) {
      CallInst *Call =
          callFunction(B, ImportedIntrinsic + Name, Result, Arguments);
      Call->setCallingConv(CallingConv::SPIR_FUNC);
      Call->getCalledFunction()->setCallingConv(CallingConv::SPIR_FUNC);
      return Call;
    };
    Value *Mask = I.getOperand(WaitMask), *Own = I.getOperand(WaitValue),
          *Result;
    switch (cast<ConstantInt>(I.getOperand(WaitKind))->getZExtValue()) {
    case cuda::abi::ForBlock:
      Result = I.use_empty() ? callFunction(B, BarrierMarker, Void, {})
                             : Import("barrier0.popc", Int, Own);
      break;
    case cuda::abi::ForShuffle:
      Result = Import("shfl.sync.idx.i32", Int,
                      {Mask, Own, I.getOperand(WaitLane), B.getInt32(31)});
      break;
    case cuda::abi::ForVote:
      Result = I.use_empty() ? Import("bar.warp.sync", Void, Mask)
                             : Import("vote.ballot.sync", Int,
                                      {Mask, B.CreateIsNotNull(Own)});
      break;
    default:
      return false;
    }
    if (!I.use_empty())
      I.replaceAllUsesWith(Result);
    I.eraseFromParent();
  }
  return true;
}
