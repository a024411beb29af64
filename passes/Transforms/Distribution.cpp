//===- Distribution.cpp - Move a loop's serial part behind it -------------===//
//
// Output, and a recurrence that only consumes what iterations compute, need not
// keep the rest of a loop serial:
//
//   for (i = 0; i < n; ++i) { y = shade(i); print(y); hash = mix(hash, y); }
//
//   ->  for (i = 0; i < n; ++i) buffer[i] = shade(i);                  kernels
//       for (i = 0; i < n; ++i) { print(buffer[i]); hash = ...; }      host
//
// The second loop is a helper that the epilogue calls. It has the serial
// instructions, the branches that decide whether they run, and what follows
// from the counters. Each other value that they use is expanded into an array.
// The serial part touches no memory of the program's, so it can wait until the
// unit has succeeded.
//
//===----------------------------------------------------------------------===//

#include "Scratch/ForwardSlice.h"
#include "Scratch/Placeholders.h"
#include "Scratch/Speculation.h"
#include "Support/Compat.h"
#include "Support/Math.h"
#include "Support/Refusal.h"
#include "Transforms/Reductions.h"
#include "Transforms/Transforms.h"
#include "abi/Abi.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

namespace {

/// A value of the parallel part, as one place in the serial part uses it.
struct Expansion {
  Value *Of;
  Instruction *Before; ///< Where it is stored, and loaded.
  Value *Array = nullptr, *Offset = nullptr;
  Value *Loaded = nullptr; ///< In the helper.
};

class Distributor {
public:
  Distributor(Scratch &U, ArrayRef<PHINode *> Recurrences);

  /// Changes nothing, and fails if the two parts cannot be separated.
  bool plan();
  void run();

private:
  bool isSeparable();
  bool isRepeated(Value *V);
  Instruction *placeOf(Use &Operand);
  void keep(Instruction *I);
  void keepBranches();
  const SCEV *extentOf(Loop &L, BasicBlock *At);
  Value *counterOf(Loop &L);
  void expand();
  void requireParallel(Value *True);
  Value *copyOf(Value *V) { return isa<Constant>(V) ? V : Copies.lookup(V); }
  void connect(Instruction &Original);
  void copyBlock(BasicBlock &Block);
  void storeResults(Value *Frame);
  Function *buildHelper();
  bool isWorthIt();
  BasicBlock *joinOf(BasicBlock *Block) const {
    return U.PostDominators[Block]->getIDom()->getBlock();
  }

  Scratch &U;
  IRBuilder<> B;
  SmallVector<PHINode *> Carried; ///< The recurrences, and the phis they feed.
  std::optional<ForwardSlice> Serial;
  SmallVector<OutputCall *> Outputs;
  SmallVector<std::pair<ResultCall *, PHINode *>> Results;
  SetVector<Instruction *> Kept; ///< What the helper has a copy of.
  MapVector<std::pair<Value *, Instruction *>, Expansion> Expanded;
  DenseMap<Loop *, Value *> Counters;
  DenseMap<Value *, bool> Repeated;
  SetVector<Value *> Arguments;
  DenseMap<Value *, Value *> Copies;
};

} // namespace

Distributor::Distributor(Scratch &U, ArrayRef<PHINode *> Recurrences)
    : U(U), B(U.function().getContext()), Carried(Recurrences),
      Outputs(placeholders<OutputCall>(U.function())) {
  for (size_t Known = 0; !Serial || Known != Carried.size();) {
    Known = Carried.size();
    Serial.emplace(Carried, U.root(), U);
    for (PHINode &Phi : U.root().getHeader()->phis())
      if (!is_contained(Carried, &Phi) &&
          Serial->All.contains(
              Phi.getIncomingValueForBlock(U.root().getLoopLatch())))
        Carried.push_back(&Phi);
  }
}

/// Whether the recurrences lead only to output and to their own last values.
bool Distributor::isSeparable() {
  if (any_of(Serial->All, [&](const Value *V) {
        const auto *I = cast<Instruction>(V);
        return I->isTerminator()
                   ? U.root().isLoopExiting(I->getParent())
                   : !isa<OutputCall>(I) && (I->mayReadOrWriteMemory() ||
                                             I->getType()->isPointerTy());
      }))
    return false;
  for (PHINode &Closing : U.root().getUniqueExitBlock()->phis()) {
    auto *Phi = dyn_cast<PHINode>(Closing.getIncomingValue(0));
    if (!is_contained(Carried, Phi))
      continue;
    for (User *Use : Closing.users()) {
      auto *Result = dyn_cast<ResultCall>(Use);
      if (!Result)
        return false;
      Results.push_back({Result, Phi});
    }
  }
  return true;
}

