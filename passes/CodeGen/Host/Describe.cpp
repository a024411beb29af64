//===- Describe.cpp - The records that describe a unit to the runtime -----===//

#include "CodeGen/Host/Unit.h"
#include "Mapping/Work.h"
#include "Scratch/Names.h"
#include "Scratch/Placeholders.h"
#include "Support/Source.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace offload;

using Fields = SmallVector<Constant *, 32>;

abi::ElementKind offload::elementKind(Type *T) {
  if (T->isFloatingPointTy())
    return T->isFloatTy() ? abi::Float32 : abi::Float64;
  if (T->isIntegerTy(16))
    return abi::Int16;
  if (T->isIntegerTy(32))
    return abi::Int32;
  return T->isIntegerTy(64) || T->isPointerTy() ? abi::Int64 : abi::Bytes;
}

static abi::ElementKind elementOf(const Model &M, const Array &A) {
  Type *T = getLoadStoreType(M.Accesses[A.Accesses[0]].Inst);
  return all_of(A.Accesses,
                [&](unsigned Each) {
                  return getLoadStoreType(M.Accesses[Each].Inst) == T;
                })
             ? elementKind(T)
             : abi::Bytes;
}

/// The abi::Field records: where floats are stored among other things, as in a
/// struct, or in an array that memset has cleared.
static Fields describeFields(const Model &M, Runtime &RT) {
  std::set<std::array<abi::Word, 4>> Found;
  for (const Access &A : M.Accesses) {
    Type *T = getLoadStoreType(A.Inst);
    if (!A.Writes || !T->isFloatingPointTy() ||
        elementOf(M, M.Arrays[A.Array]) != abi::Bytes)
      continue;
    int64_t Offset = A.Offset.constantTerm();
    int64_t Period =
        A.Offset.isConstant() ? 0 : std::abs((A.Offset - Offset).content());
    // A row has no base that the runtime knows, and a pitch in bytes no period.
    if (A.Table || !A.Offset.isValid() || (Period && Period < A.Bytes)) {
      Period = A.Bytes;
      Offset = 0;
    }
    if (Period)
      Offset = (Offset % Period + Period) % Period;
    Found.insert(
        {A.Array, elementKind(T), abi::Word(Offset), abi::Word(Period)});
  }
  Fields Result;
  for (const auto &Field : Found)
    for (abi::Word Number : Field)
      Result.push_back(RT.word(Number));
  return Result;
}

static abi::Word fillPattern(const Privatization &Priv) {
  if (Priv.Kind != Privatization::Accumulated)
    return 0;
  Constant *Identity = identityOf(Priv.Combine, Priv.Element);
  auto *Real = dyn_cast<ConstantFP>(Identity);
  return APInt::getSplat(64, Real ? Real->getValue().bitcastToAPInt()
                                  : cast<ConstantInt>(Identity)->getValue())
      .getZExtValue();
}

static Constant *nameOf(const Images &Code, size_t Kernel, size_t Entry,
                        Runtime &RT) {
  const std::string &Name = Code.Names[Kernel][Entry];
  return Name.empty() ? RT.null() : RT.text(Name);
}

static Constant *hostEntry(const Images &Code, size_t Kernel, size_t Entry,
                           Runtime &RT) {
  return Code.Host.empty() || !Code.Host[Kernel][Entry]
             ? RT.null()
             : Code.Host[Kernel][Entry];
}

static Fields describeVariants(const Plan &P, size_t Index, const Images &Code,
                               Runtime &RT) {
  Fields Result;
  for (auto [Number, V] : enumerate(P.Kernels[Index]->Variants)) {
    Result.append({RT.text(V.Name),
                   nameOf(Code, Index, abi::NumEntries + Number, RT),
                   hostEntry(Code, Index, abi::NumEntries + Number, RT)});
    for (abi::Word Word :
         bit_cast<std::array<abi::Word, sizeof V.Shape / 8>>(V.Shape))
      Result.push_back(RT.word(Word));
    const Reduce *Results = V.Root.as<Reduce>();
    abi::Word Scratch = 0;
    forEach<Promote>(V.Root, [&](const Promote &Copy, auto &) {
      Scratch += scratchPerTrip(P.M, Copy);
    });
    Result.append({RT.word(Results ? Results->BinBytes : 0), RT.word(Scratch)});
  }
  assert(Result.size() * 8 ==
         P.Kernels[Index]->Variants.size() * sizeof(abi::Variant));
  return Result;
}

