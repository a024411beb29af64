//===- ParallelSort.cpp - std::sort as loops that can be offloaded --------===//

#include "Region/ParallelSort.h"
#include "Support/Assembly.h"
#include "Support/Compat.h"
#include "Support/Math.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace offload;

/// Stands for the runtime's consent to a merge sort. Kernels take it to be
/// false.
static constexpr StringLiteral Switch = "offload.sorts";

// Each thread makes a chunk of 16 elements. In the first pass it sorts them by
// insertion. In each later one it finds, by binary search, how many elements of
// the left run precede its chunk and the next, and merges what lies between.
//
// Subscripts are clamped, so that the model knows their range. instantiate()
// fills in what starts with a dollar sign, and specialize() the calls.
static constexpr StringLiteral MergeSort = R"(
declare ptr @malloc(i64) nounwind
declare void @free(ptr) nounwind
declare i1 @offload.less(ptr, ptr, ptr)
declare void @offload.move(ptr, ptr)
declare i1 @offload.same(ptr, ptr)
declare i64 @offload.split(ptr, ptr, i64, i64, i64, i64, i64)
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare void @llvm.lifetime.start.p0($LIFEptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i1 @offload.sort(ptr %less, ptr %data, i64 %n) {
entry:
  %chunk = alloca [17 x $E], align 16
  %last = sub nsw i64 %n, 1
  %rounded = add nsw i64 %n, 15
  %chunks = sdiv i64 %rounded, 16
  %bytes = mul nsw i64 %n, $SIZE
  %one = call ptr @malloc(i64 %bytes)
  %two = call ptr @malloc(i64 %bytes)
  %no.one = icmp eq ptr %one, null
  %no.two = icmp eq ptr %two, null
  %no.room = or i1 %no.one, %no.two
  br i1 %no.room, label %done, label %first

first:
  %c = phi i64 [ 0, %entry ], [ %c.next, %first.latch ]
  %c.more = icmp slt i64 %c, %chunks
  br i1 %c.more, label %first.body, label %pass
first.body:
  call void @llvm.lifetime.start.p0($WHOLEptr %chunk)
  %c.start = mul nsw i64 %c, 16
  br label %insert
insert:
  %k = phi i64 [ 0, %first.body ], [ %k.next, %place ]
  %k.at = add nsw i64 %c.start, %k
  %k.inside = icmp slt i64 %k, 16
  %k.exists = icmp slt i64 %k.at, %n
  %k.more = and i1 %k.inside, %k.exists
  br i1 %k.more, label %insert.body, label %put
insert.body:
  %new = getelementptr inbounds $E, ptr %data, i64 %k.at
  br label %shift
shift:
  %j = phi i64 [ %k, %insert.body ], [ %j.next, %shift.body ]
  %hole = getelementptr inbounds $E, ptr %chunk, i64 %j
  %j.more = icmp sgt i64 %j, 0
  br i1 %j.more, label %shift.test, label %place
shift.test:
  %j.next = sub nsw i64 %j, 1
  %before = getelementptr inbounds $E, ptr %chunk, i64 %j.next
  %precedes = call i1 @offload.less(ptr %less, ptr %new, ptr %before)
  br i1 %precedes, label %shift.body, label %place
shift.body:
  call void @offload.move(ptr %hole, ptr %before)
  br label %shift
place:
  %j.final = phi i64 [ %j, %shift ], [ %j, %shift.test ]
  %slot = getelementptr inbounds $E, ptr %chunk, i64 %j.final
  call void @offload.move(ptr %slot, ptr %new)
  %k.next = add nsw i64 %k, 1
  br label %insert
put:
  %p = phi i64 [ 0, %insert ], [ %p.next, %put.body ]
  %p.at = add nsw i64 %c.start, %p
  %p.inside = icmp slt i64 %p, 16
  %p.exists = icmp slt i64 %p.at, %n
  %p.more = and i1 %p.inside, %p.exists
  br i1 %p.more, label %put.body, label %first.latch
put.body:
  %p.from = getelementptr inbounds $E, ptr %chunk, i64 %p
  %p.to = getelementptr inbounds $E, ptr %one, i64 %p.at
  call void @offload.move(ptr %p.to, ptr %p.from)
  %p.next = add nsw i64 %p, 1
  br label %put
first.latch:
  %c.next = add nsw i64 %c, 1
  br label %first

pass:
  %width = phi i64 [ 16, %first ], [ %pair, %pass.latch ]
  %from = phi ptr [ %one, %first ], [ %to, %pass.latch ]
  %to = phi ptr [ %two, %first ], [ %from, %pass.latch ]
  %bad = phi i32 [ 0, %first ], [ %m.bad, %pass.latch ]
  %pair = shl nsw i64 %width, 1
  %pair.mask = sub nsw i64 0, %pair
  %pass.more = icmp slt i64 %width, %n
  br i1 %pass.more, label %merge, label %check
merge:
  %m = phi i64 [ 0, %pass ], [ %m.next, %merge.latch ]
  %m.bad = phi i32 [ %bad, %pass ], [ %m.worse, %merge.latch ]
  %m.more = icmp slt i64 %m, %chunks
  br i1 %m.more, label %merge.body, label %pass.latch
merge.body:
  %m.start = mul nsw i64 %m, 16
  %m.past = add nsw i64 %m.start, 16
  %m.end = call i64 @llvm.smin.i64(i64 %m.past, i64 %n)
  %left = and i64 %m.start, %pair.mask
  %left.past = add nsw i64 %left, %width
  %right = call i64 @llvm.smin.i64(i64 %left.past, i64 %n)
  %right.past = add nsw i64 %left, %pair
  %end = call i64 @llvm.smin.i64(i64 %right.past, i64 %n)
  %a.first = call i64 @offload.split(ptr %less, ptr %from, i64 %last, i64 %left, i64 %right, i64 %end, i64 %m.start)
  %a.end = call i64 @offload.split(ptr %less, ptr %from, i64 %last, i64 %left, i64 %right, i64 %end, i64 %m.end)
  ; Only a comparison that is no order makes the splits cross.
  %taken = sub nsw i64 %a.end, %a.first
  %length = sub nsw i64 %m.end, %m.start
  %crosses = icmp ugt i64 %taken, %length
  %crosses.word = zext i1 %crosses to i32
  %m.worse = or i32 %m.bad, %crosses.word
  %b.past = add nsw i64 %right, %m.end
  %b.end = sub nsw i64 %b.past, %a.end
  br label %step
step:
  %s = phi i64 [ 0, %merge.body ], [ %s.next, %step.body ]
  %a = phi i64 [ %a.first, %merge.body ], [ %a.next, %step.body ]
  %s.at = add nsw i64 %m.start, %s
  %s.inside = icmp slt i64 %s, 16
  %s.exists = icmp slt i64 %s.at, %n
  %s.more = and i1 %s.inside, %s.exists
  br i1 %s.more, label %step.body, label %merge.latch
step.body:
  %b.sum = add nsw i64 %right, %s.at
  %b = sub nsw i64 %b.sum, %a
  $CLAMP(a)
  $CLAMP(b)
  %b.less = call i1 @offload.less(ptr %less, ptr %b.pointer, ptr %a.pointer)
  %a.spent = icmp sge i64 %a, %a.end
  %b.left = icmp slt i64 %b, %b.end
  %b.wins = and i1 %b.left, %b.less
  %takes.b = or i1 %a.spent, %b.wins
  %winner = select i1 %takes.b, i64 %b, i64 %a
  $CLAMP(winner)
  %s.to = getelementptr inbounds $E, ptr %to, i64 %s.at
  call void @offload.move(ptr %s.to, ptr %winner.pointer)
  %a.after = add nsw i64 %a, 1
  %a.next = select i1 %takes.b, i64 %a, i64 %a.after
  %s.next = add nsw i64 %s, 1
  br label %step
merge.latch:
  %m.next = add nsw i64 %m, 1
  br label %merge
pass.latch:
  br label %pass

check:
  %i = phi i64 [ 1, %pass ], [ %i.next, %check.body ]
  %i.bad = phi i32 [ %bad, %pass ], [ %i.worse, %check.body ]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %check.body, label %decide
check.body:
  %i.before = sub nsw i64 %i, 1
  %low = getelementptr inbounds $E, ptr %from, i64 %i.before
  %high = getelementptr inbounds $E, ptr %from, i64 %i
  %rises = call i1 @offload.less(ptr %less, ptr %low, ptr %high)
  %repeats = call i1 @offload.same(ptr %low, ptr %high)
  %certain = or i1 %rises, %repeats
  %doubt = select i1 %certain, i32 0, i32 1
  %i.worse = or i32 %i.bad, %doubt
  %i.next = add nsw i64 %i, 1
  br label %check
decide:
  %is.sorted = icmp eq i32 %i.bad, 0
  br i1 %is.sorted, label %commit, label %done
commit:
  call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %from, i64 %bytes, i1 false)
  br label %done
done:
  %result = phi i1 [ false, %entry ], [ false, %decide ], [ true, %commit ]
  call void @free(ptr %one)
  call void @free(ptr %two)
  ret i1 %result
}
)";

