//===- Coherence.cpp - Keep the host's view of memory current -------------===//

#include "Host/Coherence.h"
#include "Analysis/Scratch.h"
#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Region/Regions.h"
#include "Support/Compat.h"
#include "Support/Source.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

HostFunction::HostFunction(Function &F, Session &S, Runtime &RT)
    : F(F), S(S), RT(RT) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  Frame = B.CreateAlloca(ArrayType::get(B.getInt64Ty(), sizeof(abi::Frame) / 8),
                         nullptr, "offload.frame");
  B.SetInsertPointPastAllocas(&F);
  B.CreateStore(B.getInt64(0), Frame);
  Own.insert(Frame);
}

void HostFunction::ifResident(Instruction *Before,
                              function_ref<void(IRBuilder<> &)> Then) {
  IRBuilder<> B(Before);
  Value *Resident = B.CreateIsNotNull(B.CreateLoad(B.getInt64Ty(), Frame));
  B.SetInsertPoint(
      SplitBlockAndInsertIfThen(Resident, Before->getIterator(), false));
  Then(B);
}

void HostFunction::flush(Instruction *Before) {
  ifResident(Before, [&](IRBuilder<> &B) {
    RT.call(B, "flush", {Frame, RT.site(Before->getDebugLoc(), F)});
  });
}

namespace {

class Instrumenter {
public:
  explicit Instrumenter(HostFunction &H)
      : H(H), RT(H.RT), F(H.F), Layout(F.getDataLayout()) {}
  void run();

private:
  /// A range that is asked for once, before a loop.
  struct Hoisted {
    Instruction *Before, *Access;
    Value *Begin, *Bytes;
  };

  bool holdsUnit(const Loop &L) const;
  bool needsCalls(Instruction &I);
  bool mayBeShared(const Value *Pointer);
  void versionLoops();
  bool hoist(Instruction &Access, Loop &Outermost, LoopInfo &Loops,
             ScalarEvolution &SE);
  void acquire(Instruction *Before, Instruction &For, Value *Begin,
               Value *Bytes, bool Writes);
  void acquireThroughWindow(Instruction &Access, Instruction *Reset);
  void instrumentCall(CallBase &Call, bool InLoop);
  void instrumentIntrinsic(IntrinsicInst &Call);
  void instrumentAllocation(CallBase &Call, CallKind Kind);
  void flushOnUnwind(CallInst &Call);
  void lowerMarkers(Regions &Found);

  HostFunction &H;
  Runtime &RT;
  Function &F;
  const DataLayout &Layout;
  DenseMap<const Value *, bool> Shared;
  SmallVector<Hoisted> Ranges;
  BasicBlock *Cleanup = nullptr;
};

} // namespace

bool Instrumenter::holdsUnit(const Loop &L) const {
  return any_of(H.UnitEntries, [&](Function *Entry) {
    return L.contains(cast<Instruction>(Entry->user_back()));
  });
}

/// A unit reaches only memory whose address it was passed.
bool Instrumenter::mayBeShared(const Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer, 0);
  if (const auto *Global = dyn_cast<GlobalVariable>(Object))
    return !Global->isConstant();
  if (!isa<AllocaInst>(Object))
    return Pointer->getType()->getPointerAddressSpace() == 0;
  auto [Known, New] = Shared.try_emplace(Object);
  if (New)
    Known->second = !H.Own.contains(Object) && mayEscape(Object);
  return Known->second;
}

