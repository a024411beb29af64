//===- Coherence.cpp - Keep the host's view of memory current -------------===//

#include "CodeGen/Host/Coherence.h"
#include "Region/Instrumentation.h"
#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Region/Regions.h"
#include "Scratch/Scratch.h"
#include "Support/Compat.h"
#include "Support/Limits.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

namespace {

/// A load, a store, or one side of a short memcpy, such as a struct's copy.
struct Touch {
  Instruction *Inst;
  unsigned Operand; ///< The address.
  uint64_t Bytes;
  bool Writes;

  Value *address() const { return Inst->getOperand(Operand); }
};

class Instrumenter {
public:
  explicit Instrumenter(HostFunction &H)
      : H(H), RT(H.RT), F(H.F), Layout(F.getDataLayout()) {}
  void run();

private:
  /// A range that is asked for once, before a loop.
  struct Hoisted {
    Instruction *Before;
    Touch Access;
    Value *Begin, *Bytes;
  };

  bool holdsUnit(const Loop &L) const;
  bool isOurs(const CallBase &Call) const;
  bool isOpaque(const Instruction &I) const;
  bool needsCalls(Instruction &I);
  bool mayBeShared(const Value *Pointer);
  SmallVector<Touch, 2> touchesOf(Instruction &I);
  bool hasTooManyRequests(Loop &L, ScalarEvolution &SE);
  void versionLoops();
  bool hoist(const Touch &Access, Loop &Outermost, LoopInfo &Loops,
             ScalarEvolution &SE);
  void acquire(Instruction *Before, Instruction &For, Value *Begin,
               Value *Bytes, bool Writes);
  void acquireThroughWindow(const Touch &Access, Instruction *Reset);
  void instrumentCall(CallBase &Call, bool InLoop);
  void instrumentIntrinsic(IntrinsicInst &Call);
  void instrumentAllocation(CallBase &Call, CallKind Kind);
  void flushOnUnwind(CallInst &Call);
  void surround(Instruction &Opaque, bool Flush);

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

bool Instrumenter::isOurs(const CallBase &Call) const {
  Function *Callee = Call.getCalledFunction();
  return Callee && (H.UnitEntries.contains(Callee) ||
                    is_contained({"__offload_serial_loop", "__offload_pace",
                                  "__offload_sample", "__offload_verify",
                                  "__offload_flush"},
                                 Callee->getName()));
}

/// Whether it may run code that we cannot see, or wait for a thread that does.
bool Instrumenter::isOpaque(const Instruction &I) const {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.isAtomic();
  return isa<CallInst, InvokeInst>(Call) && !isa<IntrinsicInst>(Call) &&
         markerKind(I) == Marker::None && !isOurs(*Call) &&
         classifyCall(*Call) == CallKind::Unknown;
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
  if (isOurs(*Call) ||
      (isa<IntrinsicInst>(Call) && Call->onlyAccessesInaccessibleMemory() &&
       !Call->doesNotReturn()))
    return false;
  CallKind Kind = classifyCall(*Call);
  return Call->getIntrinsicID() == Intrinsic::stackrestore ||
         (Kind != CallKind::Harmless &&
          (Kind != CallKind::Math || Call->isNoBuiltin() ||
           any_of(Call->args(),
                  [](Value *V) { return V->getType()->isPointerTy(); })));
}

static constexpr uint64_t SmallMove = 256;

/// Empty unless the instruction is a plain access.
SmallVector<Touch, 2> Instrumenter::touchesOf(Instruction &I) {
  if (I.isAtomic() || I.isVolatile())
    return {};
  if (isa<LoadInst, StoreInst>(I))
    return {{&I, isa<StoreInst>(I),
             Layout.getTypeStoreSize(getLoadStoreType(&I)), isa<StoreInst>(I)}};
  auto *Move = dyn_cast<MemIntrinsic>(&I);
  auto *Length = Move ? dyn_cast<ConstantInt>(Move->getLength()) : nullptr;
  if (!Length || Length->isZero() || Length->getZExtValue() > SmallMove)
    return {};
  SmallVector<Touch, 2> Sides{{&I, 0, Length->getZExtValue(), true}};
  if (isa<MemTransferInst>(Move))
    Sides.push_back({&I, 1, Length->getZExtValue(), false});
  return Sides;
}

/// Each access at a place that depends on data carries a window through the
/// loop, and the time that LLVM needs for those grows much faster than their
/// number.
bool Instrumenter::hasTooManyRequests(Loop &L, ScalarEvolution &SE) {
  unsigned Requests = 0, Scattered = 0;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (!needsCalls(I))
        continue;
      for (const Touch &Access : touchesOf(I)) {
        const SCEV *Address = SE.getSCEV(Access.address());
        Scattered +=
            !isa<SCEVAddRecExpr>(Address) && !SE.isLoopInvariant(Address, &L);
      }
      if (++Requests > limits::HostRequests || Scattered > limits::HostWindows)
        return true;
    }
  return false;
}

/// A loop without units leaves nothing on a device. If nothing is there when it
/// starts, it runs exactly as written.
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
  SmallVector<Instruction *> Flushes;
  {
    Evolution Of(F, Dominators, Loops);
    erase_if(Chosen, [&](Loop *L) {
      if (!hasTooManyRequests(*L, Of.SE))
        return false;
      Flushes.push_back(L->getLoopPreheader()->getTerminator());
      H.Current.insert(L->block_begin(), L->block_end());
      return true;
    });
  }
  for (Loop *L : Chosen) {
    Instruction *Jump = L->getLoopPreheader()->getTerminator();
    LoopCopy Careful = copyLoop(*L);
    H.Current.insert(L->block_begin(), L->block_end());
    IRBuilder<> B(Jump);
    B.CreateCondBr(B.CreateIsNull(B.CreateLoad(B.getInt64Ty(), H.Frame)),
                   L->getHeader(), Careful.Entry);
    Jump->eraseFromParent();
  }
  for (Instruction *Jump : Flushes)
    H.flush(Jump);
  H.S.Passes.normalizeLoops(F);
}

