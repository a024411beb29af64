//===- Recursion.cpp - Turn recursion into a loop with a stack ------------===//

#include "Transforms/Recursion.h"
#include "Scratch/Placeholders.h"
#include "Support/Limits.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/StackLifetime.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;

namespace {

/// An edge that will pass through the top of the loop.
struct Resumption {
  BasicBlock *From, *To;
  CallInst *Call; ///< The last thing in From; null for a loop's back edge.
  SmallVector<AllocaInst *> Live; ///< The variables that To needs.
};

class RecursionRemover {
public:
  RecursionRemover(Function &F, SmallVector<CallInst *> Calls)
      : F(F), Calls(std::move(Calls)), B(F.getContext()) {}
  void run();

private:
  AllocaInst *variable(Type *T) {
    return IRBuilder<>(Entry, Entry->begin()).CreateAlloca(T);
  }
  Value *depth() { return B.CreateLoad(B.getInt64Ty(), Depth); }
  Value *inFrame(AllocaInst *Stack) {
    return B.CreateInBoundsGEP(Stack->getAllocatedType(), Stack,
                               {B.getInt64(0), depth()});
  }
  AllocaInst *stackOf(Type *T) { return variable(ArrayType::get(T, Frames)); }

  void findFrameObjects();
  void passArguments();
  void findResumptions();
  void demoteLiveValues();
  void sizeStack();
  void moveObjectsToFrames();
  void save(Resumption &Site);
  void buildLoop();

  Function &F;
  SmallVector<CallInst *> Calls;
  IRBuilder<> B;
  BasicBlock *Entry = nullptr, *Start = nullptr;
  SmallVector<AllocaInst *> FrameObjects; ///< Locals that outlive a call.
  SmallVector<AllocaInst *> Arguments;    ///< Null for one that never changes.
  SmallVector<Resumption> Resumptions;
  DenseMap<AllocaInst *, AllocaInst *> Stacks; ///< For each saved variable.
  AllocaInst *Depth = nullptr, *Result = nullptr;
  uint64_t Frames = 0;
};

} // namespace

/// Replaces each use of I by a value that Make builds just before the use.
static void rebuildAtUses(Instruction &I,
                          function_ref<Value *(Instruction *)> Make) {
  // A phi needs one value for all the edges from a block.
  DenseMap<Instruction *, Value *> Made;
  for (Use *U : to_vector(make_pointer_range(I.uses()))) {
    auto *At = cast<Instruction>(U->getUser());
    if (auto *Phi = dyn_cast<PHINode>(At))
      At = Phi->getIncomingBlock(*U)->getTerminator();
    Value *&Known = Made[At];
    if (!Known)
      Known = Make(At);
    U->set(Known);
  }
  I.eraseFromParent();
}

/// The address of a field is better computed again than saved: it then stays
/// plain which object it belongs to.
static void recomputeFieldAddresses(Function &F) {
  SmallSetVector<Instruction *, 32> Pending;
  for (Instruction &I : instructions(F))
    if (auto *Field = dyn_cast<GetElementPtrInst>(&I);
        Field && Field->hasAllConstantIndices())
      Pending.insert(Field);
  for (Instruction *Field : reverse(Pending))
    rebuildAtUses(*Field, [&](Instruction *At) {
      Instruction *Copy = Field->clone();
      Copy->insertInto(At->getParent(), At->getIterator());
      return Copy;
    });
}

void RecursionRemover::findFrameObjects() {
  SmallVector<const AllocaInst *> Objects;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Object = dyn_cast<AllocaInst>(&I))
      Objects.push_back(Object);
  StackLifetime Lives(F, Objects, StackLifetime::LivenessType::May);
  Lives.run();
  for (const AllocaInst *Object : Objects)
    if (any_of(Calls, [&](CallInst *Call) {
          return Lives.isAliveAfter(Object, Call);
        }))
      FrameObjects.push_back(const_cast<AllocaInst *>(Object));
}

/// Gives the function a new entry block, which runs once.
void RecursionRemover::passArguments() {
  Start = &F.getEntryBlock();
  Entry = BasicBlock::Create(F.getContext(), "", &F, Start);
  for (Instruction &I : make_early_inc_range(*Start))
    if (isa<AllocaInst>(I))
      I.moveBefore(*Entry, Entry->end());
  for (Argument &Formal : F.args()) {
    AllocaInst *&Passed = Arguments.emplace_back();
    if (all_of(Calls, [&](CallInst *Call) {
          return Call->getArgOperand(Formal.getArgNo()) == &Formal;
        }))
      continue;
    Passed = variable(Formal.getType());
    B.SetInsertPoint(Start, Start->begin());
    Formal.replaceAllUsesWith(B.CreateLoad(Formal.getType(), Passed));
    B.SetInsertPoint(Entry);
    B.CreateStore(&Formal, Passed);
  }
  Depth = variable(B.getInt64Ty());
  if (!F.getReturnType()->isVoidTy())
    Result = variable(F.getReturnType());
  B.SetInsertPoint(Entry);
  B.CreateStore(B.getInt64(0), Depth);
  B.CreateBr(Start);
}

