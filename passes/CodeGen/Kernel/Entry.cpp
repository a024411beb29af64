//===- Entry.cpp - One entry point under construction ---------------------===//

#include "CodeGen/Kernel/Entry.h"

using namespace llvm;
using namespace offload;

Value *offload::toWord(IRBuilderBase &B, Value *V) {
  Type *T = V->getType();
  if (T->isPointerTy())
    return B.CreatePtrToInt(V, B.getInt64Ty());
  return B.CreateZExt(B.CreateBitCast(V, B.getIntNTy(T->getScalarSizeInBits())),
                      B.getInt64Ty());
}

Value *offload::fromWord(IRBuilderBase &B, Value *Word, Type *T) {
  if (T->isPointerTy())
    return B.CreateIntToPtr(Word, T);
  return B.CreateBitCast(
      B.CreateTrunc(Word, B.getIntNTy(T->getScalarSizeInBits())), T);
}

abi::Word offload::arrayFlags(const Plan &P, unsigned Index) {
  const Array &A = P.M.Arrays[Index];
  const Privatization &Priv = P.Privatizations[Index];
  auto If = [](bool Condition, abi::Word Flag) { return Condition ? Flag : 0; };
  Align Base;
  for (unsigned Each : A.Accesses)
    Base = std::max(Base, P.M.Accesses[Each].Alignment);
  return abi::Word(Log2(Base)) << abi::ArrayAlignShift |
         If(A.Read, abi::ArrayRead) | If(A.Written, abi::ArrayWritten) |
         If(A.Checked && Priv.Kind != Privatization::Private,
            abi::ArrayChecked) |
         If(A.Temporary, abi::ArrayTemporary) | Priv.flags();
}

void Entry::declare(Module &Into, const Twine &Name,
                    SmallVectorImpl<Value *> &Arguments) {
  Type *Word = B.getInt64Ty();
  Type *Buffer = B.getPtrTy(For == Flavor::Device ? neutral::GlobalSpace : 0);
  SmallVector<Type *> Types;
  for (unsigned Index = 0; Index < P.M.Arrays.size(); ++Index) {
    if (!(K.Arrays >> Index & 1))
      continue;
    Types.append({Buffer, Word});
    if (K.Tile)
      Types.push_back(Word);
    if (arrayFlags(P, Index) & abi::WindowFlags)
      Types.append({Word, Word});
    if (arrayFlags(P, Index) & abi::AuxFlags)
      Types.append({Buffer, Word, Word});
  }
  Types.push_back(Buffer);
  Types.append(sizeof(abi::Control) / sizeof(abi::Word) + K.words(), Word);

  if (For == Flavor::Device)
    F = Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                         GlobalValue::ExternalLinkage, Name, Into);
  else
    F = Function::Create(
        FunctionType::get(B.getVoidTy(), {Buffer, Word, Word}, false),
        GlobalValue::InternalLinkage, Name, Into);
  F->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", F));
  if (For == Flavor::Device)
    return append_range(Arguments, make_pointer_range(F->args()));
  F->addFnAttrs(AttrBuilder(B.getContext(),
                            P.M.U.function().getAttributes().getFnAttrs()));
  for (auto [Index, T] : enumerate(Types))
    Arguments.push_back(
        B.CreateLoad(T, B.CreateConstGEP1_64(Word, F->getArg(0), Index)));
}