bool Instrumenter::needsCalls(Instruction &I) {
  if (H.Current.contains(I.getParent()) || markerKind(I) != Marker::None)
    return false;
  if (I.isAtomic() || I.isVolatile())
    return true;
  if (isa<LoadInst, StoreInst>(I))
    return mayBeShared(getLoadStorePointerOperand(&I));
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.mayReadOrWriteMemory();
  if (I.isLifetimeStartOrEnd())
    return Call->getIntrinsicID() == Intrinsic::lifetime_end &&
           mayBeShared(lifetimeObject(*Call));
  Function *Callee = Call->getCalledFunction();
  if (Callee && (H.UnitEntries.contains(Callee) ||
                 is_contained({"__offload_serial_loop", "__offload_verify",
                               "__offload_flush"},
                              Callee->getName())))
    return false;
  CallKind Kind = classifyCall(*Call);
  return Call->getIntrinsicID() == Intrinsic::stackrestore ||
         (Kind != CallKind::Harmless &&
          (Kind != CallKind::Math || any_of(Call->args(), [](Value *V) {
             return V->getType()->isPointerTy();
           })));
}

/// A loop without units cannot put anything on a device. If nothing is there
/// when it starts, it runs exactly as written.
void Instrumenter::versionLoops() {
  H.S.Passes.normalizeLoops(F);
  Regions Found(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<Loop *> Chosen;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (Found.contains(*L) && L->isLoopSimplifyForm() && L->isSafeToClone() &&
        !holdsUnit(*L) && (Chosen.empty() || !Chosen.back()->contains(L)) &&
        any_of(L->blocks(), [&](BasicBlock *Block) {
          return any_of(*Block, [&](Instruction &I) { return needsCalls(I); });
        }))
      Chosen.push_back(L);
  for (Loop *L : Chosen) {
    Instruction *Jump = L->getLoopPreheader()->getTerminator();
    LoopCopy Careful = copyLoop(*L);
    H.Current.insert(L->block_begin(), L->block_end());
    IRBuilder<> B(Jump);
    B.CreateCondBr(B.CreateIsNull(B.CreateLoad(B.getInt64Ty(), H.Frame)),
                   L->getHeader(), Careful.Entry);
    Jump->eraseFromParent();
  }
  H.S.Passes.normalizeLoops(F);
}

/// Plans one request for all that the access touches, outside as many loops as
/// their trip counts allow.
bool Instrumenter::hoist(Instruction &Access, Loop &Outermost, LoopInfo &Loops,
                         ScalarEvolution &SE) {
  const SCEV *Least = SE.getSCEV(getLoadStorePointerOperand(&Access));
  Type *Word = SE.getEffectiveSCEVType(Least->getType());
  const SCEV *Bytes =
      SE.getConstant(Word, Layout.getTypeStoreSize(getLoadStoreType(&Access)));
  SCEVExpander Expander = makeExpander(SE);
  Instruction *Before = nullptr;
  for (Loop *L = Loops.getLoopFor(Access.getParent()); Outermost.contains(L);
       L = L->getParentLoop()) {
    const SCEV *First = Least, *Length = Bytes;
    if (!SE.isLoopInvariant(Least, L)) {
      const auto *Walk = dyn_cast<SCEVAddRecExpr>(Least);
      const SCEV *Trips = SE.getBackedgeTakenCount(L);
      if (!Walk || Walk->getLoop() != L || !Walk->isAffine() ||
          isa<SCEVCouldNotCompute>(Trips))
        break;
      // Asking for a column would bring the whole matrix.
      const SCEV *Step = Walk->getOperand(1);
      const auto *Small = dyn_cast<SCEVConstant>(Step);
      if (!Before && (!Small || Small->getAPInt().abs().ugt(256)))
        break;
      Trips = SE.getTruncateOrZeroExtend(Trips, Word);
      const SCEV *One = SE.getOne(Word);
      if (L->getExitingBlock() == L->getHeader() &&
          Access.getParent() != L->getHeader())
        Trips = SE.getMinusSCEV(SE.getUMaxExpr(Trips, One), One);
      const SCEV *Reach = SE.getMulExpr(Step, Trips);
      First = SE.getAddExpr(Walk->getStart(),
                            SE.getSMinExpr(Reach, SE.getZero(Word)));
      Length = SE.getAddExpr(Bytes, SE.getAbsExpr(Reach, false));
    }
    Instruction *At = L->getLoopPreheader()
                          ? L->getLoopPreheader()->getTerminator()
                          : nullptr;
    if (!At || !SE.isLoopInvariant(Length, L) ||
        !Expander.isSafeToExpandAt(First, At) ||
        !Expander.isSafeToExpandAt(Length, At))
      break;
    Least = First;
    Bytes = Length;
    Before = At;
  }
  if (Before)
    Ranges.push_back({Before, &Access,
                      Expander.expandCodeFor(Least, nullptr, Before),
                      Expander.expandCodeFor(Bytes, nullptr, Before)});
  return Before;
}

static abi::Word modeFor(bool Writes) {
  return Writes ? abi::ModeRead | abi::ModeWrite : abi::ModeRead;
}

void Instrumenter::acquire(Instruction *Before, Instruction &For, Value *Begin,
                           Value *Bytes, bool Writes) {
  if (mayBeShared(Begin))
    H.ifResident(Before, [&](IRBuilder<> &B) {
      RT.call(B, "acquire",
              {H.Frame, B.CreateFreeze(Begin), B.CreateFreeze(Bytes),
               B.getInt64(modeFor(Writes)), RT.site(For.getDebugLoc(), F)});
    });
}

/// Remembers, from Reset on, the widest range around the address that is
/// current.
void Instrumenter::acquireThroughWindow(Instruction &Access,
                                        Instruction *Reset) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  Type *Word = B.getInt64Ty();
  Value *Begin = B.CreateAlloca(Word), *Starts = B.CreateAlloca(Word);
  B.SetInsertPoint(Reset);
  B.CreateStore(B.getInt64(0), Begin);
  B.CreateStore(B.getInt64(0), Starts);

  B.SetInsertPoint(&Access);
  Value *Address = getLoadStorePointerOperand(&Access);
  uint64_t Bytes = Layout.getTypeStoreSize(getLoadStoreType(&Access));
  Value *Distance =
      B.CreateSub(B.CreatePtrToInt(Address, Word), B.CreateLoad(Word, Begin));
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateICmpUGE(Distance, B.CreateLoad(Word, Starts)),
      Access.getIterator(), false,
      MDBuilder(F.getContext()).createUnlikelyBranchWeights()));
  Value *Window = RT.call(B, "acquire_window",
                          {H.Frame, Address, B.getInt64(Bytes),
                           B.getInt64(modeFor(isa<StoreInst>(Access))),
                           RT.site(Access.getDebugLoc(), F)},
                          StructType::get(Word, Word));
  B.CreateStore(B.CreateExtractValue(Window, 0), Begin);
  B.CreateStore(B.CreateBinaryIntrinsic(Intrinsic::usub_sat,
                                        B.CreateExtractValue(Window, 1),
                                        B.getInt64(Bytes - 1)),
                Starts);
}

