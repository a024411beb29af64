//===- Model.cpp - What is known about one loop nest ----------------------===//

#include "Model/Model.h"
#include "Model/Alignment.h"
#include "Scratch/Names.h"
#include "Scratch/Placeholders.h"
#include "Support/Limits.h"
#include "Support/Refusal.h"
#include "Support/Source.h"
#include "Support/SourceText.h"

using namespace llvm;
using namespace offload;

static Error findArray(Model &M, Access &A,
                       DenseMap<Value *, unsigned> &ByBase) {
  Value *Base = accessBase(*A.Inst);
  std::optional<unsigned> Table;
  if (!M.U.isInvariant(Base)) {
    auto *Row = dyn_cast<Instruction>(cast<User>(Base)->getOperand(0));
    if (!M.accessOf(Row))
      return refuse(Reason::UnknownPointer, A.Inst);
    A.Table = M.AccessIndex[Row];
    Table = M.accessOf(Row)->Array;
    // The table's first access names its rows.
    Base = M.Accesses[M.Arrays[*Table].Accesses[0]].Inst;
  }
  auto [Known, New] = ByBase.try_emplace(Base, M.Arrays.size());
  A.Array = Known->second;
  if (!New)
    return Error::success();
  Array &Added = M.Arrays.emplace_back();
  Added.Base = Table ? nullptr : Base;
  Added.Table = Table;
  Added.Temporary = isa<TemporaryCall>(Base);
  return Error::success();
}

static void nameArrays(Model &M) {
  for (auto [Index, A] : enumerate(M.Arrays)) {
    SmallVector<Instruction *> Uses;
    for (unsigned Each : A.Accesses)
      Uses.push_back(M.Accesses[Each].Inst);
    const Array *Table = A.Table ? &M.Arrays[*A.Table] : nullptr;
    A.Name = arrayName(Table ? M.Accesses[Table->Accesses[0]].Inst : A.Base,
                       Uses, M.U);
    if (Table && (A.Name.empty() || A.Name == Table->Name))
      A.Name = Table->Name + "[]";
    // An algorithm starts with its first range.
    if (const DebugLoc &Loop = M.U.Origin.Location;
        A.Name.empty() && Index == 0 && isInLibrary(Loop))
      A.Name = firstArgumentAt(*inUserCode(Loop));
    if (!A.Name.empty())
      continue;
    DebugLoc Use = inUserCode(Uses[0]->getDebugLoc());
    if (!M.U.Origin.Location)
      A.Name = "array " + std::to_string(Index + 1);
    else if (Use && Use.getLine())
      A.Name = "the array at line " + std::to_string(Use.getLine());
    else
      A.Name = "a temporary array";
  }
}

Error offload::findAccesses(Model &M) {
  M.Arrays.clear();
  M.Accesses.clear();
  M.AccessIndex.clear();
  DenseMap<Value *, unsigned> ByBase;
  for (Instruction *I : M.U.body()) {
    if (!isa<LoadInst, StoreInst>(I) || isa<AllocaInst>(accessBase(*I)))
      continue;
    if (M.Accesses.size() == limits::Accesses)
      return refuse(Reason::TooComplex, nullptr, "array accesses in a nest");
    Access A{};
    A.Inst = I;
    A.Bytes = M.U.layout().getTypeStoreSize(getLoadStoreType(I));
    A.Writes = isa<StoreInst>(I);
    A.Alignment = provenAlignment(*I, M.U);
    A.Offset = M.Values->congruent(accessOffset(*I));
    if (Error E = findArray(M, A, ByBase))
      return E;
    Array &Target = M.Arrays[A.Array];
    (A.Writes ? Target.Written : Target.Read) = true;
    Target.Accesses.push_back(M.Accesses.size());
    M.AccessIndex[I] = M.Accesses.size();
    M.Accesses.push_back(A);
  }
  for (const Array &Rows : M.Arrays)
    if (Rows.Table && M.Arrays[*Rows.Table].Written)
      return refuse(Reason::UnknownPointer, M.Accesses[Rows.Accesses[0]].Inst);
  return Error::success();
}

void Model::renewBudget() {
  Isl.allow(limits::modelOperations(U.function().getInstructionCount()));
}

Expected<std::unique_ptr<Model>> Model::build(Scratch &U) {
  auto M = std::make_unique<Model>(U);
  M->renewBudget();
  M->Order = U.blocks();
  [[maybe_unused]] unsigned Instructions = U.function().getInstructionCount();

  // The first attempt assumes that no value wraps. If the guard could not check
  // that for some value, or would fail at any realistic size, the next attempt
  // treats the value as unknown.
  size_t Doubts = 0;
  do {
    Doubts = M->Distrusted.size();
    M->Symbols = std::make_unique<SymbolTable>(M->Isl);
    M->Values =
        std::make_unique<Integers>(U, *M->Symbols, M->Steps, M->Distrusted);
    M->Blocks = std::make_unique<Domains>(U, *M->Symbols, *M->Values);
    if (Error E = findAccesses(*M))
      return E;
    M->Assumed = M->Blocks->discharge(M->Distrusted);
  } while (Doubts != M->Distrusted.size() && !M->Isl.failed());
  nameArrays(*M);

  const Domains::LoopBounds &Outermost = M->Blocks->bounds(U.root());
  if (!M->Isl.failed() && (!Outermost.Counted || !Outermost.Bounded))
    return refuse(Reason::UnknownTripCount);
  delinearize(*M);
  if (M->Isl.failed())
    return refuse(Reason::TooComplex, nullptr, "analysis time");
  if (Error E = checkScan(*M))
    return E;
  assert(Instructions == U.function().getInstructionCount() &&
         "building a model must not change the IR");
  return M;
}

void Model::print(raw_ostream &OS) const {
  auto Print = [&](const isl::set &S) {
    std::unique_ptr<char, void (*)(void *)> Text(
        isl_set_to_str(isl::manage(isl_set_drop_unused_params(S.copy())).get()),
        std::free);
    OS << (Text ? Text.get() : "?") << '\n';
  };
  for (Loop *L : U.Loops.getLoopsInPreorder()) {
    OS << "  loop " << (*Symbols)[Values->counter(*L)].Id.name()
       << (Blocks->bounds(*L).Counted ? " counted: " : " uncounted: ");
    Print(Symbols->hide(Blocks->of(L->getLoopLatch()).Set, L));
  }
  for (const Array &A : Arrays) {
    OS << "  array " << A.Name << ", strides";
    for (const Polynomial &Stride : A.Strides) {
      OS << " [";
      Symbols->print(OS, Stride);
      OS << ']';
    }
    OS << '\n';
    for (unsigned Index : A.Accesses) {
      const Access &Use = Accesses[Index];
      OS << (Use.Writes ? "    write " : "    read ");
      for (const Polynomial &Subscript : Use.Subscripts) {
        OS << '[';
        Symbols->print(OS, Subscript);
        OS << ']';
      }
      OS << (!Use.Proven ? " checked\n"
             : Use.Exact ? " exact\n"
                         : " bounded\n");
    }
  }
  for (const Reduction &F : Reductions)
    OS << (F.IsScan ? "  scan: " : "  reduction: ")
       << (F.IsLinear   ? "linear"
           : F.Combine  ? "arithmetic"
           : F.Improves ? "selection"
                        : "last value")
       << '\n';
  if (!isEmpty(Assumed.Wrapping)) {
    OS << "  wraps if ";
    Print(Assumed.Wrapping);
  }
}
