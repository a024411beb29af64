//===- Delinearization.cpp - Recover the dimensions of flat arrays --------===//
//
// `a[i * n + j]` is not affine, but `a[i][j]` is. The strides are whatever the
// source multiplies a varying value by, and subscripts follow by polynomial
// division. Any choice gives the right addresses; only the dependence test
// needs rows not to overlap, and the guard checks that.
//
// Unrolled code, as for a 5 x 5 block, has hundreds of accesses that differ
// only in constants. Those of one kind in one straight line form a group, whose
// members share the union of their elements, so that isl sees a few boxes.
//
//===----------------------------------------------------------------------===//

#include "Model/Model.h"
#include "Support/Limits.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/CheckedArithmetic.h"
#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace offload;

namespace {

class Delinearizer {
public:
  Delinearizer(Model &M, Array &A) : M(M), Symbols(*M.Symbols), A(A) {}
  void run();

private:
  struct Use {
    Access *Of;
    BasicBlock *Line; ///< See startOfStraightLine.
    isl::set Domain;
    SmallVector<Polynomial, 3> Subscripts;
    Polynomial Rest;
  };

  void collect(Value *V, const Polynomial &Scale, unsigned Depth);
  void splitSymbolic(const Polynomial &Stride);
  void borrow(Use &Access);
  void splitConstant(int64_t Stride, int64_t NextSmaller);
  std::optional<int64_t> extreme(const Polynomial &P, const Use &Access,
                                 bool Highest);
  void setSubscripts(Use &Access);
  void finish(ArrayRef<Use *> Group);

  Model &M;
  SymbolTable &Symbols;
  Array &A;
  SmallVector<Use, 0> Uses;
  std::map<Monomial, Polynomial, MonomialOrder> Symbolic; ///< By leading term.
  std::set<int64_t, std::greater<>> Constants;
  std::set<int64_t> Declared; ///< Those that are the sizes of types.
  /// For polynomials without a constant term.
  std::map<std::tuple<BasicBlock *, Polynomial, bool>, std::optional<int64_t>>
      Extremes;
};

} // namespace

void Delinearizer::collect(Value *V, const Polynomial &Scale, unsigned Depth) {
  if (M.U.isInvariant(V) || !Scale.isValid() || !Scale.size())
    return;
  auto Scaled = [&](Value *Factor) {
    return Scale * M.Values->congruent(Factor);
  };
  auto IsFactor = [&](Value *Factor) { return M.U.isInvariant(Factor); };
  Value *Left = nullptr, *Right = nullptr;
  const APInt *Shift = nullptr;
  Polynomial Stride = Scale;
  if (Depth > 12)
    return;
  if (cast<Instruction>(V)->getMetadata(DeclaredRow))
    Declared.insert(
        cast<ConstantInt>(cast<Instruction>(V)->getOperand(1))->getSExtValue());
  if (match(V, m_AddLike(m_Value(Left), m_Value(Right))) ||
      match(V, m_Sub(m_Value(Left), m_Value(Right)))) {
    collect(Left, Scale, Depth + 1);
    return collect(Right, Scale, Depth + 1);
  }
  if (match(V, m_Mul(m_Value(Left), m_Value(Right))) &&
      (IsFactor(Left) || IsFactor(Right)))
    return IsFactor(Right) ? collect(Left, Scaled(Right), Depth + 1)
                           : collect(Right, Scaled(Left), Depth + 1);
  if (match(V, m_Shl(m_Value(Left), m_APInt(Shift))) && Shift->ult(31))
    return collect(Left, Scale * (int64_t(1) << Shift->getZExtValue()),
                   Depth + 1);
  if (isa<SExtInst, ZExtInst, TruncInst>(V))
    return collect(cast<User>(V)->getOperand(0), Scale, Depth + 1);
  if (auto *Known = M.Steps.find(dyn_cast<PHINode>(V));
      Known != M.Steps.end()) {
    collect(Known->second.Start, Scale, Depth + 1);
    if (IsFactor(Known->second.Step))
      Stride = Scaled(Known->second.Step);
  }
  if (!Stride.isValid() || !Stride.size() || !Symbols.isInvariant(Stride))
    return;
  if (Stride.isConstant())
    Constants.insert(std::abs(Stride.constantTerm()));
  else
    Symbolic.try_emplace(Stride.leading().first,
                         Stride.dividedBy(Stride.leading().second < 0
                                              ? -Stride.content()
                                              : Stride.content()));
}

void Delinearizer::splitSymbolic(const Polynomial &Stride) {
  SmallVector<std::pair<Polynomial, Polynomial>, 0> Parts;
  int64_t Content = 0;
  for (Use &Access : Uses) {
    Parts.push_back(Access.Rest.divide(Stride));
    if (!Parts.back().first.isValid() || !Parts.back().second.isValid())
      return;
    Content = std::gcd(Content, Parts.back().first.content());
  }
  if (!Content || !(Stride * Content).isValid())
    return;
  A.Strides.push_back(Stride * Content);
  A.NestedFrom = A.Strides.size();
  for (auto [Access, Part] : zip(Uses, Parts)) {
    Access.Subscripts.push_back(Part.first.dividedBy(Content));
    Access.Rest = Part.second;
  }
}

