//===- InnerLoops.cpp - Rewrite the copy of a loop inside a statement -----===//

#include "CodeGen/Kernel/InnerLoops.h"
#include "CodeGen/Kernel/Collectives.h"
#include "Mapping/SharedLoops.h"

using namespace llvm;
using namespace offload;

/// Removes the header's test, and gives where it led: into the loop, and out.
static std::pair<BasicBlock *, BasicBlock *>
removeTest(const BodyEmitter::InnerLoop &Copy) {
  Instruction *Test = Copy.HeaderEnd->getTerminator();
  BasicBlock *Inside = Test->getSuccessor(0), *Exit = Test->getSuccessor(1);
  if (!Copy.Original->contains(*succ_begin(Copy.Original->getHeader())))
    std::swap(Inside, Exit);
  Test->eraseFromParent();
  return {Inside, Exit};
}

/// The header has no effect, so it can run again at the start of each strip:
///
///   Strip:  prepare; End = min(Counter + length, Trips)
///   Header: if (Counter < End) goto Body
///   More:   if (Counter < Trips) goto Strip; else goto Exit
void offload::cutIntoStrips(Entry &E, const InnerLoop &How,
                            const BodyEmitter::InnerLoop &Copy,
                            function_ref<void(Value *)> Prepare) {
  IRBuilder<> &B = E.B;
  IRBuilderBase::InsertPointGuard Resume(B);
  BasicBlock *Header = Copy.Counter->getParent();
  BasicBlock *Strip = E.Emit.newBlock(), *More = E.Emit.newBlock();
  Copy.Preheader->getTerminator()->replaceSuccessorWith(Header, Strip);
  B.SetInsertPoint(Strip);
  for (PHINode &Phi : Header->phis()) {
    PHINode *Start = B.CreatePHI(Phi.getType(), 2);
    Start->addIncoming(Phi.getIncomingValueForBlock(Copy.Preheader),
                       Copy.Preheader);
    Start->addIncoming(&Phi, More);
    Phi.setIncomingValueForBlock(Copy.Preheader, Start);
  }
  Value *First = Copy.Counter->getIncomingValueForBlock(Copy.Preheader);
  Value *Trips = E.Emit.count(How.LastCount);
  Value *End = E.Emit.min(E.Emit.add(First, B.getInt64(How.Step)), Trips);
  Prepare(First);
  Header->replacePhiUsesWith(Copy.Preheader, B.GetInsertBlock());
  B.CreateBr(Header);

  auto [Inside, Exit] = removeTest(Copy);
  B.SetInsertPoint(Copy.HeaderEnd);
  B.CreateCondBr(B.CreateICmpSLT(Copy.Counter, End), Inside, More);
  B.SetInsertPoint(More);
  B.CreateCondBr(B.CreateICmpSLT(Copy.Counter, Trips), Strip, Exit);
  Exit->replacePhiUsesWith(Copy.HeaderEnd, More);
}

