//===- Copies.cpp - Promoted accesses, in their faster memory -------------===//

#include "CodeGen/Kernel/Copies.h"

using namespace llvm;
using namespace offload;

Type *Copies::typeOf(const Promote &Copy) const {
  return getLoadStoreType(M.Accesses[Copy.Accesses[0]].Inst);
}

const isl::id &Copies::rowCounter(const Promote &Load) const {
  const Loop &L = Load.Along ? *Load.Along : Load.Facts->loop(*Load.In, 1);
  return (*M.Symbols)[M.Values->counter(L)].Id;
}

const isl::id &Copies::columnCounter(const Promote &Load) const {
  return Load.In->Counters[Load.Facts->of(*Load.In).Depths[*Load.Across]];
}

Copies::Storage &Copies::storageOf(const Promote &Copy) {
  Storage &Own = Stored[&Copy];
  if (Copy.To != Promote::Space::Registers && !Own.FirstRow)
    Own.FirstRow = E.slot(B.getInt64Ty());
  if (Copy.To == Promote::Space::Shared && !Own.Elements)
    Own.Elements = E.shared(typeOf(Copy), uint64_t(Copy.Rows) * Copy.Pitch);
  return Own;
}

AccessSite Copies::siteOf(unsigned Index, bool IsPresent) {
  const Access &A = M.Accesses[Index];
  if (!A.Table)
    return {Index, toWord(B, E.parameter(M.Arrays[A.Array].Base)),
            E.Emit.emit(A.Offset)};
  AccessSite Row = siteOf(*A.Table, IsPresent);
  return {Index, IsPresent ? Accesses.emit(Row) : Accesses.loadIfPresent(Row),
          E.Emit.emit(A.Offset)};
}

Value *Copies::element(const Promote &Copy, Value *Row, Value *Column) {
  return B.CreateInBoundsGEP(
      typeOf(Copy), storageOf(Copy).Elements,
      E.Emit.add(E.Emit.multiply(Row, B.getInt64(Copy.Pitch)), Column));
}

void Copies::load(const Promote &Element, Lanes &Tile, const Position &Here) {
  Storage &Own = storageOf(Element);
  Own.Registers.clear();
  Own.IsChanged = E.slot(B.getInt1Ty());
  B.CreateStore(B.getFalse(), Own.IsChanged);
  Position::Givens Counters = Here.givens(*Element.In);
  Tile.refresh();
  for (unsigned Lane = 0; Lane < Tile.count(); ++Lane) {
    Tile.bind(Lane);
    bindGivens(E.Emit, Counters);
    Value *Old =
        Tile.ifPresent(Tile.siteOf(Element.Accesses[0], Lane), Lane, true);
    B.CreateStore(Old, Own.Registers.emplace_back(E.slot(Old->getType())));
  }
  Tile.refresh();
}

void Copies::store(const Promote &Element, Lanes &Tile, const Position &Here) {
  Storage &Own = storageOf(Element);
  Position::Givens Counters = Here.givens(*Element.In);
  Tile.refresh();
  E.Emit.when(B.CreateLoad(B.getInt1Ty(), Own.IsChanged), [&] {
    for (auto [Lane, Register] : enumerate(Own.Registers)) {
      Tile.bind(Lane);
      bindGivens(E.Emit, Counters);
      AccessSite Site = Tile.siteOf(Element.Accesses[0], Lane);
      Site.Stored = B.CreateLoad(Register->getAllocatedType(), Register);
      Tile.ifPresent(Site, Lane, true);
    }
  });
}

/// Neighbouring threads take neighbouring addresses. All sizes are powers of
/// two, so each pass of the group is a constant step from the first.
void Copies::fill(const Promote &Load, Lanes &Tile, Value *First) {
  Value *Thread = E.Emit.add(
      E.Emit.multiply(E.placeInGroup(1), B.getInt64(E.V.Shape.Group[0])),
      E.placeInGroup(0));
  unsigned Count = Load.Rows * Load.Columns, Threads = E.V.threads();
  unsigned Width = Load.Transposed ? Load.Rows : Load.Columns;
  if (!Load.Along)
    First = Tile.Corner[1];
  B.CreateStore(First, storageOf(Load).FirstRow);
  Value *Counter = E.Emit.bound(rowCounter(Load));
  // With more threads than elements, the rest load nothing.
  Value *Takes = Count < Threads ? B.CreateICmpULT(Thread, B.getInt64(Count))
                                 : B.getTrue();
  E.Emit.when(Takes, [&] {
    Value *Across = B.CreateURem(Thread, B.getInt64(Width));
    Value *Down = B.CreateUDiv(Thread, B.getInt64(Width));
    SmallVector<std::pair<Value *, Value *>> Loaded;
    for (unsigned Done = 0; Done < Count; Done += Threads) {
      Value *Column = E.Emit.add(Across, B.getInt64(Done % Width));
      Value *Row = E.Emit.add(Down, B.getInt64(Done / Width));
      if (Load.Transposed)
        std::swap(Row, Column);
      if (Load.Across)
        E.Emit.bind(columnCounter(Load),
                    E.Emit.add(Tile.Corner[*Load.Across], Column));
      E.Emit.bind(rowCounter(Load), E.Emit.add(First, Row));
      Value *V = Accesses.loadIfPresent(siteOf(Load.Accesses[0], false));
      Loaded.push_back({V, element(Load, Row, Column)});
    }
    for (auto [V, Element] : Loaded)
      B.CreateStore(V, Element);
  });
  E.Emit.bind(rowCounter(Load), Counter);
}