// Where the left run [left, right) has got to, when it and the right one
// [right, end) have been merged up to `at`.
static constexpr StringLiteral Split = R"(
declare i1 @offload.less(ptr, ptr, ptr)
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)

define i64 @offload.split.body(ptr %less, ptr %from, i64 %last, i64 %left, i64 %right, i64 %end, i64 %at) {
entry:
  %sum = add nsw i64 %right, %at
  %forced = sub nsw i64 %sum, %end
  %least = call i64 @llvm.smax.i64(i64 %left, i64 %forced)
  %most = call i64 @llvm.smin.i64(i64 %right, i64 %at)
  br label %search
search:
  %low = phi i64 [ %least, %entry ], [ %low.next, %halve ]
  %high = phi i64 [ %most, %entry ], [ %high.next, %halve ]
  %open = icmp slt i64 %low, %high
  br i1 %open, label %halve, label %found
halve:
  %both = add nsw i64 %low, %high
  %a = ashr i64 %both, 1
  %a.after = add nsw i64 %a, 1
  %b = sub nsw i64 %sum, %a.after
  $CLAMP(a)
  $CLAMP(b)
  %b.less = call i1 @offload.less(ptr %less, ptr %b.pointer, ptr %a.pointer)
  %low.next = select i1 %b.less, i64 %low, i64 %a.after
  %high.next = select i1 %b.less, i64 %a, i64 %high
  br label %search
found:
  ret i64 %low
}
)";

