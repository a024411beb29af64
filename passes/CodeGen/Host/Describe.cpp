//===- Describe.cpp - The records that describe a unit to the runtime -----===//

#include "CodeGen/Host/Unit.h"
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

/// abi::Kernel's Block, Group and Tile.
static std::array<unsigned, 7> shapeOf(const KernelPlan &K) {
  if (K.Tile) {
    auto [X, Y] = K.Tile->Sides;
    return {0, 0, X.Threads, Y.Threads, X.size(), Y.size(), K.Tile->Strip};
  }
  std::array<unsigned, 7> Shape{};
  if (K.Block)
    Shape[K.Block->Step.FirstAxis] = K.Block->Lanes;
  return Shape;
}

static Fields describeKernels(Plan &P, const Images &Code, Runtime &RT,
                              const Function &Caller) {
  Fields Result;
  for (auto [Index, K] : enumerate(P.Kernels)) {
    for (const std::string &Name : Code.Names[Index])
      Result.push_back(Name.empty() ? RT.null() : RT.text(Name));
    for (unsigned Which = 0; Which < abi::NumEntries; ++Which)
      Result.push_back(Code.Host.empty() || !Code.Host[Index][Which]
                           ? RT.null()
                           : Code.Host[Index][Which]);
    abi::Word Flags = 0, ExactSlices = 0;
    if (P.Reduces)
      Flags |= abi::KernelFolds;
    if (P.reducesOutOfOrder())
      Flags |= abi::KernelResumes;
    if (K.Uneven)
      Flags |= abi::KernelUneven;
    if (K.Tile && K.Tile->OnlyIfNarrow)
      Flags |= abi::KernelTiledIfNarrow;
    for (abi::Word Number :
         {Flags, K.Arrays, abi::Word(K.words()), abi::Word(K.Grid.size()),
          abi::Word(8) * stateWords(P)})
      Result.push_back(RT.word(Number));
    for (unsigned Number : shapeOf(K))
      Result.push_back(RT.word(Number));
    if (P.Slices[Index])
      for (auto [Bit, Span] : enumerate(P.Slices[Index]->Spans))
        if (Bit < 64 && Span && (Span->Flags & abi::SpanExact))
          ExactSlices |= abi::Word(1) << Bit;
    Result.append(
        {P.Slices[Index] ? emitSlicer(P, Index, RT) : RT.null(),
         RT.word(ExactSlices),
         RT.word(sourceLine(K.Body[0]->Parent->getStartLoc(), Caller).Line)});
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
    AddArray(A.Name, {arrayFlags(P, Index), elementOf(M, A),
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
      AddSpan(AddArray("a variable",
                       {abi::ArrayCell | abi::ArrayRead | abi::ArrayWritten}),
              abi::SpanRead | abi::SpanWrite);
    else
      AddSpan(Others, abi::SpanRead);
  AddArray("a bound or a pointer", {abi::ArrayCell | abi::ArrayRead});

  abi::Word Flags = Code.Needs | abi::UnitHostRelocates;
  if (P.Fallible)
    Flags |= abi::UnitFallible;
  if (P.Rescheduled &&
      any_of(P.Kernels,
             [](KernelPlan &K) { return K.Scattered && !K.Host.empty(); }) &&
      none_of(P.Kernels,
              [](KernelPlan &K) { return !K.Scattered && K.Grid.size() > 1; }))
    Flags |= abi::UnitScattered;
  if (P.Searches)
    Flags |= abi::UnitSearches;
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