/// Resuming after a call inside a loop would enter that loop in its middle. So
/// its back edges go through the top as well, and it is no loop any more.
void RecursionRemover::findResumptions() {
  for (CallInst *Call : Calls) {
    BasicBlock *From = Call->getParent();
    BasicBlock *To = From->splitBasicBlock(Call->getNextNode());
    B.SetInsertPoint(To, To->begin());
    if (Result)
      Call->replaceAllUsesWith(B.CreateLoad(Call->getType(), Result));
    Resumptions.push_back({From, To, Call, {}});
  }
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<std::pair<BasicBlock *, SmallVector<BasicBlock *>>> BackEdges;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (any_of(Calls, [&](CallInst *Call) { return L->contains(Call); })) {
      BackEdges.push_back({L->getHeader(), {}});
      L->getLoopLatches(BackEdges.back().second);
    }
  for (auto &[Header, Latches] : BackEdges) {
    SmallSetVector<BasicBlock *, 4> Distinct(Latches.begin(), Latches.end());
    BasicBlock *From =
        SplitBlockPredecessors(Header, Distinct.getArrayRef(), "");
    Resumptions.push_back(
        {From, From->splitBasicBlock(From->getTerminator()), nullptr, {}});
  }
}

/// The blocks at whose start the value is live.
static SmallPtrSet<BasicBlock *, 16> liveBlocks(Instruction &I) {
  SmallPtrSet<BasicBlock *, 16> Live;
  SmallVector<BasicBlock *> Pending;
  for (Use &U : I.uses()) {
    auto *Phi = dyn_cast<PHINode>(U.getUser());
    Pending.push_back(Phi ? Phi->getIncomingBlock(U)
                          : cast<Instruction>(U.getUser())->getParent());
  }
  while (!Pending.empty())
    if (BasicBlock *Block = Pending.pop_back_val();
        Block != I.getParent() && Live.insert(Block).second)
      append_range(Pending, predecessors(Block));
  return Live;
}

/// Any other value is still defined on every path to its uses.
void RecursionRemover::demoteLiveValues() {
  SmallVector<std::pair<Instruction *, SmallVector<Resumption *>>> Crossing;
  for (BasicBlock &Block : drop_begin(F))
    for (Instruction &I : Block) {
      SmallPtrSet<BasicBlock *, 16> Live = liveBlocks(I);
      SmallVector<Resumption *> Sites;
      for (Resumption &Site : Resumptions)
        if (Live.contains(Site.To))
          Sites.push_back(&Site);
      if (!Sites.empty())
        Crossing.emplace_back(&I, Sites);
    }
  for (auto &[I, Sites] : Crossing) {
    AllocaInst *Variable = DemoteRegToStack(*I);
    for (Resumption *Site : Sites)
      Site->Live.push_back(Variable);
  }
}

void RecursionRemover::sizeStack() {
  SmallPtrSet<AllocaInst *, 16> Contents(FrameObjects.begin(),
                                         FrameObjects.end());
  for (Resumption &Site : Resumptions)
    if (Site.Call)
      Contents.insert(Site.Live.begin(), Site.Live.end());
  uint64_t Bytes = 1;
  for (AllocaInst *Part : Contents)
    Bytes += *Part->getAllocationSize(F.getDataLayout());
  Frames = std::clamp<uint64_t>(limits::StackBytes / Bytes,
                                limits::FewestFrames, limits::MostFrames);
}

void RecursionRemover::moveObjectsToFrames() {
  for (AllocaInst *Object : FrameObjects) {
    for (User *Marker : make_early_inc_range(Object->users()))
      if (cast<Instruction>(Marker)->isLifetimeStartOrEnd())
        cast<Instruction>(Marker)->eraseFromParent();
    uint64_t Bytes = alignTo(*Object->getAllocationSize(F.getDataLayout()),
                             Object->getAlign());
    AllocaInst *Stack = stackOf(ArrayType::get(B.getInt8Ty(), Bytes));
    Stack->setAlignment(Object->getAlign());
    rebuildAtUses(*Object, [&](Instruction *At) {
      B.SetInsertPoint(At);
      return inFrame(Stack);
    });
  }
}

