//===- Schedule.cpp - Orders in which a nest's statements can run ---------===//

#include "Plan/Schedule.h"
#include "Support/Limits.h"

using namespace llvm;
using namespace offload;

static void pad(Schedule &Times, ArrayRef<Statement> Nest) {
  size_t Levels = 0;
  for (auto &Each : Times)
    Levels = std::max(Levels, Each.size());
  for (auto [Each, S] : zip(Times, Nest))
    Each.resize(Levels, constantOn(S.Domain, 0));
}

Schedule offload::writtenOrder(ArrayRef<Statement> Nest) {
  Schedule Times;
  for (const Statement &S : Nest) {
    auto &Each = Times.emplace_back();
    for (auto [Depth, Place] : enumerate(S.Position)) {
      Each.push_back(dimension(S.Domain, Depth));
      Each.push_back(constantOn(S.Domain, Place));
    }
  }
  pad(Times, Nest);
  return Times;
}

std::optional<Schedule> offload::reschedule(Model &M, ArrayRef<Statement> Nest,
                                            const isl::union_map &Dependences) {
  if (M.Isl.failed())
    return std::nullopt;
  isl_ctx *Context = M.Isl.get();
  M.Isl.allow(limits::SchedulerOperations);
  // A band starts with a parallel loop or is a single serial one, and fusing
  // two never costs a parallel loop.
  isl_options_set_schedule_outer_coincidence(Context, 1);
  isl_options_set_schedule_maximize_coincidence(Context, 1);
  isl_options_set_schedule_maximize_band_depth(Context, 1);
  isl_options_set_schedule_whole_component(Context, 0);
  isl_options_set_schedule_max_coefficient(Context, 8);
  isl_options_set_schedule_max_constant_term(Context, 32);

  isl::union_set Instances = isl::union_set::empty(isl::ctx(Context));
  for (const Statement &S : Nest)
    Instances = Instances.unite(S.Domain);
  isl::union_map Found = isl::schedule_constraints::on_domain(Instances)
                             .set_validity(Dependences)
                             .set_coincidence(Dependences)
                             .set_proximity(Dependences)
                             .compute_schedule()
                             .get_map();
  Schedule Times;
  for (const Statement &S : Nest) {
    auto &Each = Times.emplace_back();
    isl::union_map Own =
        Found.intersect_domain(isl::set::universe(S.Domain.get_space()));
    if (isEmpty(Own))
      continue;
    isl::pw_multi_aff Vector = isl::manage(
        isl_pw_multi_aff_from_map(isl_map_from_union_map(Own.release())));
    for (int Level = 0; Level < isl_pw_multi_aff_dim(Vector.get(), isl_dim_out);
         ++Level)
      Each.push_back(Vector.at(Level));
  }
  bool Failed = M.Isl.failed();
  M.Isl.allow(limits::ModelOperations);
  if (Failed)
    return std::nullopt;
  pad(Times, Nest);
  return Times;
}

std::optional<Schedule>
offload::tiledWavefront(Model &M, ArrayRef<Statement> Nest,
                        const isl::union_map &Dependences) {
  constexpr int MostSkew = 2;
  if (any_of(Nest, [](const Statement &S) { return S.Counters.size() > 2; }))
    return std::nullopt;
  isl::val Side = M.Isl.value(16);
  for (int Skew = 0; Skew <= MostSkew; ++Skew) {
    Schedule Times = writtenOrder(Nest);
    isl::union_map Columns = isl::union_map::empty(isl::ctx(M.Isl.get()));
    for (auto [S, Own] : zip(Nest, Times)) {
      isl::pw_aff Row = dimension(S.Domain, 0);
      isl::pw_aff Column = Row.scale(M.Isl.value(Skew));
      if (S.Counters.size() == 2)
        Column = Column.add(dimension(S.Domain, 1));
      Columns = Columns.unite(isl::map::from_pw_aff(Column));
      Row = Row.scale_down(Side).floor();
      Own.insert(Own.begin(), {Row.add(Column.scale_down(Side).floor()), Row});
    }
    // No dependence leads up. Tiles are valid if none leads left either.
    if (Dependences
            .is_disjoint(isl::manage(
                isl_union_map_lex_gt_union_map(Columns.copy(), Columns.copy())))
            .is_true())
      return Times;
  }
  return std::nullopt;
}
