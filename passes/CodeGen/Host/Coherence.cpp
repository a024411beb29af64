//===- Coherence.cpp - Keep the host's view of memory current -------------===//

#include "CodeGen/Host/Coherence.h"
#include "CodeGen/Host/LibraryCalls.h"
#include "Region/Instrumentation.h"
#include "Region/KnownCalls.h"
#include "Region/Markers.h"
#include "Region/Regions.h"
#include "Region/Versions.h"
#include "Scratch/Extract.h"
#include "Support/Compat.h"
#include "Support/Limits.h"
#include "Support/Source.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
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

using LoopSet = SmallPtrSet<const Loop *, 16>;

class Instrumenter {
public:
  Instrumenter(HostFunction &H, CallTargets &Targets, const Remarks *Tell)
      : H(H), Targets(Targets), Tell(Tell), RT(H.RT), F(H.F),
        Layout(F.getDataLayout()) {}
  void run();

private:
  /// A range that is asked for once, before a loop.
  struct Hoisted {
    Instruction *Before;
    Touch Access;
    Value *Begin, *Bytes;
  };

  bool isOurs(const CallBase &Call) const;
  bool isOpaque(const Instruction &I) const;
  bool needsCalls(Instruction &I);
  SmallVector<Touch, 2> touchesOf(Instruction &I);
  bool hasTooManyRequests(Loop &L, ScalarEvolution &SE);
  void versionLoops();
  bool hoist(const Touch &Access, Loop &Outermost, LoopInfo &Loops,
             ScalarEvolution &SE);
  void acquireThroughWindow(const Touch &Access, Instruction *Reset);
  void redirectCalls();
  void forgetStack(ArrayRef<Instruction *> Exits);
  void surround(Instruction &Opaque, bool Flush);

  HostFunction &H;
  CallTargets &Targets;
  const Remarks *Tell;
  Runtime &RT;
  Function &F;
  const DataLayout &Layout;
  SmallVector<Hoisted> Ranges;
  /// The program's own stack slots whose end no lifetime marker shows.
  SmallPtrSet<const Value *, 8> Unmarked;
};

} // namespace

/// Adds the loops around the block.
static void addLoopsOf(BasicBlock *Block, LoopInfo &Loops, LoopSet &Set) {
  for (Loop *L = Loops.getLoopFor(Block); L && Set.insert(L).second;)
    L = L->getParentLoop();
}