/// An exception that leaves the function must find everything written back.
void Instrumenter::flushOnUnwind(CallInst &Call) {
  if (!Cleanup) {
    IRBuilder<> B(Cleanup = BasicBlock::Create(F.getContext(), "", &F));
    if (!F.hasPersonalityFn())
      F.setPersonalityFn(cast<Constant>(
          RT.M.getOrInsertFunction("__gxx_personality_v0",
                                   FunctionType::get(B.getInt32Ty(), true))
              .getCallee()));
    LandingPadInst *Pad =
        B.CreateLandingPad(StructType::get(B.getPtrTy(), B.getInt32Ty()), 0);
    Pad->setCleanup(true);
    H.flush(B.CreateResume(Pad));
  }
  changeToInvokeAndSplitBasicBlock(&Call, Cleanup);
}

/// A new block may sit where freed memory, still known to a device, used to be.
void Instrumenter::instrumentAllocation(CallBase &Call, CallKind Kind) {
  Instruction *After = Call.getNextNode();
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    After =
        SplitBlockPredecessors(Invoke->getNormalDest(), Invoke->getParent(), "")
            ->getTerminator();
  H.ifResident(After, [&](IRBuilder<> &B) {
    Value *Bytes = Call.getArgOperand(Kind == CallKind::Allocate ? 0 : 1);
    if (Kind == CallKind::AllocateZeros)
      Bytes = B.CreateMul(Bytes, Call.getArgOperand(0));
    RT.call(B, "forget",
            {H.Frame, &Call,
             B.CreateSelect(B.CreateIsNull(&Call), B.getInt64(0), Bytes)});
  });
}