/// Whether the helper computes the value itself.
bool Distributor::isRepeated(Value *V) {
  if (U.isInvariant(V) || Serial->All.contains(V))
    return true;
  if (auto Known = Repeated.find(V); Known != Repeated.end())
    return Known->second;
  auto *I = cast<Instruction>(V);
  bool Result = false;
  if (isa<PHINode>(I))
    Result = U.Loops.isLoopHeader(I->getParent()) &&
             I->getType()->isIntegerTy() &&
             isa<SCEVAddRecExpr>(U.Evolution->getSCEV(I));
  else if (!isa<LoadInst, CallInst>(I) && I->getType()->isIntegerTy())
    Result = all_of(I->operands(), [&](Value *Op) { return isRepeated(Op); });
  return Repeated[V] = Result;
}

/// The last place before the use that kernels are sure to reach.
Instruction *Distributor::placeOf(Use &Operand) {
  auto *At = cast<Instruction>(Operand.getUser());
  if (auto *Phi = dyn_cast<PHINode>(At))
    At = Phi->getIncomingBlock(Operand)->getTerminator();
  while (Serial->Controlled.contains(At->getParent()->getTerminator()))
    At = U.Dominators[At->getParent()]->getIDom()->getBlock()->getTerminator();
  return At;
}

void Distributor::keep(Instruction *Start) {
  size_t Next = Kept.size();
  for (Kept.insert(Start); Next < Kept.size(); ++Next)
    for (Use &Operand : Kept[Next]->operands()) {
      if (isa<BasicBlock>(Operand) || U.isInvariant(Operand)) {
        if (isa<Argument, Instruction>(Operand))
          Arguments.insert(Operand);
      } else if (isRepeated(Operand)) {
        Kept.insert(cast<Instruction>(Operand));
      } else {
        Instruction *At = placeOf(Operand);
        Expanded.insert({{Operand, At}, {Operand, At}});
      }
    }
}

/// Keeps the branches on which what is kept is control dependent.
void Distributor::keepBranches() {
  for (size_t Known = 0; std::exchange(Known, Kept.size()) != Kept.size();) {
    SmallPtrSet<BasicBlock *, 16> Used;
    for (Instruction *I : Kept)
      Used.insert(I->getParent());
    for (auto &[Key, Each] : Expanded)
      Used.insert(Each.Before->getParent());
    for (BasicBlock *Block : U.blocks()) {
      BasicBlock *Join = joinOf(Block);
      if (!Block->getUniqueSuccessor() &&
          (any_of(blocksBetween(Block, Join),
                  [&](BasicBlock *Each) { return Used.contains(Each); }) ||
           any_of(Join->phis(),
                  [&](PHINode &Phi) { return Kept.contains(&Phi); })))
        keep(Block->getTerminator());
    }
  }
}

/// At most how often the block runs in one execution of the loop; null unless
/// the prologue can tell.
const SCEV *Distributor::extentOf(Loop &L, BasicBlock *At) {
  ScalarEvolution &SE = *U.Evolution;
  const SCEV *Taken = SE.getSymbolicMaxBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Taken) ||
      !makeExpander(SE).isSafeToExpandAt(Taken, U.prologue().getTerminator()))
    return nullptr;
  Taken = SE.getNoopOrZeroExtend(Taken, B.getInt64Ty());
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  return all_of(Exiting,
                [&](BasicBlock *Test) {
                  return U.Dominators.properlyDominates(Test, At);
                })
             ? Taken
             : SE.getAddExpr(Taken, SE.getOne(B.getInt64Ty()));
}