namespace {

/// What the merge sort needs to know of one instance of std::__sort.
struct SortedType {
  uint64_t Bytes = 0;
  Function *Less = nullptr; ///< `bool(comparator *, iterator, iterator)`.
  uint64_t ComparatorBytes = 0;
};

} // namespace

static Function *findReachable(Function &Start, StringRef Prefix) {
  SetVector<Function *> Seen;
  Seen.insert(&Start);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    if (Seen[Next]->getName().starts_with(Prefix))
      return Seen[Next];
    for (Instruction &I : instructions(*Seen[Next]))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction())
        Seen.insert(Call->getCalledFunction());
  }
  return nullptr;
}

/// The divisor in `last - first`, which may be behind one call.
static uint64_t elementBytes(Function &F, unsigned Depth = 0) {
  for (Instruction &I : instructions(F)) {
    if (I.getOpcode() == Instruction::SDiv && I.isExact())
      if (auto *Size = dyn_cast<ConstantInt>(I.getOperand(1)))
        return Size->getZExtValue();
    auto *Call = dyn_cast<CallBase>(&I);
    if (Function *Callee = Call && !Depth ? Call->getCalledFunction() : nullptr;
        Callee && Callee->getName().starts_with("_ZN9__gnu_cxxmi"))
      return elementBytes(*Callee, 1);
  }
  return 0;
}

static bool onlyReads(Function &F) {
  return all_of(instructions(F), [](Instruction &I) {
    if (auto *Store = dyn_cast<StoreInst>(&I))
      return isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()));
    auto *Call = dyn_cast<CallBase>(&I);
    StringRef Math = Call ? mathName(*Call) : "";
    return !I.mayHaveSideEffects() || I.isLifetimeStartOrEnd() ||
           (!Math.empty() && !mathWritesMemory(Math));
  });
}