void Copies::packPanel(const Promote &Load, Value *Panel,
                       function_ref<Value *(unsigned)> ColumnAt) {
  Storage &Own = storageOf(Load);
  Value *First = B.CreateLoad(B.getInt64Ty(), Own.FirstRow);
  E.Emit.loop(B.getInt64(0), Own.Rows, B.getInt64(1), [&](Value *Row) {
    E.Emit.bind(rowCounter(Load), E.Emit.add(First, Row));
    SmallVector<Value *> Loaded;
    for (unsigned Column = 0; Column < Load.Pitch; ++Column) {
      if (Load.Across)
        E.Emit.bind(columnCounter(Load), ColumnAt(Column));
      Loaded.push_back(Accesses.emit(siteOf(Load.Accesses[0], true)));
    }
    Row = E.Emit.add(E.Emit.multiply(Panel, Own.Rows), Row);
    for (auto [Column, V] : enumerate(Loaded))
      B.CreateStore(V, element(Load, Row, B.getInt64(Column)));
  });
  E.Emit.keepRolled();
}

void Copies::pack(const Promote &Load, const Position &Here) {
  const Uniformity &Facts = *Load.Facts;
  uint64_t Before = 0;
  bool IsPassed = false;
  forEach<Promote>(E.V.Root, [&](const Promote &Other, auto &) {
    IsPassed |= &Other == &Load;
    Before += IsPassed ? 0 : scratchPerTrip(M, Other);
  });
  Storage &Own = storageOf(Load);
  Own.Elements = B.CreatePtrAdd(
      E.scratch(),
      E.Emit.multiply(E.Emit.max(E.Trips, B.getInt64(abi::LeastTrips)),
                      B.getInt64(Before)));

  isl::set Columns = Facts.Points;
  for (auto [Axis, Dim] : enumerate(Facts.Dims))
    if (Axis != Load.Across)
      Columns = Columns.project_out_param(Dim->Id);
  if (Load.Across)
    Columns = toDimensions(Columns, Facts.Dims[*Load.Across]->Id);
  bindGivens(E.Emit, Here.givens(*Load.In));
  Value *First = E.Emit.emit(Load.FirstRow);
  B.CreateStore(First, Own.FirstRow);
  Own.Rows = B.CreateSelect(
      B.CreateAnd(E.Emit.contains(Columns.params()),
                  E.Emit.contains(Load.LastRow.domain().params())),
      E.Emit.subtract(E.Emit.count(Load.LastRow), First), B.getInt64(0));
  if (!Load.Across)
    return packPanel(Load, B.getInt64(0), nullptr);

  // Columns that have no point repeat the nearest that has.
  Value *Least = E.Emit.emit(lowest(Columns, 0));
  Value *Most = E.Emit.emit(highest(Columns, 0));
  Position::Range All = Here.rangeOf(Facts.Dims[*Load.Across]);
  Value *Pitch = B.getInt64(Load.Pitch);
  Own.FirstColumn = All.First;
  E.Emit.loop(All.First, All.End, Pitch, [&](Value *Left) {
    Value *Panel = B.CreateUDiv(E.Emit.subtract(Left, All.First), Pitch);
    auto At = [&](unsigned Column) {
      return E.Emit.add(Left, B.getInt64(Column));
    };
    Value *IsWhole = B.CreateAnd(B.CreateICmpSGE(Left, Least),
                                 B.CreateICmpSLE(At(Load.Pitch - 1), Most));
    E.Emit.when(IsWhole, [&] { packPanel(Load, Panel, At); });
    E.Emit.when(B.CreateNot(IsWhole), [&] {
      packPanel(Load, Panel, [&](unsigned Column) {
        return E.Emit.min(E.Emit.max(At(Column), Least), Most);
      });
    });
  });
}

std::optional<Value *> Copies::access(const Statement &S,
                                      const AccessSite &Site, Lanes &Tile,
                                      unsigned Lane) {
  const Promote *Copy = nullptr;
  forEach<Promote>(E.V.Root, [&](const Promote &Each, auto &) {
    if (is_contained(Each.Accesses, Site.Index) &&
        (Each.In == &S || Each.To == Promote::Space::Registers))
      Copy = &Each;
  });
  if (!Copy)
    return std::nullopt;
  Storage &Own = storageOf(*Copy);
  if (Copy->To == Promote::Space::Registers) {
    AllocaInst *Register = Own.Registers[Lane];
    if (!Site.Stored)
      return B.CreateLoad(Register->getAllocatedType(), Register);
    B.CreateStore(B.getTrue(), Own.IsChanged);
    return B.CreateStore(Site.Stored, Register);
  }

  std::array<Value *, 2> Place = Tile.placeOf(Lane);
  Value *Row = Copy->Along
                   ? E.Emit.subtract(E.Emit.bound(rowCounter(*Copy)),
                                     B.CreateLoad(B.getInt64Ty(), Own.FirstRow))
                   : Place[1];
  Value *Column = Copy->Across ? Place[*Copy->Across] : B.getInt64(0);
  Type *T = typeOf(*Copy);
  if (Copy->To == Promote::Space::Packed && Copy->Across) {
    Value *Panel = B.CreateUDiv(
        E.Emit.subtract(Tile.Corner[*Copy->Across], Own.FirstColumn),
        B.getInt64(Copy->Pitch));
    Row = E.Emit.add(E.Emit.multiply(Panel, Own.Rows), Row);
    if (*Copy->Across == 0)
      T = FixedVectorType::get(T, Tile.Width);
  }
  return B.CreateAlignedLoad(T, element(*Copy, Row, Column),
                             Align(M.Accesses[Site.Index].Bytes));
}