/// DeferredOutput.cpp has judged loops that print. Any other must leave the
/// kernels far more than the host, and must not be a time loop.
bool Distributor::isWorthIt() {
  constexpr size_t ForLoop = 1000, ForMath = 40, LeastRatio = 8;
  if (!Outputs.empty())
    return true;
  size_t Work[2] = {};
  for (Instruction *I : U.body()) {
    if (isa<StoreInst>(I) && !isPrivate(accessBase(*I)) &&
        !ValueSources(accessOffset(*I), U.root(), U).HasOuterPhi)
      return false;
    bool IsLoop =
        I->isTerminator() && !Kept.contains(I) &&
        U.Loops.getLoopFor(I->getParent())->isLoopExiting(I->getParent());
    auto *Call = dyn_cast<CallInst>(I);
    Work[Kept.contains(I)] +=
        IsLoop ? ForLoop
        : Call && neutralMathName(*Call->getCalledFunction())
            ? ForMath
            : !isa<PHINode>(I);
  }
  return !Expanded.empty() && Work[false] >= LeastRatio * Work[true];
}

bool Distributor::plan() {
  constexpr size_t MostArrays = 24;
  // The caller runs the iteration that leaves, so that must not have printed.
  Loop &Root = U.root();
  if (Root.getExitingBlock() != Root.getHeader() || !isSeparable() ||
      any_of(*Root.getHeader(), IsaPred<OutputCall>) ||
      any_of(U.blocks(), [&](BasicBlock *Block) { return !joinOf(Block); }))
    return false;
  for (OutputCall *Output : Outputs)
    keep(Output);
  for (auto [Result, Phi] : Results) {
    keep(Phi);
    if (!isa<Constant>(Result->address()))
      Arguments.insert(Result->address());
  }
  keepBranches();
  return isWorthIt() && Expanded.size() <= MostArrays &&
         all_of(make_second_range(Expanded), [&](Expansion &Each) {
           BasicBlock *At = Each.Before->getParent();
           Type *T = Each.Of->getType();
           bool IsStorable = At != Root.getHeader() &&
                             (T->isIntegerTy() || T->isFloatingPointTy());
           for (Loop *L = U.Loops.getLoopFor(At); L; L = L->getParentLoop())
             IsStorable &= extentOf(*L, At) != nullptr;
           return IsStorable;
         });
}

Value *Distributor::counterOf(Loop &L) {
  Value *&Known = Counters[&L];
  if (Known)
    return Known;
  PHINode *Counter =
      PHINode::Create(B.getInt64Ty(), 2, "", L.getHeader()->begin());
  Counter->addIncoming(B.getInt64(0), L.getLoopPreheader());
  Counter->addIncoming(IRBuilder<>(L.getLoopLatch()->getTerminator())
                           .CreateNSWAdd(Counter, B.getInt64(1)),
                       L.getLoopLatch());
  return Known = Counter;
}

static Type *storedType(Type *T) {
  return T->isIntegerTy()
             ? IntegerType::get(T->getContext(),
                                std::max(bit_ceil(T->getIntegerBitWidth()), 8U))
             : T;
}

/// Makes the kernels store each expanded value, in an array of its own.
void Distributor::expand() {
  constexpr uint64_t ArrayAlignment = 16, Largest = uint64_t(1) << 31;
  IRBuilder<> Host(U.prologue().getTerminator());
  SCEVExpander Expander = makeExpander(*U.Evolution);
  // No product can overflow, and one that was cut short is too large.
  auto Limit = [&](Value *Size) {
    return Host.CreateBinaryIntrinsic(Intrinsic::umin, Size,
                                      B.getInt64(Largest));
  };
  Value *Total = B.getInt64(0);
  SmallVector<Value *> Starts;
  DenseMap<const SCEV *, Value *> Extents;
  for (auto &[Key, Each] : Expanded) {
    BasicBlock *At = Each.Before->getParent();
    SmallVector<Loop *, 4> Around;
    for (Loop *L = U.Loops.getLoopFor(At); L; L = L->getParentLoop())
      Around.push_back(L);
    Value *Size =
        B.getInt64(U.layout().getTypeStoreSize(storedType(Each.Of->getType())));
    Value *Bytes = Size, *Index = nullptr;
    B.SetInsertPoint(Each.Before);
    for (Loop *L : reverse(Around)) {
      const SCEV *Count = extentOf(*L, At);
      Value *&Extent = Extents[Count];
      if (!Extent)
        Extent = Host.CreateFreeze(Expander.expandCodeFor(
            Count, B.getInt64Ty(), Host.GetInsertPoint()));
      Bytes = Limit(Host.CreateMul(Bytes, Limit(Extent)));
      Index = Index
                  ? B.CreateNSWAdd(B.CreateNSWMul(Index, Extent), counterOf(*L))
                  : counterOf(*L);
    }
    Each.Offset = B.CreateNSWMul(Index, Size);
    Starts.push_back(Total);
    Total = Host.CreateAnd(
        Host.CreateAdd(Total,
                       Host.CreateAdd(Bytes, B.getInt64(ArrayAlignment))),
        -ArrayAlignment);
  }

  Value *Buffer = callRuntime(
      Host, "open_buffer", {U.function().getArg(Scratch::FrameArgument), Total},
      B.getPtrTy());
  Value *IsOpen = Host.CreateIsNotNull(Buffer);
  RequireCall::create(Host, IsOpen, RequireKind::Memory);
  for (auto [Start, Each] : zip(Starts, make_second_range(Expanded))) {
    Each.Array = Host.CreatePtrAdd(Buffer, Start);
    B.SetInsertPoint(Each.Before);
    Value *Stored = B.CreateZExt(Each.Of, storedType(Each.Of->getType()));
    B.CreateStore(Stored, B.CreatePtrAdd(Each.Array, Each.Offset));
    Arguments.insert(Each.Array);
    keep(cast<Instruction>(Each.Offset));
  }
  if (!Outputs.empty())
    requireParallel(IsOpen);
}

