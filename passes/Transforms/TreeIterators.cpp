//===- TreeIterators.cpp - Steps through std::map and std::set ------------===//
//
// libstdc++ keeps `++` and `--` of its tree iterators in the shared library.
// The layout of a node is part of its ABI, so kernels can take those steps
// themselves: a colour, and then the parent and the left and right child.
//
// The header node stands for the end. It is red, its parent is the root and the
// root's parent is the header, and its children are the least and greatest
// node.
//
//===----------------------------------------------------------------------===//

#include "Support/Assembly.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace offload;

// The neighbour on the side of the child at offset %near: the far end of that
// subtree, or else the first ancestor that has the node on its other side.
static constexpr StringLiteral Neighbour = R"(
define ptr @offload.neighbour(ptr %node, i64 %near, i64 %far, i1 %backwards) {
entry:
  %near.field = getelementptr inbounds i8, ptr %node, i64 %near
  %child = load ptr, ptr %near.field
  br i1 %backwards, label %colour, label %choose
colour:
  %shade = load i32, ptr %node
  %is.red = icmp eq i32 %shade, 0
  br i1 %is.red, label %header.test, label %choose
header.test:
  %root.field = getelementptr inbounds i8, ptr %node, i64 8
  %root = load ptr, ptr %root.field
  %above.field = getelementptr inbounds i8, ptr %root, i64 8
  %above = load ptr, ptr %above.field
  %is.header = icmp eq ptr %above, %node
  br i1 %is.header, label %header, label %choose
header:
  %greatest.field = getelementptr inbounds i8, ptr %node, i64 24
  %greatest = load ptr, ptr %greatest.field
  ret ptr %greatest
choose:
  %is.leaf = icmp eq ptr %child, null
  br i1 %is.leaf, label %climb, label %descend
descend:
  %low = phi ptr [ %child, %choose ], [ %lower, %descend ]
  %far.field = getelementptr inbounds i8, ptr %low, i64 %far
  %lower = load ptr, ptr %far.field
  %is.bottom = icmp eq ptr %lower, null
  br i1 %is.bottom, label %bottom, label %descend
bottom:
  ret ptr %low
climb:
  %from = phi ptr [ %node, %choose ], [ %parent, %climb ]
  %parent.field = getelementptr inbounds i8, ptr %from, i64 8
  %parent = load ptr, ptr %parent.field
  %side.field = getelementptr inbounds i8, ptr %parent, i64 %near
  %side = load ptr, ptr %side.field
  %came.near = icmp eq ptr %side, %from
  br i1 %came.near, label %climb, label %top
top:
  ; If the root is the greatest node, the climb has gone round the header.
  %own.field = getelementptr inbounds i8, ptr %from, i64 %near
  %own = load ptr, ptr %own.field
  %went.round = icmp eq ptr %own, %parent
  %forwards = xor i1 %backwards, true
  %is.end = and i1 %went.round, %forwards
  %result = select i1 %is.end, ptr %from, ptr %parent
  ret ptr %result
}
)";

int offload::treeIteratorStep(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.arg_size() != 1 ||
      Call.getDataLayout().getPointerSize() != 8)
    return 0;
  return int(Callee->getName().starts_with("_ZSt18_Rb_tree_incrementP")) -
         int(Callee->getName().starts_with("_ZSt18_Rb_tree_decrementP"));
}

Expected<bool> offload::lowerTreeIterators(Scratch &U) {
  constexpr uint64_t Left = 16, Right = 24;
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(U.function()))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && treeIteratorStep(*Call))
      Calls.push_back(Call);
  if (Calls.empty())
    return false;
  Function *Step = defineFromAssembly(*U.function().getParent(), Neighbour);
  for (CallInst *Call : Calls) {
    IRBuilder<> B(Call);
    bool Backwards = treeIteratorStep(*Call) < 0;
    CallInst *Own = B.CreateCall(
        Step, {Call->getArgOperand(0), B.getInt64(Backwards ? Left : Right),
               B.getInt64(Backwards ? Right : Left), B.getInt1(Backwards)});
    Call->replaceAllUsesWith(Own);
    Call->eraseFromParent();
    InlineFunctionInfo Info;
    [[maybe_unused]] bool Done = InlineFunction(*Own, Info).isSuccess();
    assert(Done);
  }
  Step->eraseFromParent();
  U.Speculated.HasRarePaths = true; // The serial loop still makes the calls.
  return true;
}