/// Division reads `a[i * n + n - 1 - j]` as row i + 1, column -1 - j. This
/// moves such a column back into the row before.
void Delinearizer::borrow(Use &Access) {
  for (unsigned Outer = A.Strides.size(); Outer--;) {
    bool IsLast = Outer + 1 == A.Strides.size();
    Polynomial &Inner = IsLast ? Access.Rest : Access.Subscripts[Outer + 1];
    auto [Length, Left] =
        A.Strides[Outer].divide(IsLast ? 1 : A.Strides[Outer + 1]);
    for (unsigned Round = 0; Round < 3 && !Left.size(); ++Round) {
      if (Symbols.isInvariant(Inner)
              ? !Inner.isConstant() || Inner.constantTerm() >= 0
              : !isEmpty(Access.Domain.intersect(Symbols.nonNegative(Inner))))
        break;
      Inner = Inner + Length;
      Access.Subscripts[Outer] = Access.Subscripts[Outer] - 1;
    }
  }
}

/// Over all iterations and all parameters.
std::optional<int64_t> Delinearizer::extreme(const Polynomial &P,
                                             const Use &Access, bool Highest) {
  if (P.isConstant())
    return P.constantTerm();
  Polynomial Varying = P - P.constantTerm();
  auto [Known, IsNew] = Extremes.try_emplace({Access.Line, Varying, Highest});
  std::optional<int64_t> &Extreme = Known->second;
  if (IsNew) {
    isl::set Values = imageOf(Symbols, Varying, Access.Domain);
    Extreme =
        toInteger(Highest ? Values.dim_max_val(0) : Values.dim_min_val(0));
  }
  return Extreme ? checkedAdd(*Extreme, P.constantTerm()) : std::nullopt;
}

/// A constant stride is optional, as the flat subscript is affine too. It is
/// taken if what is left fits inside it, or looks like a row that will.
void Delinearizer::splitConstant(int64_t Stride, int64_t NextSmaller) {
  constexpr int64_t ShortestRow = 8;
  SmallVector<Polynomial, 0> Quotients;
  bool Fits = true;
  for (Use &Access : Uses) {
    Polynomial Quotient =
        (Access.Rest - Access.Rest.constantTerm()).dividedBy(Stride);
    Polynomial Rest = Access.Rest - Quotient * Stride;
    std::optional<int64_t> Least = extreme(Rest, Access, false);
    int64_t Shift = divideFloorSigned(
        Least.value_or(Rest.constantTerm() + Stride / 2), Stride);
    Quotients.push_back(Quotient + Shift);
    std::optional<int64_t> Most = extreme(Rest - Shift * Stride, Access, true);
    if (Least && Most && *Most + Access.Of->Bytes <= Stride)
      continue;
    // `p[i][d]` with `d < dimensions` is a row however short.
    bool IsRow = Stride >= ShortestRow * NextSmaller ||
                 (Declared.count(Stride) && !Symbols.hasVariant(Rest));
    if ((Least && Most) || !NextSmaller || !IsRow)
      return;
    Fits = false;
  }
  A.Strides.push_back(Stride);
  if (!Fits)
    A.NestedFrom = A.Strides.size();
  for (auto [Access, Quotient] : zip(Uses, Quotients)) {
    Access.Subscripts.push_back(Quotient);
    Access.Rest = Access.Rest - Quotient * Stride;
  }
}

void Delinearizer::setSubscripts(Use &Access) {
  offload::Access &Result = *Access.Of;
  if (Result.Table)
    Result.Subscripts = M.Accesses[*Result.Table].Subscripts;
  append_range(Result.Subscripts, Access.Subscripts);
  Result.Subscripts.push_back(Access.Rest);
  // Eliminating many counters from one sum takes exponential time.
  for (Polynomial &Subscript : Result.Subscripts)
    if (count_if(Subscript, [&](const auto &Term) {
          return !Symbols.isInvariant(Term.first);
        }) > int(limits::CountersInSubscript))
      Subscript = Polynomial::symbol(
          Symbols.addVariant(M.U.Loops.getLoopFor(Access.Line)));
}

/// For each subscript, the first constant and the one after the last.
using Offsets = std::vector<std::pair<int64_t, int64_t>>;

/// Joins the boxes that touch along one dimension and agree in all others.
static void joinAlong(unsigned Dimension, std::vector<Offsets> &Boxes) {
  std::map<Offsets, std::set<std::pair<int64_t, int64_t>>> Lines;
  for (Offsets &Each : Boxes) {
    auto Side = std::exchange(Each[Dimension], {});
    Lines[Each].insert(Side);
  }
  Boxes.clear();
  for (const auto &[Others, Sides] : Lines) {
    size_t First = Boxes.size();
    for (auto Side : Sides) {
      if (Boxes.size() == First || Boxes.back()[Dimension].second < Side.first)
        Boxes.emplace_back(Others)[Dimension] = Side;
      int64_t &End = Boxes.back()[Dimension].second;
      End = std::max(End, Side.second);
    }
  }
}