/// Leaves a check that never fails. Like any for output, it refuses a loop that
/// only drives launches, whose messages should appear as it goes. It stands by
/// the deepest store, so that it makes no statement of its own.
void Distributor::requireParallel(Value *True) {
  Instruction *At = U.root().getLoopLatch()->getTerminator();
  for (Instruction *I : U.body())
    if (isa<StoreInst>(I) && !isPrivate(accessBase(*I)) &&
        U.Loops.getLoopDepth(I->getParent()) >=
            U.Loops.getLoopDepth(At->getParent()))
      At = I;
  B.SetInsertPoint(At);
  B.SetCurrentDebugLocation(Outputs[0]->getDebugLoc());
  CheckCall::create(B, True, CheckKind::Output);
}

/// The operands are still the original's.
void Distributor::copyBlock(BasicBlock &Block) {
  B.SetInsertPoint(cast<BasicBlock>(Copies[&Block]));
  for (Instruction &I : Block) {
    for (auto &[Key, Each] : Expanded)
      if (Each.Before == &I) {
        Type *T = Each.Of->getType();
        Value *At = B.CreatePtrAdd(copyOf(Each.Array), copyOf(Each.Offset));
        Each.Loaded = B.CreateTrunc(B.CreateLoad(storedType(T), At), T);
      }
    if (Kept.contains(&I))
      Copies[&I] = B.Insert(I.clone());
  }
  if (!Kept.contains(Block.getTerminator()))
    B.CreateBr(cast<BasicBlock>(Copies[joinOf(&Block)]));
}

void Distributor::connect(Instruction &Original) {
  auto *Copy = cast<Instruction>(Copies[&Original]);
  Copy->setDebugLoc({});
  Copy->setMetadata(LLVMContext::MD_loop, nullptr);
  for (auto [Old, New] : zip(Original.operands(), Copy->operands()))
    New = isa<BasicBlock>(Old) || isRepeated(Old)
              ? copyOf(Old)
              : Expanded[{Old, placeOf(Old)}].Loaded;
  if (auto *Phi = dyn_cast<PHINode>(Copy))
    for (auto [Index, From] : enumerate(Phi->blocks()))
      Phi->setIncomingBlock(Index, cast<BasicBlock>(Copies[From]));
}

/// Gives the helper's placeholders and math functions their host form.
static void lowerCalls(Function &Helper) {
  for (Instruction &I : make_early_inc_range(instructions(Helper))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (auto *Output = dyn_cast<OutputCall>(&I)) {
      IRBuilder<>(Output).CreateCall(&Output->helper(),
                                     SmallVector<Value *>(Output->values()));
      Output->eraseFromParent();
    } else if (auto Name = Call ? neutralMathName(*Call->getCalledFunction())
                                : std::nullopt) {
      bool IsSingle = Call->getArgOperand(0)->getType()->isFloatTy();
      Call->setCalledFunction(Helper.getParent()->getOrInsertFunction(
          (*Name + (IsSingle ? "f" : "")).str(), Call->getFunctionType()));
    }
  }
}