Entry::Entry(Plan &P, const KernelPlan &K, Module &Into, Flavor For,
             const Twine &Name)
    : P(P), K(K), For(For), B(Into.getContext()),
      Emit(B, *P.M.Symbols, [this](Value *V) { return parameter(V); }),
      Arrays(P.M.Arrays.size()) {
  SmallVector<Value *> Arguments;
  declare(Into, Name, Arguments);
  auto Next = [Position = Arguments.begin()]() mutable { return *Position++; };
  for (auto [Index, A] : enumerate(Arrays)) {
    if (!(K.Arrays >> Index & 1))
      continue;
    A.Buffer = Next();
    A.Origin = Next();
    if (K.Tile)
      A.Bytes = Next();
    if (arrayFlags(P, Index) & abi::WindowFlags) {
      A.Begin = Next();
      A.Size = Next();
    }
    if (arrayFlags(P, Index) & abi::AuxFlags) {
      A.Aux = Next();
      A.Replicas = Next();
      A.SliceBytes = Next();
    }
  }
  Work = Next();
  Control = {Next(), Next(), Next(), Next(), Next(), Next(), Next()};
  for (Value *V : K.Parameters)
    Parameters[V] = V->getType()->isPointerTy()
                        ? Next()
                        : fromWord(B, Next(), V->getType());
  for (const KernelPlan::Level &Level : K.Host)
    Emit.bind(Level.Id, Steps.emplace_back(Next()));
  for (size_t Axis = 0; Axis < K.Grid.size(); ++Axis) {
    Origins.push_back(Next());
    Extents.push_back(Next());
  }
  Thread = threadIndex();

  if (P.Fallible) {
    Value *Failed = B.CreateLoad(
        B.getInt32Ty(), work(B.getInt64(offsetof(abi::Status, Launch))));
    returnUnless(B.CreateOr(
        B.CreateIsNull(Failed),
        B.CreateICmpEQ(Failed, B.CreateTrunc(Control.Launch, B.getInt32Ty()))));
  }
}

Value *Entry::parameter(Value *Invariant) const {
  Value *Own = Parameters.lookup(Invariant);
  return Own ? Own : Invariant; // A constant.
}

static Value *askDevice(IRBuilder<> &B, StringRef Name, unsigned Axis) {
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      Name, B.getInt64Ty(), B.getInt32Ty());
  cast<Function>(Callee.getCallee())->setDoesNotAccessMemory();
  return B.CreateCall(Callee, B.getInt32(Axis));
}

Value *Entry::threadIndex(unsigned Axis) {
  return For == Flavor::Host ? F->getArg(1)
                             : askDevice(B, neutral::ThreadIndex, Axis);
}

Value *Entry::threadCount(unsigned Axis) {
  return For == Flavor::Host ? F->getArg(2)
                             : askDevice(B, neutral::ThreadCount, Axis);
}

Value *Entry::groupIndex(unsigned Axis) {
  return askDevice(B, neutral::GroupIndex, Axis);
}

Value *Entry::groupCount(unsigned Axis) {
  return askDevice(B, neutral::GroupCount, Axis);
}

void Entry::returnUnless(Value *Condition) {
  Emit.when(B.CreateNot(Condition), [&] { B.CreateRetVoid(); });
}

AllocaInst *Entry::slot(Type *T) {
  return IRBuilder<>(&F->getEntryBlock(), F->getEntryBlock().begin())
      .CreateAlloca(T);
}

Value *Entry::failures() {
  return B.CreateLoad(B.getInt32Ty(), Work, /*isVolatile=*/true);
}

void Entry::fail(abi::Failure Why) {
  // When many threads fail, all but the first few only read.
  Emit.when(B.CreateIsNull(B.CreateAnd(failures(), Why)), [&] {
    B.CreateAtomicRMW(AtomicRMWInst::Or, Work, B.getInt32(Why), Align(4),
                      AtomicOrdering::Monotonic);
    B.CreateAtomicRMW(AtomicRMWInst::Xchg,
                      work(B.getInt64(offsetof(abi::Status, Launch))),
                      B.CreateTrunc(Control.Launch, B.getInt32Ty()), Align(4),
                      AtomicOrdering::Monotonic);
  });
}

void Entry::raise(Value *Address, Value *Least) {
  Value *Known = B.CreateLoad(Least->getType(), Address, /*isVolatile=*/true);
  Emit.when(B.CreateICmpULT(Known, Least), [&] {
    B.CreateAtomicRMW(AtomicRMWInst::UMax, Address, Least, Align(8),
                      AtomicOrdering::Monotonic);
  });
}

void Entry::recordMiss(unsigned Array, Value *Address, unsigned Bytes) {
  uint64_t Record = sizeof(abi::Status) + Array * sizeof(abi::Miss);
  raise(work(B.getInt64(Record + offsetof(abi::Miss, NotBegin))),
        B.CreateNot(Address));
  raise(work(B.getInt64(Record + offsetof(abi::Miss, End))),
        B.CreateAdd(Address, B.getInt64(Bytes)));
  fail(abi::FailMiss);
}