/// abi::Kernel's TripArray and TripBytes.
static std::array<abi::Word, 2> tripsByWindow(const Plan &P, const Kernel &K) {
  if (K.Host.empty())
    for (const Statement *S : K.Body)
      for (const Loop *L : innermostLoops(P.M, *S))
        if (const Access *A = P.runsOffWindow(*L))
          return {A->Array, abi::Word(std::abs(A->Offset.coefficient(
                                {P.M.Values->counter(*L)})))};
  return {};
}

static Fields describeKernels(Plan &P, const Images &Code, Runtime &RT,
                              const Function &Caller) {
  Fields Result;
  auto Add = [&](ArrayRef<abi::Word> Numbers) {
    for (abi::Word Number : Numbers)
      Result.push_back(RT.word(Number));
  };
  auto If = [](bool Condition, abi::Word Flag) { return Condition ? Flag : 0; };
  for (auto [Index, K] : enumerate(make_pointee_range(P.Kernels))) {
    for (unsigned Which = 0; Which < abi::NumEntries; ++Which)
      Result.push_back(nameOf(Code, Index, Which, RT));
    for (unsigned Which = 0; Which < abi::NumEntries; ++Which)
      Result.push_back(hostEntry(Code, Index, Which, RT));
    abi::Word Flags = If(P.reduces(), abi::KernelFolds) |
                      If(P.reducesOutOfOrder(), abi::KernelResumes) |
                      If(K.IsUneven, abi::KernelUneven) |
                      If(K.takesSizes(), abi::KernelTakesSizes) |
                      If(K.words().HasTrips, abi::KernelHasTrips);
    Add({Flags, K.Arrays, K.words().size(), std::min<size_t>(K.Grid.size(), 3),
         abi::Word(8) * P.stateWords()});
    Add(std::array<abi::Word, 7>{}); // Block, Group and Tile.
    abi::Word ExactSlices = 0;
    if (K.Slice)
      for (auto [Bit, Span] : enumerate(K.Slice->Spans))
        if (Bit < 64 && Span && (Span->Flags & abi::SpanExact))
          ExactSlices |= abi::Word(1) << Bit;
    Result.push_back(K.Slice ? emitSlicer(P, K, RT) : RT.null());
    Add({ExactSlices, sourceLine(K.Body[0]->Parent->getStartLoc(), Caller).Line,
         K.Variants.size()});
    Result.push_back(RT.record(describeVariants(P, Index, Code, RT)));
    Add(tripsByWindow(P, K));
  }
  assert(Result.size() * 8 == P.Kernels.size() * sizeof(abi::Kernel));
  return Result;
}

/// Whether the function is built with -fdenormal-fp-math, or with -ffast-math
/// or a relative, which make the program flush denormals as it starts.
static bool ignoresDenormals(const Function &F) {
  DenormalMode::DenormalModeKind Mode =
      F.getDenormalMode(APFloat::IEEEdouble()).Output;
  auto IsSet = [&](StringRef Name) {
    return F.getFnAttribute(Name).getValueAsBool();
  };
  return Mode == DenormalMode::PreserveSign ||
         Mode == DenormalMode::PositiveZero ||
         (IsSet("no-nans-fp-math") && IsSet("no-signed-zeros-fp-math")) ||
         any_of(instructions(F), [](const Instruction &I) {
           return isa<FPMathOperator>(I) && I.hasAllowReassoc() &&
                  I.hasApproxFunc();
         });
}

/// A variable in memory that the unit keeps in a register.
static std::string nameOfWritten(Value *Address, Scratch &U) {
  for (ResultCall *Result : placeholders<ResultCall>(U.function()))
    if (Result->address() == Address)
      if (std::string Name = resultName(*Result, U); !Name.empty())
        return Name;
  return "a result of the loop";
}