void Instrumenter::instrumentIntrinsic(IntrinsicInst &Call) {
  H.ifResident(&Call, [&](IRBuilder<> &B) {
    if (Call.getIntrinsicID() == Intrinsic::stackrestore) {
      Value *Top = B.CreateStackSave();
      RT.call(B, "forget",
              {H.Frame, Top,
               B.CreatePtrDiff(B.getInt8Ty(), Call.getArgOperand(0), Top)});
    } else if (auto *Slot = dyn_cast<AllocaInst>(lifetimeObject(Call));
               Slot && Slot->getAllocationSize(Layout)) {
      RT.call(B, "forget",
              {H.Frame, Slot, B.getInt64(*Slot->getAllocationSize(Layout))});
    }
  });
}

void Instrumenter::instrumentCall(CallBase &Call, bool InLoop) {
  constexpr uint64_t SmallMove = 256;
  CallKind Kind = classifyCall(Call);
  auto Argument = [&](unsigned Index) { return Call.getArgOperand(Index); };
  auto Site = [&] { return RT.site(Call.getDebugLoc(), F); };
  switch (Kind) {
  case CallKind::Unknown:
    return H.flush(&Call);
  case CallKind::Harmless:
    return instrumentIntrinsic(cast<IntrinsicInst>(Call));
  case CallKind::Copy:
  case CallKind::Fill: {
    auto *Known = dyn_cast<ConstantInt>(Argument(2));
    if (InLoop || !isa<CallInst>(Call) || !Call.use_empty() ||
        !mayBeShared(Argument(0)) ||
        (Known && Known->getZExtValue() <= SmallMove)) {
      if (Kind == CallKind::Copy)
        acquire(&Call, Call, Argument(1), Argument(2), false);
      return acquire(&Call, Call, Argument(0), Argument(2), true);
    }
    Instruction *There = nullptr, *Here = nullptr;
    IRBuilder<> B(&Call);
    SplitBlockAndInsertIfThenElse(
        B.CreateIsNotNull(B.CreateLoad(B.getInt64Ty(), H.Frame)),
        Call.getIterator(), &There, &Here);
    B.SetInsertPoint(There);
    RT.call(B, Kind == CallKind::Copy ? "copy" : "fill",
            {H.Frame, Argument(0), Argument(1), Argument(2), Site()});
    return Call.moveBefore(*Here->getParent(), Here->getIterator());
  }
  case CallKind::Deallocate:
  case CallKind::Reallocate:
    H.ifResident(&Call, [&](IRBuilder<> &B) {
      RT.call(B, "release",
              {H.Frame, Argument(0), Call.getCalledOperand(),
               B.getInt64(Kind == CallKind::Reallocate), Site()});
    });
    return;
  case CallKind::Allocate:
  case CallKind::AllocateZeros:
  case CallKind::AllocateAligned:
    instrumentAllocation(Call, Kind);
    break;
  default:
    for (unsigned Index = 0; Index < Call.arg_size(); ++Index) {
      PointerUse Use = pointerUse(Call, Index);
      if (Use.Kind == PointerUse::String && mayBeShared(Argument(Index)))
        H.ifResident(&Call, [&](IRBuilder<> &B) {
          RT.call(B, "acquire_string", {H.Frame, Argument(Index), Site()});
        });
      else if (Use.Kind == PointerUse::Read || Use.Kind == PointerUse::Write)
        acquire(&Call, Call, Argument(Index),
                Use.LengthArgument < 0 ? RT.word(Use.Bytes)
                                       : Argument(Use.LengthArgument),
                Use.Kind == PointerUse::Write);
    }
  }
  if (isa<CallInst>(Call) && !Call.doesNotThrow() &&
      Call.getCalledFunction()->getName().starts_with("_Z"))
    flushOnUnwind(cast<CallInst>(Call));
}

