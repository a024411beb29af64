//===- Explain.cpp - Put a plan into the user's terms ---------------------===//

#include "CodeGen/Host/Explain.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace offload;

static std::string counted(size_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

static std::string copies(const Plan &P) {
  SmallSetVector<StringRef, 8> In, Out;
  for (const SpanPlan &Span : P.Spans) {
    if (Span.Flags & abi::SpanRead)
      In.insert(P.M.Arrays[Span.Array].Name);
    if (Span.Flags & abi::SpanWrite)
      Out.insert(P.M.Arrays[Span.Array].Name);
  }
  for (auto [A, Priv] : zip(P.M.Arrays, P.Privatizations))
    if (A.Checked && Priv.Kind != Privatization::Private) {
      In.insert(A.Name);
      if (A.Written)
        Out.insert(A.Name);
    }
  auto List = [](auto &Names) {
    return Names.empty() ? "nothing" : join(Names, ", ");
  };
  return "copies in " + List(In) + "; copies out " + List(Out);
}

static SmallVector<std::string> techniques(const Plan &P) {
  SmallVector<std::string> Result;
  if (P.Order.From == Schedule::Origin::Wavefront)
    Result.push_back("rescheduled as a wavefront of tiles");
  else if (P.Order.From == Schedule::Origin::Split)
    Result.push_back("split into phases");
  else if (P.isRescheduled())
    Result.push_back("rescheduled");
  if (any_of(P.Kernels, [](const Kernel *K) { return K->takesSizes(); }))
    Result.push_back("tiled in shared memory");
  if (P.Searches)
    Result.push_back("a parallel search");
  std::map<StringRef, size_t> Reductions;
  for (const Reduction &F : P.M.Reductions)
    ++Reductions[F.IsScan                  ? "scan"
                 : F.Combine || F.Improves ? "reduction"
                                           : "last value"];
  for (auto [Kind, Count] : Reductions)
    Result.push_back(counted(Count, Kind));
  for (auto [A, Priv] : zip(P.M.Arrays, P.Privatizations)) {
    if (Priv.Kind == Privatization::Private)
      Result.push_back("a private copy of " + A.Name);
    if (Priv.Kind == Privatization::Accumulated ||
        Priv.Kind == Privatization::Marked)
      Result.push_back("parallel updates of " + A.Name);
    if (Priv.Kind == Privatization::Claimed)
      Result.push_back(
          "a run-time test that iterations use different elements of " +
          A.Name);
  }
  if (!isEmpty(P.Dependent))
    Result.push_back(
        "a run-time test that the sizes leave iterations independent");
  return Result;
}

/// What the loop, which is in the scratch function, has turned into.
static StringRef roleOf(const Plan &P, const Loop &L) {
  unsigned Depth = L.getLoopDepth() - 1;
  bool OnGrid = false, OnHost = false;
  for (const Kernel &K : make_pointee_range(P.Kernels))
    for (const Statement *S : K.Body) {
      auto Moves = [&](const DimensionRef &Dim) {
        return involves(Dim->of(*S), Depth);
      };
      OnGrid |= L.contains(S->Parent) && any_of(K.Grid, Moves);
      OnHost |= L.contains(S->Parent) && any_of(K.Host, Moves);
    }
  if (OnGrid)
    return OnHost ? "runs in parallel, a wavefront or a step at a time"
                  : "runs in parallel";
  return OnHost ? "drives the launches" : "runs inside each thread";
}

void offload::explainPlan(const Plan &P, const Loop &Original,
                          const Remarks &Tell) {
  Scratch &U = P.M.U;
  std::string Text = "loop offloaded as " + counted(P.Kernels.size(), "kernel");
  if (SmallVector<std::string> Used = techniques(P); !Used.empty())
    Text += " (" + join(Used, ", ") + ")";
  Tell.offloaded(Original.getStartLoc(), "offloaded",
                 Text + ": it " + roleOf(P, U.root()) + "; " + copies(P));

  SmallVector<Loop *, 4> Copies = U.Loops.getLoopsInPreorder();
  SmallVector<const Loop *, 4> Nest = Original.getLoopsInPreorder();
  for (const Loop *Inner : drop_begin(Nest)) {
    auto *Copy = find_if(Copies, [&](Loop *L) {
      return L != &U.root() && L->getStartLoc() == Inner->getStartLoc();
    });
    Tell.offloaded(Inner->getStartLoc(), "inside-offloaded",
                   "loop offloaded with the one around it: it " +
                       (Copy == Copies.end() ? "runs inside each thread"
                                             : roleOf(P, **Copy)));
  }
  for (auto [A, Priv] : zip(P.M.Arrays, P.Privatizations))
    if (A.Checked && Priv.Kind != Privatization::Private)
      Tell.note(Original.getStartLoc(), "checked-range",
                "the range of " + A.Name +
                    " depends on data, and is found at run time");
  if (U.Speculated.HasRarePaths)
    Tell.note(
        Original.getStartLoc(), "rare-path",
        "if an assert, throw or message fires, the serial loop runs instead");
}

bool offload::runsInParallel(const Plan &P) {
  return roleOf(P, P.M.U.root()).starts_with("runs in parallel");
}

std::string offload::explainGpuVersion(const Plan &P) {
  if (P.outerIsParallel())
    return "on a GPU this loop runs in parallel too, and reads from a copy of "
           "what it overwrites";
  return "on a GPU this whole loop stays on the device if its inner loops have "
         "up to some thousands of iterations, so no scalar waits for the host";
}

std::string offload::explainFusion(const Plan &P) {
  return "this loop and the next " +
         counted(P.M.U.root().getSubLoops().size() - 1, "loop") +
         " are fused into " + counted(P.Kernels.size(), "kernel");
}