GlobalVariable *offload::describeUnit(Plan &P, const Images &Code,
                                      ArrayRef<HoistedAccess> HoistedAccesses,
                                      InnerPolicy Inner, Runtime &RT,
                                      const Function &Caller) {
  Model &M = P.M;
  Fields Arrays, Spans;
  abi::Word NumArrays = 0, NumSpans = 0;
  auto AddArray = [&](StringRef Name, std::array<abi::Word, 5> Numbers) {
    Arrays.push_back(RT.text(Name));
    for (abi::Word Number : Numbers)
      Arrays.push_back(RT.word(Number));
    return NumArrays++;
  };
  auto AddSpan = [&](abi::Word Array, abi::Word Flags,
                     abi::Word Table = abi::NoTable) {
    Spans.append({RT.word(Array), RT.word(Flags), RT.word(Table)});
    ++NumSpans;
  };
  for (auto [Index, A] : enumerate(M.Arrays))
    AddArray(A.Name, {P.arrayFlags(Index), elementOf(M, A),
                      P.Privatizations[Index].Granule,
                      fillPattern(P.Privatizations[Index]), P.MayEqual[Index]});
  for (const SpanPlan &Span : P.Spans)
    AddSpan(Span.Array, Span.Flags, Span.Table ? *Span.Table : abi::NoTable);
  for (auto [Index, A] : enumerate(M.Arrays))
    if (A.Temporary)
      AddSpan(Index, 0);
  abi::Word Others =
      NumArrays + count_if(HoistedAccesses,
                           [](const HoistedAccess &C) { return C.Written; });
  for (const HoistedAccess &C : HoistedAccesses)
    if (C.Written)
      AddSpan(AddArray(nameOfWritten(C.Address, M.U),
                       {abi::ArrayCell | abi::ArrayRead | abi::ArrayWritten}),
              abi::SpanRead | abi::SpanWrite);
    else
      AddSpan(Others, abi::SpanRead);
  AddArray("a bound or a pointer", {abi::ArrayCell | abi::ArrayRead});

  abi::Word Flags = Code.Needs | abi::UnitHostRelocates;
  if (P.isFallible())
    Flags |= abi::UnitFallible;
  if (P.isFallible() && checksLightly(P))
    Flags |= abi::UnitChecksLightly;
  auto IsScattered = [](Kernel *K) { return K->Moves == Locality::Scattered; };
  if (P.isRescheduled() && P.Order.From != Schedule::Origin::Split &&
      P.Aim != Plan::Goal::Threads &&
      any_of(P.Kernels,
             [&](Kernel *K) { return IsScattered(K) && !K->Host.empty(); }) &&
      none_of(P.Kernels,
              [&](Kernel *K) { return !IsScattered(K) && K->Grid.size() > 1; }))
    Flags |= abi::UnitScattered;
  if (P.Searches)
    Flags |= abi::UnitSearches;
  if (P.isOptional())
    Flags |= abi::UnitIsOptional;
  if (P.Aim == Plan::Goal::Gpu)
    Flags |= abi::UnitNeedsGpu;
  if (Inner.IfFailed)
    Flags |= abi::UnitHasInner;
  if (M.U.S.Opts.StrictFp)
    Flags |= abi::UnitStrictFp;
  else if (ignoresDenormals(Caller))
    Flags |= abi::UnitIgnoresDenormals;
  Fields Blobs;
  for (const DeviceImage &Image : Code.Device)
    Blobs.append({RT.text(Image.Target->Name),
                  RT.word(Image.IsUntiled ? abi::Word(abi::ImageUntiled) : 0),
                  RT.text(Image.Bytes), RT.word(Image.Bytes.size())});
  auto [File, Line] = sourceLine(M.U.Origin.Location, Caller);
  Fields Reals = describeFields(M, RT);
  Constant *Kernels = RT.record(describeKernels(P, Code, RT, Caller));
  return RT.record({RT.word(abi::AbiVersion),
                    RT.text(File),
                    RT.word(Line),
                    RT.word(Code.Hash),
                    RT.word(Flags),
                    RT.word(NumArrays),
                    RT.record(Arrays),
                    RT.word(NumSpans),
                    RT.record(Spans),
                    RT.word(P.Kernels.size()),
                    Kernels,
                    emitDriver(P, RT, Caller),
                    RT.null(),
                    RT.null(),
                    RT.word(0),
                    RT.null(),
                    RT.word(0),
                    RT.null(),
                    RT.word(sizeof(abi::Unit)),
                    RT.word(sizeof(abi::Array)),
                    RT.word(sizeof(abi::SpanInfo)),
                    RT.word(sizeof(abi::Kernel)),
                    RT.word(sizeof(abi::Field)),
                    RT.word(sizeof(abi::Image)),
                    RT.word(sizeof(abi::Call)),
                    RT.word(sizeof(abi::Variant)),
                    RT.word(Reals.size() * 8 / sizeof(abi::Field)),
                    RT.record(Reals),
                    RT.word(Blobs.size() * 8 / sizeof(abi::Image)),
                    RT.record(Blobs)},
                   /*Writable=*/true);
}

void offload::addUnitFlag(GlobalVariable &Unit, abi::UnitFlags Flag) {
  auto *Old = cast<ConstantStruct>(Unit.getInitializer());
  Fields Words(map_range(Old->operands(),
                         [](Use &Word) { return cast<Constant>(Word); }));
  Constant *&Flags = Words[offsetof(abi::Unit, Flags) / 8];
  Flags = ConstantInt::get(Flags->getType(),
                           cast<ConstantInt>(Flags)->getZExtValue() | Flag);
  Unit.setInitializer(ConstantStruct::get(Old->getType(), Words));
}