/// Stores the live variables before the call, and loads them after it.
void RecursionRemover::save(Resumption &Site) {
  for (AllocaInst *Variable : Site.Live) {
    Type *T = Variable->getAllocatedType();
    Type *Stored = T->isIntegerTy(1) ? B.getInt8Ty() : T;
    AllocaInst *&Stack = Stacks[Variable];
    if (!Stack)
      Stack = stackOf(Stored);
    B.SetInsertPoint(Site.Call);
    Value *Old = B.CreateZExt(B.CreateLoad(T, Variable), Stored);
    B.CreateStore(Old, inFrame(Stack));
    B.SetInsertPoint(Site.To, Site.To->begin());
    B.CreateStore(B.CreateTrunc(B.CreateLoad(Stored, inFrame(Stack)), T),
                  Variable);
  }
}

void RecursionRemover::buildLoop() {
  SmallVector<ReturnInst *> Returns;
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
      Returns.push_back(Return);
  auto NewBlock = [&] { return BasicBlock::Create(F.getContext(), "", &F); };
  BasicBlock *Top = NewBlock(), *Again = NewBlock(), *Leave = NewBlock(),
             *Pop = NewBlock(), *Exit = NewBlock();
  // Place zero is the function's start, and place I + 1 is resumption I.
  AllocaInst *Place = variable(B.getInt32Ty());
  AllocaInst *Callers = Calls.size() > 1 ? stackOf(B.getInt32Ty()) : nullptr;
  auto GoTo = [&](Value *Next) {
    B.CreateStore(Next, Place);
    B.CreateBr(Again);
  };

  B.SetInsertPoint(Entry->getTerminator());
  B.CreateStore(B.getInt32(0), Place);
  Entry->getTerminator()->setSuccessor(0, Top);
  B.SetInsertPoint(Again);
  B.CreateBr(Top);
  B.SetInsertPoint(Top);
  SwitchInst *Resume =
      B.CreateSwitch(B.CreateLoad(B.getInt32Ty(), Place), Start);

  for (auto [Index, Site] : enumerate(Resumptions)) {
    ConstantInt *Own = B.getInt32(Index + 1);
    Resume->addCase(Own, Site.To);
    Site.From->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Site.From);
    if (!Site.Call) {
      GoTo(Own);
      continue;
    }
    B.SetCurrentDebugLocation(Site.Call->getDebugLoc());
    if (Callers)
      B.CreateStore(Own, inFrame(Callers));
    for (auto [Passed, Actual] : zip(Arguments, Site.Call->args()))
      if (Passed)
        B.CreateStore(Actual, Passed);
    Value *Deeper = B.CreateAdd(depth(), B.getInt64(1));
    CheckCall::create(B, B.CreateICmpULT(Deeper, B.getInt64(Frames)),
                      CheckKind::Assumed);
    B.CreateStore(Deeper, Depth);
    GoTo(B.getInt32(0));
    Site.Call->eraseFromParent();
  }

  for (ReturnInst *Return : Returns) {
    B.SetInsertPoint(Return);
    if (Result)
      B.CreateStore(Return->getReturnValue(), Result);
    B.CreateBr(Leave);
    Return->eraseFromParent();
  }
  B.SetInsertPoint(Leave);
  B.CreateCondBr(B.CreateIsNull(depth()), Exit, Pop);
  B.SetInsertPoint(Pop);
  B.CreateStore(B.CreateSub(depth(), B.getInt64(1)), Depth);
  if (Callers)
    GoTo(B.CreateLoad(B.getInt32Ty(), inFrame(Callers)));
  else
    GoTo(B.getInt32(1));
  B.SetInsertPoint(Exit);
  if (Result)
    B.CreateRet(B.CreateLoad(F.getReturnType(), Result));
  else
    B.CreateRetVoid();
}

void RecursionRemover::run() {
  findFrameObjects();
  passArguments();
  findResumptions();
  recomputeFieldAddresses(F);
  demoteLiveValues();
  sizeStack();
  moveObjectsToFrames();
  for (Resumption &Site : Resumptions)
    if (Site.Call)
      save(Site);
  buildLoop();
  // What held of one call's arguments does not hold of the whole loop.
  for (Argument &Formal : F.args())
    Formal.removeAttr(Attribute::NoAlias);
}

bool offload::removeRecursion(Function &F) {
  removeUnreachableBlocks(F);
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F)) {
    if (auto *Object = dyn_cast<AllocaInst>(&I);
        Object && !Object->isStaticAlloca())
      return false;
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledFunction() == &F)
      Calls.push_back(Call);
  }
  if (!Calls.empty())
    RecursionRemover(F, std::move(Calls)).run();
  return true;
}
