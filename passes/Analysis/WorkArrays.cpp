//===- WorkArrays.cpp - Arrays that each iteration fills for itself -------===//
//
// An array is privatizable if every read follows a write from the same
// iteration:
//
//   for (s) { t[0] = ...; for (i = 1; i < n; ++i) t[i] = f(t[i - 1]); }
//
// Each thread then has a copy. The array may be live afterwards, so it must end
// with what the serial loop leaves in it.
//
// asFilled proves this by exact data flow. All iterations fill the same range,
// so the last one simply works on the array itself.
//
// asStamped is for what only the data decides, as in `list[count++] = x`.
// Kernels note with each element which iteration wrote it, and a read that
// finds another's fails the unit. Each element ends with its latest value.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Dependences.h"
#include "Analysis/Privatization.h"

using namespace llvm;
using namespace offload;

/// Whether a box is a contiguous range: all but one dimension of elements are
/// fixed, and the bytes fill each element.
static bool isContiguous(const Array &A, const isl::set &Elements) {
  Box Around = Box::around(Elements, A.Strides);
  std::optional<int64_t> Filled = 1;
  for (const Box::Side &Side : reverse(Around.Sides)) {
    std::optional<int64_t> Span = constantValue(Side.Most.sub(Side.Least));
    if (Span == 0)
      continue;
    if (!Filled || !(Side.Stride == *Filled))
      return false;
    Filled = Span ? std::optional(*Filled * (*Span + 1)) : std::nullopt;
  }
  return true;
}

std::optional<Privatization> offload::asFilled(Model &M, const Statement &Body,
                                               unsigned Index) {
  const Array &A = M.Arrays[Index];
  if (A.Table || M.isScan() || !isBox(Body.Domain.reset_tuple_id()))
    return std::nullopt;
  // The writes that fill it are those before the first read that is not already
  // covered. Later accesses may be anywhere inside what they filled.
  Privatization Result;
  Result.Kind = Privatization::Private;
  isl::set Filled;
  Coverage Earlier(M, *Body.Parent);
  for (unsigned Each : A.Accesses) {
    const Access &Use = M.Accesses[Each];
    if (!Use.Writes && !Earlier.isCovered(Use)) {
      // All of the filling must be over by then.
      if (any_of(Result.Filling, [&](unsigned Write) {
            Loop *L = M.U.Loops.getLoopFor(M.Accesses[Write].Inst->getParent());
            for (; L != Body.Parent; L = L->getParentLoop())
              if (L->contains(Use.Inst))
                return true;
            return false;
          }))
        return std::nullopt;
      break;
    }
    if (!Use.Writes || !Use.Exact)
      continue;
    isl::set Part = M.Symbols->hide(Use.Elements, Body.Parent);
    Filled = Filled.is_null() ? Part : Filled.unite(Part).coalesce();
    Result.Filling.push_back(Each);
  }
  if (Filled.is_null())
    return std::nullopt;

  // Every iteration fills the same range, so the last leaves its final
  // contents.
  isl::set Whole = M.Symbols->hide(Filled);
  isl::set Iterations = toParameters(Body.Domain, Body.Counters);
  if (!Whole.intersect_params(Iterations).is_subset(Filled).is_true() ||
      !isBox(Whole))
    return std::nullopt;
  DenseMap<isl_set *, isl::set> ByGroup;
  for (unsigned Each : A.Accesses) {
    const Access &Use = M.Accesses[Each];
    isl::set &Leaves = ByGroup[Use.Footprint.get()];
    if (Leaves.is_null())
      Leaves = Use.Footprint.subtract(Whole).params();
    if (isEmpty(Leaves))
      continue;
    if (Use.Exact && !M.Blocks->allowsLongLoops(Leaves.complement()))
      return std::nullopt; // It would fail on every run.
    Result.Straying.push_back(Each);
  }
  // Kernels can only compare an address with the two ends of the range.
  if (!Result.Straying.empty() && !isContiguous(A, Whole))
    return std::nullopt;
  return Result;
}

/// Whether all iterations are likely to make the access at the same few places:
/// neither their counters nor the program's arrays say where.
static bool staysInPlace(Model &M, const Statement &Body, const Access &Use) {
  ValueSources Offset(accessOffset(*Use.Inst), *Body.Parent, M.U);
  return !Offset.HasOuterPhi && all_of(Offset.Loads, [&](LoadInst *Load) {
    const Access *From = M.accessOf(Load);
    return !From ||
           (M.Arrays[From->Array].Written && isWorkArrayAccess(M, *From));
  });
}

/// A failed attempt costs a copy for each thread, so an array that carries a
/// time loop's state should not get that far. A work array is written first,
/// and by more than `a[0] = ...` if its reads go where the data says.
static bool looksLikeWorkArray(Model &M, const Statement &Body,
                               const Array &A) {
  const auto *FirstRead = find_if(
      A.Accesses, [&](unsigned Each) { return !M.Accesses[Each].Writes; });
  ArrayRef<unsigned> Before(A.Accesses.begin(), FirstRead);
  return !Before.empty() && FirstRead != A.Accesses.end() &&
         staysInPlace(M, Body, M.Accesses[Before[0]]) &&
         (Before.size() > 2 || staysInPlace(M, Body, M.Accesses[*FirstRead]) ||
          any_of(Before, [&](unsigned Each) {
            return !M.Symbols->isInvariant(M.Accesses[Each].Offset);
          }));
}

std::optional<Privatization> offload::asStamped(Model &M, const Statement &Body,
                                                unsigned Index) {
  const Array &A = M.Arrays[Index];
  if (A.Table || M.isScan() || !looksLikeWorkArray(M, Body, A))
    return std::nullopt;
  Privatization Result;
  Result.Kind = Privatization::Accumulated;
  Result.Merge = Privatization::Merging::LastWrite;
  Result.Ordered = true;
  Result.Granule = 8;
  Coverage Earlier(M, *Body.Parent);
  for (unsigned Each : A.Accesses) {
    const Access &Use = M.Accesses[Each];
    Result.Granule =
        MinAlign(Result.Granule, MinAlign(Use.Bytes, Use.Alignment.value()));
    if (Use.Writes)
      continue;
    if (!Use.Proven) {
      Result.Straying.push_back(Each);
      continue;
    }
    isl::set Exposed = Earlier.exposed(Use);
    if (isEmpty(Exposed))
      continue;
    bool IsCertain = Use.Exact && all_of(A.Accesses, [&](unsigned Other) {
                       const Access &Write = M.Accesses[Other];
                       return !Write.Writes || Write.Exact ||
                              Write.IsRepeated ||
                              !mayPrecede(M, Other, Each, *Body.Parent);
                     });
    if (IsCertain && !M.Blocks->allowsLongLoops(
                         M.Symbols->hide(Exposed).params().complement()))
      return std::nullopt; // It would fail on every run.
    Result.Straying.push_back(Each);
  }
  Result.Element =
      IntegerType::get(M.U.function().getContext(), 8 * Result.Granule);
  return Result;
}