static std::optional<SortedType> describe(Function &Sort, Flattener Flatten) {
  constexpr uint64_t LargestElement = 64;
  // Its iterators are pointers, or those of a vector.
  static const Regex Name("^_ZSt6__sortI(N9__gnu_cxx17__normal_iteratorI)?P"
                          "(St4pairI[a-z][a-z]E)?");
  SmallVector<StringRef, 3> Parts;
  if (!Sort.getName().starts_with("_ZSt6__sortI") ||
      !Name.match(Sort.getName(), &Parts))
    return std::nullopt;
  // The library moves elements as bytes if their assignment is trivial. A pair
  // of numbers only lacks the promise.
  Function *Median = findReachable(Sort, "_ZSt22__move_median_to_firstI");
  if (!Median || (Parts[2].empty() &&
                  !findReachable(Sort, "_ZNSt20__copy_move_backwardILb1ELb1E")))
    return std::nullopt;

  SortedType Result;
  Result.Bytes = elementBytes(Sort);
  for (Instruction &I : instructions(*Median))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && !Result.Less && Call->getCalledFunction() &&
        Call->getType()->isIntegerTy(1) && Call->arg_size() == 3 &&
        all_of(Call->args(),
               [](Value *V) { return V->getType()->isPointerTy(); })) {
      Result.Less = Flatten(*Call->getCalledFunction());
      Result.ComparatorBytes = Call->getParamDereferenceableBytes(0);
      break;
    }
  if (!Result.Bytes || Result.Bytes > LargestElement || !Result.Less ||
      !Result.ComparatorBytes || !onlyReads(*Result.Less))
    return std::nullopt;
  return Result;
}

static Align wordOf(const SortedType &T) {
  return commonAlignment(Align(8), T.Bytes);
}

static Function *instantiate(StringRef Template, const SortedType &T,
                             Module &M) {
  std::string Text = Template.str();
  auto Replace = [&](StringRef Pattern, const Twine &By) {
    for (Regex Wanted(Pattern); Wanted.match(Text);)
      Text = Wanted.sub(By.str(), Text);
  };
  Replace(R"(\$CLAMP\(([a-z]+)\))",
          R"(%\1.natural = call i64 @llvm.smax.i64(i64 %\1, i64 0)
             %\1.valid = call i64 @llvm.smin.i64(i64 %\1.natural, i64 %last)
             %\1.pointer = getelementptr inbounds $E, ptr %from, i64 %\1.valid)");
  Replace(R"(\$E)", "[$SIZE x i8]");
  Replace(R"(\$SIZE)", Twine(T.Bytes));
  Replace(R"(\$LIFE)", LifetimeHasSize ? "i64, " : "");
  Replace(R"(\$WHOLE)", LifetimeHasSize ? "i64 -1, " : "");
  return defineFromAssembly(M, Text);
}

/// Replaces the calls that stand for what depends on the element's type.
static void specialize(Function &F, const SortedType &T, Function *Splitter) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    StringRef Name = Call->getCalledFunction()->getName();
    if (Name == "offload.less" || Name == "offload.split") {
      Call->setCalledFunction(Name == "offload.less" ? T.Less : Splitter);
      InlineFunctionInfo Info;
      [[maybe_unused]] bool Done = InlineFunction(*Call, Info).isSuccess();
      assert(Done && "a flattened function can be inlined");
    } else if (Name == "offload.move" || Name == "offload.same") {
      IRBuilder<> B(Call);
      Type *Word = B.getIntNTy(8 * wordOf(T).value());
      Value *Same = B.getTrue();
      for (uint64_t At = 0; At < T.Bytes; At += wordOf(T).value()) {
        auto WordIn = [&](unsigned Argument) {
          return B.CreateInBoundsPtrAdd(Call->getArgOperand(Argument),
                                        B.getInt64(At));
        };
        Value *Second =
            B.CreateFreeze(B.CreateAlignedLoad(Word, WordIn(1), wordOf(T)));
        if (Call->use_empty())
          B.CreateAlignedStore(Second, WordIn(0), wordOf(T));
        else
          Same = B.CreateAnd(
              Same, B.CreateICmpEQ(Second, B.CreateFreeze(B.CreateAlignedLoad(
                                               Word, WordIn(0), wordOf(T)))));
      }
      if (!Call->use_empty())
        Call->replaceAllUsesWith(Same);
      Call->eraseFromParent();
    }
  }
}