bool Instrumenter::isOurs(const CallBase &Call) const {
  Function *Callee = Call.getCalledFunction();
  return Callee && (H.UnitEntries.contains(Callee) || isVersion(*Callee) ||
                    is_contained({"__offload_begin_loop", "__offload_end_loop",
                                  "__offload_end_unit", "__offload_pace",
                                  "__offload_sample", "__offload_verify",
                                  "__offload_flush", "__offload_acquire",
                                  "__offload_replaces_team"},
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
    return H.mayBeShared(getLoadStorePointerOperand(&I));
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.mayReadOrWriteMemory();
  if (I.isLifetimeStartOrEnd())
    return Call->getIntrinsicID() == Intrinsic::lifetime_end &&
           H.mayBeShared(lifetimeObject(*Call));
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
  LoopSet WithUnits;
  for (const UnitSite &Site : H.Units)
    addLoopsOf(Site.Call->getParent(), Loops, WithUnits);
  SmallVector<Loop *> Chosen;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (Found.contains(*L) && L->isLoopSimplifyForm() && L->isSafeToClone() &&
        !WithUnits.contains(L) &&
        (Chosen.empty() || !Chosen.back()->contains(L)) &&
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
                           B.getInt64(HostFunction::modeFor(Access.Writes)),
                           RT.site(Access.Inst->getDebugLoc(), F)},
                          StructType::get(Word, Word));
  B.CreateStore(B.CreateExtractValue(Window, 0), Begin);
  B.CreateStore(B.CreateBinaryIntrinsic(Intrinsic::usub_sat,
                                        B.CreateExtractValue(Window, 1),
                                        B.getInt64(Bytes - 1)),
                Starts);
}

/// Unknown code may protect pages, and its regions may leave mapped data on a
/// device. Code that has already asked for its memory needs that flushed.
void Instrumenter::surround(Instruction &Opaque, bool Flush) {
  IRBuilder<> B(&Opaque);
  Value *Knows = H.inFrame(B, offsetof(abi::Frame, Knows));
  B.CreateStore(isOpaque(Opaque)
                    ? B.getInt64(0)
                    : B.CreateAnd(B.CreateLoad(B.getInt64Ty(), Knows),
                                  ~abi::Word(abi::KnowsPages)),
                Knows);
  if (!isOpaque(Opaque) ||
      isa_and_nonnull<UnreachableInst>(Opaque.getNextNode()))
    return;
  H.resume(pointAfter(Opaque), Opaque.getDebugLoc(), Flush);
}

/// A version's stack is reused while its caller's data stays on a device.
void Instrumenter::forgetStack(ArrayRef<Instruction *> Exits) {
  SmallVector<std::pair<Value *, uint64_t>> Slots;
  for (Argument &Parameter : F.args())
    if (Parameter.hasByValAttr())
      Slots.push_back(
          {&Parameter, Parameter.getPassPointeeByValueCopySize(Layout)});
  for (Instruction &I : F.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca() &&
                                               H.mayBeShared(Slot) &&
                                               Unmarked.contains(Slot))
      Slots.push_back({Slot, *Slot->getAllocationSize(Layout)});
  if (!Slots.empty())
    for (Instruction *Exit : Exits)
      H.ifResident(Exit, [&](IRBuilder<> &B) {
        for (auto [Slot, Bytes] : Slots)
          RT.call(B, "forget", {H.Frame, Slot, B.getInt64(Bytes)});
      });
}

/// Sends calls to versions, and explains those that still flush.
void Instrumenter::redirectCalls() {
  Regions Found(F);
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (isa<CallBase>(I) && Found.contains(I.getParent()) &&
        !H.Current.contains(I.getParent()) && isOpaque(I))
      Calls.push_back(cast<CallBase>(&I));
  DenseSet<std::pair<const DILocation *, const Value *>> Explained;
  for (CallBase *Call : Calls)
    if (!Targets.redirect(H, *Call) && Tell && !Call->doesNotReturn() &&
        !Call->hasFnAttr(Attribute::Cold) && !isDoomed(*Call->getParent()) &&
        Explained
            .insert({inUserCode(Call->getDebugLoc()).get(),
                     isInLibrary(Call->getDebugLoc())
                         ? nullptr
                         : Call->getCalledFunction()})
            .second)
      explainFlush(*Call, H.S.Opts, *Tell);
}

void Instrumenter::run() {
  versionLoops();
  redirectCalls();
  Regions Found(F);
  for (Instruction &I : F.getEntryBlock())
    if (isa<AllocaInst>(I) && none_of(I.users(), IsaPred<LifetimeIntrinsic>))
      Unmarked.insert(&I);
  SmallVector<CallBase *> Messages;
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
    // Loops in which what is on a device may change.
    LoopSet Changing;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Callee = Call->getCalledFunction();
            Callee && (H.UnitEntries.contains(Callee) || isVersion(*Callee)))
          addLoopsOf(I.getParent(), Loops, Changing);
    for (BasicBlock &Block : F) {
      if (Block.isLandingPad() && Found.followsUnwinding(&Block))
        Pads.push_back(&Block);
      if (!Found.contains(&Block))
        continue;
      Loop *Outermost = nullptr;
      for (Loop *L = Loops.getLoopFor(&Block);
           L && L->getLoopPreheader() && Found.contains(*L) &&
           !Changing.contains(L);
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
        if (Call && classifyCall(*Call) == CallKind::Message) {
          Messages.push_back(Call);
          continue;
        }
        if (!needsCalls(*I))
          continue;
        SmallVector<Touch, 2> Touches = touchesOf(*I);
        if (Touches.empty())
          Others.push_back({I, LoopEntry});
        for (const Touch &Access : Touches)
          if (H.mayBeShared(Access.address()) &&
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
  for (CallBase *Call : Messages)
    instrumentMessage(H, *Call);
  for (auto [I, LoopEntry] : Others)
    if (auto *Call = dyn_cast<CallBase>(I))
      instrumentCall(H, *Call, LoopEntry);
    else
      H.flush(I);
  for (Hoisted &Range : Ranges)
    H.acquire(Range.Before, Range.Access.Inst->getDebugLoc(), Range.Begin,
              Range.Bytes, Range.Access.Writes);
  for (auto [Access, LoopEntry] : Accesses)
    if (LoopEntry)
      acquireThroughWindow(Access, LoopEntry);
    else
      H.acquire(Access.Inst, Access.Inst->getDebugLoc(), Access.address(),
                RT.word(Access.Bytes), Access.Writes);
  if (isVersion(F))
    forgetStack(Found.Exits);
  for (Instruction *Call : concat<Instruction *>(Found.Enters, Found.Exits))
    H.lowerMarker(Call);
}

void offload::insertCoherence(HostFunction &H, CallTargets &Targets,
                              const Remarks *Tell) {
  Instrumenter(H, Targets, Tell).run();
}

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
