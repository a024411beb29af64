//===- Entry.cpp - One entry point under construction ---------------------===//

#include "CodeGen/Kernel/Entry.h"
#include "Mapping/Parameters.h"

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

/// Calls Visit with the array and the kind of each of the arrays' arguments.
template <class Visitor>
static void forEachArgument(const Plan &P, const Kernel &K, Visitor Visit) {
  for (unsigned Array = 0; Array < P.M.Arrays.size(); ++Array)
    if (K.Arrays >> Array & 1)
      abi::forEachArgument(P.arrayFlags(Array), K.takesSizes(),
                           [&](abi::Argument Kind) { Visit(Array, Kind); });
}

void Entry::declare(Module &Into, const Twine &Name,
                    SmallVectorImpl<Value *> &Arguments) {
  Type *Word = B.getInt64Ty();
  Type *Buffer = B.getPtrTy(For == Flavor::Device ? neutral::GlobalSpace : 0);
  SmallVector<Type *> Types;
  forEachArgument(P, K, [&](unsigned, abi::Argument Kind) {
    Types.push_back(abi::isBuffer(Kind) ? Buffer : Word);
  });
  Types.push_back(Buffer);
  Types.append(abi::ControlWords + K.words().size(), Word);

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

Entry::Entry(Plan &P, const Kernel &K, const Variant &V, Module &Into,
             const Twine &Name)
    : P(P), K(K), V(V), For(V.For), B(Into.getContext()),
      Emit(B, *P.M.Symbols, [this](Value *Of) { return parameter(Of); }),
      Arrays(P.M.Arrays.size()) {
  SmallVector<Value *> Arguments;
  declare(Into, Name, Arguments);
  auto Next = [Position = Arguments.begin()]() mutable { return *Position++; };
  using A = ArrayArguments;
  static constexpr Value *A::*Fields[abi::NumArguments] = {
      &A::Buffer, &A::Origin, &A::Bytes,    &A::Begin,
      &A::Size,   &A::Aux,    &A::Replicas, &A::SliceBytes};
  forEachArgument(P, K, [&](unsigned Array, abi::Argument Kind) {
    Arrays[Array].*Fields[size_t(Kind)] = Next();
  });
  Work = Next();
  Control = {Next(), Next(), Next(), Next(), Next(), Next(), Next()};
  abi::DriverWords Layout = K.words();
  ArrayRef<Value *> Words = ArrayRef(Arguments).take_back(Layout.size());
  for (auto [Invariant, Word] : zip_first(K.Parameters, Words))
    Parameters[Invariant] = Invariant->getType()->isPointerTy()
                                ? Word
                                : fromWord(B, Word, Invariant->getType());
  for (const Statement *S : K.Body)
    for (Value *Invariant : S->Parameters)
      if (auto [Rest, Constant] = splitConstant(Invariant); Rest != Invariant) {
        Value *Sum = B.CreateAdd(parameter(Rest), B.getInt64(Constant));
        Parameters.try_emplace(Invariant, Sum);
      }
  for (auto [Index, Dim] : enumerate(K.Host))
    Emit.bind(Dim->Id, Steps.emplace_back(Words[Layout.step(Index)]));
  for (size_t Index = 0; Index < K.Grid.size(); ++Index) {
    Origins.push_back(Words[Layout.origin(Index)]);
    Extents.push_back(Words[Layout.extent(Index)]);
  }
  if (Layout.HasTrips)
    Trips = Words[Layout.trips()];
  Thread = threadIndex();
  if (V.hasGroups()) {
    F->setConvergent();
    F->addFnAttr(neutral::Tiled);
    if (!contains<Lockstep>(V.Root))
      InGroup = placeInGroup(0);
  } else if (contains<Lockstep>(V.Root) && For == Flavor::Host) {
    F->addFnAttr("min-legal-vector-width", "512");
  }

  if (P.isFallible()) {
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
  return For == Flavor::Host ? threadIndex()
                             : askDevice(B, neutral::GroupIndex, Axis);
}

Value *Entry::groupCount(unsigned Axis) {
  return For == Flavor::Host ? threadCount()
                             : askDevice(B, neutral::GroupCount, Axis);
}

Value *Entry::placeInGroup(unsigned Axis) {
  FunctionCallee Callee = F->getParent()->getOrInsertFunction(
      neutral::PlaceInGroup, B.getInt64Ty(), B.getInt32Ty());
  cast<Function>(Callee.getCallee())->setOnlyAccessesInaccessibleMemory();
  // The remainder tells the optimiser its range.
  return B.CreateURem(
      B.CreateCall(Callee, B.getInt32(Axis)),
      B.getInt64(V.Shape.Group[Axis] << (Axis ? 0 : V.Shape.Doublings)));
}

Value *Entry::groupSize() {
  return V.Shape.Doublings ? askDevice(B, neutral::GroupSize, 0)
                           : B.getInt64(V.threads());
}

Value *Entry::callTogether(StringRef Name, Type *Result,
                           ArrayRef<Value *> Arguments) {
  SmallVector<Type *, 2> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  FunctionCallee Callee = F->getParent()->getOrInsertFunction(
      Name, FunctionType::get(Result, Types, false));
  auto *Declared = cast<Function>(Callee.getCallee());
  Declared->setConvergent();
  // A shuffle whose result nothing uses can go.
  if (Name == neutral::Shuffle32 || Name == neutral::Shuffle64) {
    Declared->setDoesNotAccessMemory();
    Declared->setDoesNotThrow();
    Declared->setWillReturn();
  }
  return B.CreateCall(Callee, Arguments);
}

void Entry::barrier(Barrier::Scope Orders) {
  callTogether(neutral::Barrier, B.getVoidTy(),
               B.getInt32(Orders == Barrier::Scope::AllMemory));
}

Value *Entry::shared(Type *Element, uint64_t Count) {
  return sharedArray(*F, Element, Count);
}

Value *offload::sharedArray(Function &F, Type *Element, uint64_t Count) {
  Module &M = *F.getParent();
  Type *T = ArrayType::get(Element, Count);
  auto *Elements = new GlobalVariable(
      M, T, /*isConstant=*/false, GlobalValue::InternalLinkage,
      UndefValue::get(T), F.getName() + "_shared" + Twine(M.global_size()),
      nullptr, GlobalValue::NotThreadLocal, neutral::SharedSpace);
  Elements->setAlignment(Align(16));
  return Elements;
}

Value *Entry::scratch() {
  return B.CreateIntToPtr(
      B.CreateAdd(Control.In, B.CreateMul(Thread, Control.Out)), B.getPtrTy());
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