/// The comparator follows the iterators: as nothing if it is empty, in
/// registers if it is small, and otherwise by its address.
static Value *findComparator(Function &Sort, const SortedType &T,
                             IRBuilder<> &B) {
  auto Pieces = drop_begin(Sort.args(), 2);
  uint64_t Count = range_size(Pieces);
  if (Count == 1 && T.ComparatorBytes > 8)
    return Sort.getArg(2);
  Value *Copy = B.CreateAlloca(ArrayType::get(B.getInt64Ty(), Count + 1));
  for (auto [Index, Piece] : enumerate(Pieces))
    B.CreateAlignedStore(
        &Piece, B.CreateConstGEP1_64(B.getInt64Ty(), Copy, Index), Align(8));
  return Copy;
}

void offload::addParallelSort(Function &Original, Function &Copy,
                              Flattener Flatten) {
  constexpr int64_t FewestElements = 4096;
  std::optional<SortedType> T = describe(Original, Flatten);
  if (!T)
    return;
  Module &M = *Copy.getParent();
  Function *Splitter = instantiate(Split, *T, M);
  Function *Sort = instantiate(MergeSort, *T, M);
  specialize(*Splitter, *T, nullptr);
  specialize(*Sort, *T, Splitter);
  Splitter->eraseFromParent();
  // The loops count as the line that calls std::sort.
  for (Instruction &I : instructions(*Sort)) {
    I.setDebugLoc({});
    I.dropDbgRecords();
    I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  }

  BasicBlock &Entry = Copy.getEntryBlock();
  IRBuilder<> B(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca());
  DISubprogram *Source = Copy.getSubprogram();
  B.SetCurrentDebugLocation(
      Source ? DILocation::get(M.getContext(), Source->getLine(), 0, Source)
             : nullptr);
  Value *Less = findComparator(Copy, *T, B), *First = Copy.getArg(0);
  Value *Last = B.CreatePtrToInt(Copy.getArg(1), B.getInt64Ty());
  Value *Count = B.CreateExactSDiv(
      B.CreateSub(Last, B.CreatePtrToInt(First, B.getInt64Ty())),
      B.getInt64(T->Bytes));
  GlobalVariable *IsOn = M.getNamedGlobal(Switch);
  if (!IsOn)
    IsOn =
        new GlobalVariable(M, B.getInt8Ty(), /*isConstant=*/false,
                           GlobalValue::InternalLinkage, B.getInt8(1), Switch);
  Value *IsLong = B.CreateICmpSGE(Count, B.getInt64(FewestElements));
  Value *Tries =
      B.CreateAnd(IsLong, B.CreateIsNotNull(B.CreateLoad(B.getInt8Ty(), IsOn)));
  DebugLoc Where = B.getCurrentDebugLocation();
  Instruction *Jump =
      SplitBlockAndInsertIfThen(Tries, B.GetInsertPoint(), false);
  B.SetInsertPoint(Jump);
  B.SetCurrentDebugLocation(Where);
  CallInst *IsSorted = B.CreateCall(Sort, {Less, First, Count});
  BasicBlock *Leave = BasicBlock::Create(M.getContext(), "", &Copy);
  B.CreateCondBr(IsSorted, Leave, Jump->getSuccessor(0));
  Jump->eraseFromParent();
  B.SetInsertPoint(Leave);
  B.CreateRetVoid();
  InlineFunctionInfo Info;
  if (InlineFunction(*IsSorted, Info).isSuccess())
    Sort->eraseFromParent();
}

bool offload::dropParallelSorts(Function &F) {
  GlobalVariable *IsOn = F.getParent()->getNamedGlobal(Switch);
  if (!IsOn)
    return false;
  bool Changed = false;
  for (User *Use : IsOn->users())
    if (auto *Load = dyn_cast<LoadInst>(Use);
        Load && Load->getFunction() == &F) {
      Load->replaceAllUsesWith(Constant::getNullValue(Load->getType()));
      Changed = true;
    }
  return Changed;
}

void offload::lowerSortSwitch(Module &M) {
  GlobalVariable *IsOn = M.getNamedGlobal(Switch);
  if (!IsOn)
    return;
  for (User *Use : make_early_inc_range(IsOn->users()))
    if (auto *Load = dyn_cast<LoadInst>(Use)) {
      IRBuilder<> B(Load);
      CallInst *Asked = B.CreateCall(
          M.getOrInsertFunction("__offload_replaces_sort", B.getInt64Ty()));
      Asked->setDoesNotThrow();
      Load->replaceAllUsesWith(B.CreateTrunc(Asked, Load->getType()));
      Load->eraseFromParent();
    }
}