/// Plans one request for all that the access touches, outside as many loops as
/// their trip counts allow.
bool Instrumenter::hoist(const Touch &Access, Loop &Outermost, LoopInfo &Loops,
                         ScalarEvolution &SE) {
  const SCEV *Least = SE.getSCEV(Access.address());
  BasicBlock *Block = Access.Inst->getParent();
  Type *Word = SE.getEffectiveSCEVType(Least->getType());
  const SCEV *Bytes = SE.getConstant(Word, Access.Bytes);
  SCEVExpander Expander = makeExpander(SE);
  Instruction *Before = nullptr;
  for (Loop *L = Loops.getLoopFor(Block); Outermost.contains(L);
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
      if (L->getExitingBlock() == L->getHeader() && Block != L->getHeader())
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
    Ranges.push_back({Before, Access,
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
void Instrumenter::acquireThroughWindow(const Touch &Access,
                                        Instruction *Reset) {
  IRBuilder<> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  Type *Word = B.getInt64Ty();
  Value *Begin = B.CreateAlloca(Word), *Starts = B.CreateAlloca(Word);
  B.SetInsertPoint(Reset);
  B.CreateStore(B.getInt64(0), Begin);
  B.CreateStore(B.getInt64(0), Starts);

  B.SetInsertPoint(Access.Inst);
  Value *Address = Access.address();
  uint64_t Bytes = Access.Bytes;
  Value *Distance =
      B.CreateSub(B.CreatePtrToInt(Address, Word), B.CreateLoad(Word, Begin));
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateICmpUGE(Distance, B.CreateLoad(Word, Starts)),
      Access.Inst->getIterator(), false,
      MDBuilder(F.getContext()).createUnlikelyBranchWeights()));
  Value *Window = RT.call(B, "acquire_window",
                          {H.Frame, Address, B.getInt64(Bytes),
                           B.getInt64(modeFor(Access.Writes)),
                           RT.site(Access.Inst->getDebugLoc(), F)},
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

/// Where the program goes on when the instruction has completed.
static Instruction *pointAfter(Instruction &I) {
  auto *Invoke = dyn_cast<InvokeInst>(&I);
  if (!Invoke)
    return I.getNextNode();
  return SplitBlockPredecessors(Invoke->getNormalDest(), Invoke->getParent(),
                                "")
      ->getTerminator();
}

/// Unknown code may protect pages, and its regions may leave mapped data on a
/// device. Code that has already asked for its memory needs that flushed.
void Instrumenter::surround(Instruction &Opaque, bool Flush) {
  IRBuilder<> B(&Opaque);
  if (!H.Units.empty())
    B.CreateStore(B.getInt64(0),
                  H.inFrame(B, offsetof(abi::Frame, KnowsPages)));
  if (!isOpaque(Opaque) ||
      isa_and_nonnull<UnreachableInst>(Opaque.getNextNode()))
    return;
  H.resume(pointAfter(Opaque), Opaque.getDebugLoc(), Flush);
}

/// A new block may sit where freed memory, still known to a device, used to be.
void Instrumenter::instrumentAllocation(CallBase &Call, CallKind Kind) {
  H.ifResident(pointAfter(Call), [&](IRBuilder<> &B) {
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
  CallKind Kind = classifyCall(Call);
  auto Argument = [&](unsigned Index) { return Call.getArgOperand(Index); };
  auto Site = [&] { return RT.site(Call.getDebugLoc(), F); };
  if (std::optional<LibraryCall> Named = asLibraryCall(Call))
    H.ifResident(&Call, [&](IRBuilder<> &B) {
      RT.call(B, "library_call",
              {H.Frame, Named->Callee ? Named->Callee : RT.null(),
               B.getInt64(Named->Use),
               Named->Stream ? Named->Stream : RT.null(), Site()});
    });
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

void Instrumenter::run() {
  versionLoops();
  Regions Found(F);
  // Each with the place where its outermost loop without units is entered.
  SmallVector<std::pair<Touch, Instruction *>> Accesses;
  SmallVector<std::pair<Instruction *, Instruction *>> Others;
  // Each with whether the code after it has asked for its memory beforehand.
  SmallVector<std::pair<Instruction *, bool>> Opaque;
  SmallVector<BasicBlock *> Pads;
  {
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    Evolution Of(F, Dominators, Loops);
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
      Instruction *LoopEntry =
          Outermost ? Outermost->getLoopPreheader()->getTerminator() : nullptr;
      for (Instruction *I : to_vector(make_pointer_range(Block))) {
        auto *Call = dyn_cast<CallBase>(I);
        if (isOpaque(*I) ||
            (Call && is_contained({CallKind::Deallocate, CallKind::Reallocate},
                                  classifyCall(*Call))))
          Opaque.push_back({I, Outermost || H.Current.contains(&Block)});
        if (!needsCalls(*I))
          continue;
        SmallVector<Touch, 2> Touches = touchesOf(*I);
        if (Touches.empty())
          Others.push_back({I, LoopEntry});
        for (const Touch &Access : Touches)
          if (mayBeShared(Access.address()) &&
              !(Outermost && hoist(Access, *Outermost, Loops, Of.SE)))
            Accesses.push_back({Access, LoopEntry});
      }
    }
  }

  for (BasicBlock *Pad : Pads) {
    Instruction *First = &*Pad->getFirstInsertionPt();
    H.resume(First, First->getDebugLoc(), /*Flush=*/false);
    H.flush(First);
  }
  // Before any request goes in front of the instructions that follow these.
  for (auto [I, HasAsked] : Opaque)
    surround(*I, HasAsked);
  for (auto [I, LoopEntry] : Others)
    if (auto *Call = dyn_cast<CallBase>(I))
      instrumentCall(*Call, LoopEntry);
    else
      H.flush(I);
  for (Hoisted &Range : Ranges)
    acquire(Range.Before, *Range.Access.Inst, Range.Begin, Range.Bytes,
            Range.Access.Writes);
  for (auto [Access, LoopEntry] : Accesses)
    if (LoopEntry)
      acquireThroughWindow(Access, LoopEntry);
    else
      acquire(Access.Inst, *Access.Inst, Access.address(),
              RT.word(Access.Bytes), Access.Writes);
  for (Instruction *Call : concat<Instruction *>(Found.Enters, Found.Exits))
    H.lowerMarker(Call);
}

void offload::insertCoherence(HostFunction &H) { Instrumenter(H).run(); }

void offload::redirectControls(Runtime &RT) {
  for (CallBase *Call : controlCalls(RT.M)) {
    if (!canCallRuntime(*Call->getFunction()))
      continue;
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
