//===- Regions.cpp - Which blocks lie between the markers -----------------===//
//
// A marker is the last instruction before its block's branch, so a block's
// state on entry holds for all of its code.
//
//===----------------------------------------------------------------------===//

#include "Region/Regions.h"
#include "Region/Markers.h"
#include "Support/Source.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace offload;

namespace {

/// How a block can be reached. An exception may be caught inside or outside its
/// region, so what follows one is whichever its next marker or merge says.
enum State : unsigned { Outside = 1, Inside = 2, Unwound = 4 };

Instruction *markerOf(const BasicBlock &Block) {
  auto *I = const_cast<Instruction *>(Block.getTerminator()->getPrevNode());
  return I && markerKind(*I) != Marker::None ? I : nullptr;
}

} // namespace

Regions::Regions(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (markerKind(I) == Marker::Enter)
      Enters.push_back(&I);
    if (markerKind(I) == Marker::Exit)
      Exits.push_back(&I);
  }
  for (Instruction *Call : concat<Instruction *>(Enters, Exits)) {
    auto *Branch = dyn_cast<BranchInst>(Call->getNextNode());
    if (!Branch || Branch->isConditional())
      Call->getParent()->splitBasicBlock(Call->getNextNode());
  }
  propagate(F);
  check(F);
}

void Regions::propagate(Function &F) {
  States[&F.getEntryBlock()] = Outside;
  SmallVector<BasicBlock *> Pending{&F.getEntryBlock()};
  while (!Pending.empty()) {
    BasicBlock *Block = Pending.pop_back_val();
    unsigned Leaving = States[Block];
    if (Instruction *Call = markerOf(*Block))
      Leaving = markerKind(*Call) == Marker::Enter ? Inside : Outside;
    for (BasicBlock *Next : successors(Block)) {
      unsigned Arriving = Leaving;
      if (Next->isEHPad() && (Arriving & Inside))
        Arriving = Unwound;
      unsigned &Known = States[Next];
      if ((Known | Arriving) != Known)
        Pending.push_back(Next);
      Known |= Arriving;
    }
  }
}

void Regions::check(Function &F) {
  auto Report = [&](const Instruction *At, const char *Message) {
    if (!Fault)
      Fault = Misplaced{At->getDebugLoc(), Message};
  };
  for (Instruction *Enter : Enters)
    if (States.lookup(Enter->getParent()) & Inside)
      Report(Enter, "enter_gpu() can be reached while a region is still open; "
                    "call exit_gpu() first on every path");
  for (Instruction *Exit : Exits)
    if (States.lookup(Exit->getParent()) & Outside)
      Report(Exit, "exit_gpu() can be reached without an enter_gpu() before "
                   "it in the same function");
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator()) &&
        (States.lookup(&Block) & Inside))
      Report(entersOf(&Block).front(),
             "the function can return with this region still open; call "
             "exit_gpu() on every path from enter_gpu()");
}

bool Regions::contains(const BasicBlock *Block) const {
  return States.lookup(Block) & Inside;
}

bool Regions::contains(const Loop &L) const {
  return contains(L.getHeader()) && none_of(L.blocks(), [&](BasicBlock *Block) {
           return States.lookup(Block) & Outside;
         });
}

bool Regions::followsUnwinding(const BasicBlock *Block) const {
  return States.lookup(Block) & Unwound;
}

SmallVector<Instruction *, 1> Regions::entersOf(const BasicBlock *Block) const {
  SmallVector<Instruction *, 1> Result;
  SetVector<const BasicBlock *> Seen;
  Seen.insert(Block);
  for (size_t Next = 0; Next < Seen.size(); ++Next)
    for (const BasicBlock *Before : predecessors(Seen[Next])) {
      Instruction *Call = markerOf(*Before);
      if (Call && markerKind(*Call) == Marker::Enter)
        Result.push_back(Call);
      else if (!Call && contains(Before))
        Seen.insert(Before);
    }
  return Result;
}

void Regions::print(raw_ostream &OS) const {
  for (Instruction *Enter : Enters) {
    auto LineOf = [](Instruction *I) {
      return sourceLine(I->getDebugLoc(), *I->getFunction()).Line;
    };
    OS << "region in " << sourceName(*Enter->getFunction()) << " from line "
       << LineOf(Enter) << " to line";
    for (Instruction *Exit : Exits)
      if (is_contained(entersOf(Exit->getParent()), Enter))
        OS << ' ' << LineOf(Exit);
    OS << '\n';
  }
}