/// Makes thread T of N run iterations T, T + N and so on. The first thread
/// keeps what the reductions start with. Gives their phis.
static Operands strideOverThreads(Entry &E, BodyEmitter &Body,
                                  const InnerLoop &How,
                                  const BodyEmitter::InnerLoop &Copy) {
  IRBuilder<> &B = E.B;
  unsigned Entering = Copy.Counter->getBasicBlockIndex(Copy.Preheader);
  BasicBlock *Latch = Copy.Counter->getIncomingBlock(1 - Entering);
  auto Stride = [&](PHINode &Phi, Value *Step) {
    auto Times = [&](Value *Count) {
      return B.CreateMul(B.CreateTrunc(Count, Phi.getType()), Step);
    };
    B.SetInsertPoint(Copy.Preheader->getTerminator());
    Phi.setIncomingValueForBlock(
        Copy.Preheader,
        B.CreateAdd(Phi.getIncomingValueForBlock(Copy.Preheader),
                    Times(E.InGroup)));
    B.SetInsertPoint(Latch->getTerminator());
    Phi.setIncomingValueForBlock(Latch,
                                 B.CreateAdd(&Phi, Times(E.groupSize())));
  };
  Stride(*Copy.Counter, B.getInt64(1));
  for (const auto &[Phi, Steps] : E.P.M.Steps)
    if (Phi->getParent() == How.Of->getHeader()) {
      B.SetInsertPoint(Copy.Preheader->getTerminator());
      Stride(*cast<PHINode>(Body.valueOf(Phi)), Body.valueOf(Steps.Step));
    }

  Operands Running;
  B.SetInsertPoint(Copy.Preheader->getTerminator());
  for (auto [Original, Op] : How.Shared->Reductions) {
    auto *Phi = cast<PHINode>(Body.valueOf(Original));
    Phi->setIncomingValueForBlock(
        Copy.Preheader,
        B.CreateSelect(B.CreateIsNull(E.InGroup),
                       Phi->getIncomingValueForBlock(Copy.Preheader),
                       identityOf(Op, Phi->getType())));
    dropPromisesAfter(Phi);
    Running.push_back(Phi);
  }
  if (How.Shared->Stores)
    E.barrier(Barrier::Scope::AllMemory);
  return Running;
}

static Value *goesOn(Entry &E, BodyEmitter &Body, const InnerLoop &How,
                     Value *Counter) {
  IRBuilder<> &B = E.B;
  if (!How.LastCount.is_null())
    return B.CreateICmpSLT(Counter, E.Emit.count(How.LastCount));
  const SharedLoop &Shared = *How.Shared;
  const Induction &Steps = E.P.M.Steps.find(Shared.Tested)->second;
  auto Extend = [&](Value *Original) {
    return B.CreateIntCast(Body.valueOf(Original), B.getInt64Ty(),
                           CmpInst::isSigned(Shared.Holds));
  };
  return B.CreateICmp(Shared.Holds,
                      B.CreateAdd(Extend(Steps.Start),
                                  B.CreateMul(Counter, Extend(Steps.Step))),
                      Extend(Shared.Bound));
}

void offload::shareAmongThreads(Entry &E, BodyEmitter &Body,
                                const InnerLoop &How,
                                const BodyEmitter::InnerLoop &Copy) {
  IRBuilder<> &B = E.B;
  IRBuilderBase::InsertPointGuard Resume(B);
  Operands Running = strideOverThreads(E, Body, How, Copy);
  auto [Inside, Exit] = removeTest(Copy);
  BasicBlock *Meet = E.Emit.newBlock();
  B.SetInsertPoint(Copy.HeaderEnd);
  B.CreateCondBr(goesOn(E, Body, How, Copy.Counter), Inside, Meet);

  // A thread that fails must still meet the others.
  SetVector<BasicBlock *> Blocks;
  Blocks.insert(Copy.Counter->getParent());
  for (size_t Next = 0; Next < Blocks.size(); ++Next) {
    Blocks[Next]->getTerminator()->replaceSuccessorWith(Body.abandon(), Meet);
    for (BasicBlock *After : successors(Blocks[Next]))
      if (After != Meet)
        Blocks.insert(After);
  }
  SmallVector<std::pair<Use *, size_t>> Later;
  for (auto [Index, Phi] : enumerate(Running))
    for (Use &Each : Phi->uses())
      if (!Blocks.contains(cast<Instruction>(Each.getUser())->getParent()))
        Later.push_back({&Each, Index});

  B.SetInsertPoint(Meet);
  if (How.Shared->Stores)
    E.barrier(Barrier::Scope::AllMemory);
  if (!Running.empty()) {
    auto Ops = to_vector(make_second_range(How.Shared->Reductions));
    Operands Totals =
        combineInGroup(E, elementwise(B, Ops, Running), Running).Total;
    for (auto [Each, Index] : Later)
      Each->set(Totals[Index]);
  }
  Exit->replacePhiUsesWith(Copy.HeaderEnd, B.GetInsertBlock());
  B.CreateBr(Exit);
}