void Delinearizer::finish(ArrayRef<Use *> Group) {
  const Use &Last = *Group.back();
  ArrayRef<Polynomial> Subscripts = Last.Of->Subscripts;
  std::vector<Offsets> Boxes;
  for (const Use *Member : Group) {
    Offsets &Own = Boxes.emplace_back();
    for (const Polynomial &Subscript : Member->Of->Subscripts)
      Own.emplace_back(Subscript.constantTerm(), Subscript.constantTerm() + 1);
    Own.back().second += Member->Of->Bytes - 1;
  }
  for (unsigned Dimension = Subscripts.size(); Boxes.size() > 1 && Dimension--;)
    joinAlong(Dimension, Boxes);

  isl::set Elements;
  for (const Offsets &Each : Boxes) {
    SmallVector<Polynomial, 4> Corner;
    SmallVector<int64_t, 4> Widths;
    for (auto [Subscript, Side] : zip(Subscripts, Each)) {
      Corner.push_back(Subscript - Subscript.constantTerm() + Side.first);
      Widths.push_back(Side.second - Side.first);
    }
    isl::set Part = imageOf(Symbols, Corner, Last.Domain, Widths);
    Elements = Elements.is_null() ? Part : Elements.unite(Part);
  }
  Elements = Symbols.hide(Elements, M.U.Loops.getLoopFor(Last.Line));
  isl::set Footprint = Symbols.hide(Elements);

  // The runtime must be able to list the row pointers as one span.
  const Access *Table = Last.Of->Table ? &M.Accesses[*Last.Of->Table] : nullptr;
  bool Proven =
      (!Table || (Table->Proven && Table->Subscripts.back().isConstant() &&
                  M.Arrays[Table->Array].Strides.size() <= 3)) &&
      Footprint.is_bounded().is_true();
  bool Exact = Proven && M.Blocks->of(Last.Line).Exact &&
               all_of(Subscripts, [&](const Polynomial &Subscript) {
                 return Symbols.isExact(Subscript);
               });
  A.Checked |= !Proven;
  // `x[5 * j % n][3 * j % n]` visits a lattice that is costly to reason about.
  // Of an array that is only read, the box around it says enough.
  if (!A.Written && existentials(Footprint) > 1 &&
      count_if(Subscripts, [&](const Polynomial &Subscript) {
        return Symbols.hasVariant(Subscript);
      }) > 1) {
    Footprint = Footprint.remove_divs();
    Elements = Footprint.intersect_params(Elements.params());
    Exact = false;
  }
  for (Use *Member : Group) {
    Access &Result = *Member->Of;
    Result.Elements = Elements;
    Result.Footprint = Footprint;
    Result.Proven = Proven;
    // Only by its last member has the group accessed all of them.
    Result.Exact = Exact && Member == &Last;
    Result.IsRepeated = Member != &Last;
  }
}

void Delinearizer::run() {
  constexpr size_t FewestToGroup = 48;
  for (unsigned Index : A.Accesses) {
    Access &Each = M.Accesses[Index];
    BasicBlock *Line = startOfStraightLine(Each.Inst->getParent());
    Uses.push_back({&Each, Line, M.Blocks->of(Line).Set, {}, Each.Offset});
    collect(accessOffset(*Each.Inst), 1, 0);
  }
  for (const auto &[Lead, Stride] : reverse(Symbolic))
    splitSymbolic(Stride);
  for (Use &Access : Uses)
    borrow(Access);
  for (auto Stride = Constants.begin(); Stride != Constants.end(); ++Stride)
    if (*Stride > 1)
      splitConstant(*Stride, std::next(Stride) == Constants.end()
                                 ? 0
                                 : *std::next(Stride));
  A.Strides.push_back(1);

  // The spans of rows are found from the subscripts of their table.
  bool IsGrouped = Uses.size() >= FewestToGroup && !A.Table &&
                   none_of(M.Arrays, [&](const Array &Rows) {
                     return Rows.Table && &M.Arrays[*Rows.Table] == &A;
                   });
  using Key = std::tuple<BasicBlock *, bool, std::vector<Polynomial>>;
  std::map<Key, size_t> Known;
  SmallVector<SmallVector<Use *, 1>, 0> Groups;
  for (Use &Access : Uses) {
    setSubscripts(Access);
    Key Kind{Access.Line, Access.Of->Writes, {}};
    for (const Polynomial &Subscript : Access.Of->Subscripts)
      std::get<2>(Kind).push_back(Subscript - Subscript.constantTerm());
    size_t Group = IsGrouped
                       ? Known.try_emplace(Kind, Groups.size()).first->second
                       : Groups.size();
    Groups.resize(std::max(Groups.size(), Group + 1));
    Groups[Group].push_back(&Access);
  }
  for (ArrayRef<Use *> Group : Groups)
    finish(Group);
}

void offload::delinearize(Model &M) {
  for (Array &A : M.Arrays) // A table comes before its rows.
    Delinearizer(M, A).run();
}