/// The loop may never have stored to a variable, and then neither may we.
void Distributor::storeResults(Value *Frame) {
  for (auto [Result, Phi] : Results) {
    Type *T = Phi->getType(), *Bits = B.getIntNTy(T->getScalarSizeInBits());
    auto BitsOf = [&](Value *V) {
      return B.CreateBitCast(B.CreateFreeze(copyOf(V)), Bits);
    };
    Value *Initial = BitsOf(Phi->getIncomingValueForBlock(&U.prologue()));
    Value *Address = copyOf(Result->address());
    auto *Store = BasicBlock::Create(B.getContext(), "",
                                     B.GetInsertBlock()->getParent()),
         *After = BasicBlock::Create(B.getContext(), "", Store->getParent());
    Value *Differs = B.CreateICmpNE(Initial, BitsOf(Phi));
    B.CreateCondBr(Result->isPromoted() ? Differs : B.getTrue(), Store, After);
    B.SetInsertPoint(Store);
    if (Result->isPromoted())
      callRuntime(B, "acquire",
                  {Frame, Address, B.getInt64(U.layout().getTypeStoreSize(T)),
                   B.getInt64(abi::ModeRead | abi::ModeWrite),
                   ConstantPointerNull::get(B.getPtrTy())});
    B.CreateAlignedStore(copyOf(Phi), Address, Align(1));
    B.CreateBr(After);
    B.SetInsertPoint(After);
  }
}

Function *Distributor::buildHelper() {
  SmallVector<Type *> Types;
  for (Value *V : Arguments)
    Types.push_back(V->getType());
  Function *Helper = U.createHelper(
      FunctionType::get(B.getVoidTy(), Types, false), "offload.serial");
  for (auto [V, Formal] : zip(Arguments, Helper->args()))
    Copies[V] = &Formal;
  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "", Helper);
  };
  for (BasicBlock &Block : U.function())
    Copies[&Block] = NewBlock();
  BasicBlock *Close = NewBlock();
  Value *Frame = copyOf(U.function().getArg(Scratch::FrameArgument));

  B.SetInsertPoint(&Helper->getEntryBlock());
  B.SetCurrentDebugLocation({});
  Value *HasRun = callRuntime(B, "read_buffer",
                              {Frame, ConstantPointerNull::get(B.getPtrTy())},
                              B.getInt64Ty());
  B.CreateCondBr(B.CreateIsNotNull(HasRun),
                 cast<BasicBlock>(Copies[U.root().getHeader()]), Close);
  for (BasicBlock *Block : U.blocks())
    copyBlock(*Block);
  for (Instruction *I : Kept)
    connect(*I);
  B.SetInsertPoint(cast<BasicBlock>(Copies[U.root().getUniqueExitBlock()]));
  storeResults(Frame);
  B.CreateBr(Close);
  B.SetInsertPoint(Close);
  callRuntime(B, "close_buffer", Frame);
  B.CreateRetVoid();
  removeUnreachableBlocks(*Helper);
  lowerCalls(*Helper);
  assert(!verifyFunction(*Helper, &errs()) && "the serial part is broken");
  return Helper;
}

void Distributor::run() {
  Arguments.insert(U.function().getArg(Scratch::FrameArgument));
  expand();
  Function *Helper = buildHelper();
  B.SetInsertPoint(U.root().getUniqueExitBlock()->getTerminator());
  B.CreateCall(Helper, Arguments.getArrayRef());
  U.Evolution.reset();
  for (OutputCall *Output : Outputs)
    Output->eraseFromParent();
  for (auto [Result, Phi] : Results)
    Result->eraseFromParent();
  U.S.Passes.removeDeadCode(U.function());
  removeUnreachableBlocks(U.function());
  U.S.Passes.normalizeLoops(U.function());
  U.refresh();
}

Expected<bool> offload::distributeSerialPart(Scratch &U) {
  SmallVector<PHINode *> Recurrences = findTrueRecurrences(U);
  SmallVector<OutputCall *> Outputs = placeholders<OutputCall>(U.function());
  if (Recurrences.empty() && Outputs.empty())
    return false;
  if (Distributor Parts(U, Recurrences); Parts.plan()) {
    Parts.run();
    return true;
  }
  if (Recurrences.empty())
    return refuse(Reason::InputOutput, Outputs[0], U.Speculated.OutputFunction);
  return false; // findReductions refuses them.
}
