//===- Explain.cpp - Put a plan into the user's terms ---------------------===//

#include "CodeGen/Host/Explain.h"
#include "Scratch/Names.h"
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

/// Such as "a running sum".
static std::string kindOf(const Reduction &F) {
  if (F.IsLinear)
    return "a linear recurrence";
  std::string Running = F.IsScan ? "a running " : "a ";
  if (F.Improves)
    return Running + (is_contained({CmpInst::FCMP_OLT, CmpInst::FCMP_OLE,
                                    CmpInst::FCMP_ULT, CmpInst::FCMP_ULE,
                                    CmpInst::ICMP_SLT, CmpInst::ICMP_SLE,
                                    CmpInst::ICMP_ULT, CmpInst::ICMP_ULE},
                                   *F.Improves)
                          ? "minimum"
                          : "maximum");
  if (!F.Combine)
    return F.IsScan ? "the latest value" : "the last value";
  switch (*F.Combine) {
  case ReductionOp::Add:
  case ReductionOp::FAdd:
    return Running + "sum";
  case ReductionOp::Multiply:
  case ReductionOp::FMultiply:
    return Running + "product";
  case ReductionOp::And:
  case ReductionOp::Or:
  case ReductionOp::Xor:
    return Running + "combination of bits";
  case ReductionOp::SMin:
  case ReductionOp::UMin:
  case ReductionOp::FMin:
  case ReductionOp::Lesser:
    return Running + "minimum";
  case ReductionOp::SMax:
  case ReductionOp::UMax:
  case ReductionOp::FMax:
  case ReductionOp::Greater:
    return Running + "maximum";
  }
  llvm_unreachable("unknown reduction");
}

/// The names of the arrays that are shared in one of these ways.
static std::string arraysThatAre(const Plan &P,
                                 ArrayRef<enum Privatization::Kind> Kinds) {
  SmallSetVector<StringRef, 8> Names;
  for (auto [A, Priv] : zip(P.M.Arrays, P.Privatizations))
    if (is_contained(Kinds, Priv.Kind))
      Names.insert(A.Name);
  return join(Names, ", ");
}

static SmallVector<std::string> techniques(const Plan &P) {
  SmallVector<std::string> Result;
  auto Add = [&](const std::string &Text) {
    if (!is_contained(Result, Text))
      Result.push_back(Text);
  };
  if (P.Order.From == Schedule::Origin::Wavefront)
    Add("reordered into diagonals of tiles");
  else if (P.Order.From == Schedule::Origin::Split)
    Add("split into phases");
  else if (P.isRescheduled())
    Add("reordered");
  if (any_of(P.Kernels, [](const Kernel *K) { return K->takesSizes(); }))
    Add("tiled in shared memory");
  if (P.Searches)
    Add("a parallel search");
  for (const Reduction &F : P.M.Reductions) {
    std::string Name = carriedName(*F.Phis[0], P.M.U).value_or("");
    bool IsOverwritten = !F.Combine && !F.Improves;
    if (!Name.empty())
      Add(kindOf(F) + (IsOverwritten ? " of " : " in ") + Name);
    else if (!IsOverwritten)
      Add(kindOf(F));
  }
  if (std::string Names = arraysThatAre(P, Privatization::Private);
      !Names.empty())
    Add("a copy for each thread of " + Names);
  if (std::string Names =
          arraysThatAre(P, {Privatization::Accumulated, Privatization::Marked});
      !Names.empty())
    Add("parallel updates of " + Names);
  return Result;
}

/// What only the data or the sizes can show, without which the loop is serial.
static std::string conditionOf(const Plan &P) {
  std::string Claimed = arraysThatAre(P, Privatization::Claimed);
  if (Claimed.empty())
    return isEmpty(P.Dependent)
               ? ""
               : "its sizes and offsets leave the iterations independent";
  std::string Text = "iterations use different elements of " + Claimed;
  for (const Privatization &Priv : P.Privatizations)
    if (Priv.MostIterations)
      return Text + ", which no more than " + utostr(*Priv.MostIterations) +
             " iterations can";
  return Text;
}

static constexpr StringRef InOrder = "runs in order inside each thread";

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
    return OnHost ? "runs in parallel, a diagonal or a step at a time"
                  : "runs in parallel";
  return OnHost ? "runs in order, and launches the loops inside it" : InOrder;
}

void offload::explainPlan(const Plan &P, const Loop &Original,
                          const Remarks &Tell) {
  Scratch &U = P.M.U;
  std::string Text = "loop offloaded as " + counted(P.Kernels.size(), "kernel");
  if (SmallVector<std::string> Used = techniques(P); !Used.empty())
    Text += " (" + join(Used, "; ") + ")";
  std::string Condition = conditionOf(P);
  if (Condition.empty())
    Text += (": it " + roleOf(P, U.root())).str();
  else
    Text += ": it is parallel only if a run-time test finds that " + Condition;
  Tell.offloaded(Original.getStartLoc(), "offloaded", Text + "; " + copies(P));

  SmallVector<Loop *, 4> Copies = U.Loops.getLoopsInPreorder();
  SmallVector<const Loop *, 4> Nest = Original.getLoopsInPreorder();
  for (const Loop *Inner : drop_begin(Nest)) {
    auto *Copy = find_if(Copies, [&](Loop *L) {
      return L != &U.root() && L->getStartLoc() == Inner->getStartLoc();
    });
    Tell.offloaded(Inner->getStartLoc(), "inside-offloaded",
                   "loop offloaded with the one around it: it " +
                       (Copy == Copies.end() ? InOrder : roleOf(P, **Copy)) +
                       (Condition.empty() ? "" : ", if that test passes"));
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

std::string offload::explainVersion(const Plan &P) {
  if (P.Aim == Plan::Goal::Threads)
    return "on host threads a large grid is cut into tiles, each of which "
           "takes "
           "several iterations of this loop while it is in the cache";
  if (P.outerIsParallel())
    return "on a GPU this loop runs in parallel too, and reads from a copy of "
           "what it overwrites";
  return "on a GPU this whole loop stays on the device if its inner loops have "
         "up to some thousands of iterations, so no scalar waits for the host";
}

std::string offload::explainSort() {
  return "std::sort offloaded as a merge sort: it is parallel for 4,096 or "
         "more "
         "elements, unless two that differ compare equal";
}

std::string offload::explainFusion(const Plan &P) {
  return "this loop and the next " +
         counted(P.M.U.root().getSubLoops().size() - 1, "loop") +
         " are fused into " + counted(P.Kernels.size(), "kernel");
}