void Instrumenter::lowerMarkers(Regions &Found) {
  for (Instruction *Call : concat<Instruction *>(Found.Enters, Found.Exits)) {
    IRBuilder<> B(Call);
    auto [File, Line] = sourceLine(Call->getDebugLoc(), F);
    if (markerKind(*Call) == Marker::Exit)
      RT.call(B, "exit", H.Frame);
    else
      RT.call(B, "enter",
              {H.Frame,
               RT.record({RT.word(abi::AbiVersion), RT.text(File),
                          RT.word(Line), RT.text(sourceName(F)), RT.null()},
                         /*Writable=*/true)});
    Call->eraseFromParent();
  }
}

void Instrumenter::run() {
  versionLoops();
  Regions Found(F);
  // For each instruction, where its outermost loop without units is entered.
  SmallVector<std::pair<Instruction *, Instruction *>> Pending;
  SmallVector<BasicBlock *> Pads;
  {
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    TargetLibraryInfoImpl Facts{Triple(RT.M.getTargetTriple())};
    TargetLibraryInfo Library(Facts);
    AssumptionCache Assumptions(F);
    ScalarEvolution SE(F, Library, Assumptions, Dominators, Loops);
    for (BasicBlock &Block : F) {
      if (Block.isLandingPad() && Found.followsUnwinding(&Block))
        Pads.push_back(&Block);
      if (!Found.contains(&Block))
        continue;
      Loop *Outermost = nullptr;
      for (Loop *L = Loops.getLoopFor(&Block);
           L && L->getLoopPreheader() && Found.contains(*L) && !holdsUnit(*L);
           L = L->getParentLoop())
        Outermost = L;
      for (Instruction *I : to_vector(make_pointer_range(Block))) {
        bool IsPlain =
            isa<LoadInst, StoreInst>(I) && !I->isAtomic() && !I->isVolatile();
        if (needsCalls(*I) &&
            !(IsPlain && Outermost && hoist(*I, *Outermost, Loops, SE)))
          Pending.push_back(
              {I, Outermost ? Outermost->getLoopPreheader()->getTerminator()
                            : nullptr});
      }
    }
  }

  for (BasicBlock *Pad : Pads)
    H.flush(&*Pad->getFirstInsertionPt());
  for (Hoisted &Range : Ranges)
    acquire(Range.Before, *Range.Access, Range.Begin, Range.Bytes,
            isa<StoreInst>(Range.Access));
  for (auto [I, LoopEntry] : Pending) {
    if (auto *Call = dyn_cast<CallBase>(I))
      instrumentCall(*Call, LoopEntry);
    else if (!isa<LoadInst, StoreInst>(I) || I->isAtomic() || I->isVolatile())
      H.flush(I);
    else if (LoopEntry)
      acquireThroughWindow(*I, LoopEntry);
    else
      acquire(I, *I, getLoadStorePointerOperand(I),
              RT.word(Layout.getTypeStoreSize(getLoadStoreType(I))),
              isa<StoreInst>(I));
  }
  lowerMarkers(Found);
}

void offload::insertCoherence(HostFunction &H) { Instrumenter(H).run(); }

void offload::redirectControls(Runtime &RT) {
  for (CallBase *Call : controlCalls(RT.M)) {
    if (auto *Invoke = dyn_cast<InvokeInst>(Call))
      Call = changeToCall(Invoke);
    StringRef Name = Call->getCalledFunction()->getName();
    Name.consume_front("offload_");
    IRBuilder<> B(Call);
    SmallVector<Value *, 4> Arguments(Call->args());
    Arguments.push_back(RT.site(Call->getDebugLoc(), *Call->getFunction()));
    RT.call(B, Name, Arguments);
    Call->eraseFromParent();
  }
}
