//===- Wavefront.cpp - Diagonals of tiles ---------------------------------===//

#include "Schedule/Wavefront.h"

using namespace llvm;
using namespace offload;

std::optional<Schedule> offload::tiledWavefront(Model &M,
                                                const Schedule &Original) {
  constexpr int MostSkew = 2;
  const Statements &Nest = *Original.Nest;
  if (any_of(Nest, [](const Statement &S) { return S.Counters.size() > 2; }))
    return std::nullopt;
  isl::val Side = M.Isl.value(16);
  for (int Skew = 0; Skew <= MostSkew; ++Skew) {
    SmallVector<isl::pw_aff> Rows, Diagonals;
    isl::union_map Columns = isl::union_map::empty(isl::ctx(M.Isl.get()));
    for (const Statement &S : Nest) {
      isl::pw_aff Row = dimension(S.Domain, 0);
      isl::pw_aff Column = Row.scale(M.Isl.value(Skew));
      if (S.Counters.size() == 2)
        Column = Column.add(dimension(S.Domain, 1));
      Columns = Columns.unite(isl::map::from_pw_aff(Column));
      Rows.push_back(Row.scale_down(Side).floor());
      Diagonals.push_back(Rows.back().add(Column.scale_down(Side).floor()));
    }
    // No dependence leads up. Tiles are valid if none leads left either.
    if (!Original.Dependences
             .is_disjoint(isl::manage(isl_union_map_lex_gt_union_map(
                 Columns.copy(), Columns.copy())))
             .is_true())
      continue;
    Schedule Result = Original;
    Result.Tree = insertBand(insertBand(writtenTree(Nest), Rows), Diagonals);
    Result.From = Schedule::Origin::Wavefront;
    return Result;
  }
  return std::nullopt;
}
