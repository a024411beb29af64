//===- IndirectPtx.cpp - Kernels that read arguments from memory ----------===//

#include "backends/cuda/IndirectPtx.h"

#include "support/Text.h"

#include <map>

namespace offload::rt::cu {

constexpr size_t NotFound = std::string_view::npos;
constexpr std::string_view NameLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%";

/// By parameter name.
using Offsets = std::map<std::string_view, size_t>;

static bool readParameters(std::string_view List, Offsets &Result) {
  for (std::string_view Parameter : split(List, ',')) {
    if (Parameter.find(".u64") == NotFound || Parameter.find('[') != NotFound)
      return false;
    Parameter = Parameter.substr(0, Parameter.find_last_of(NameLetters) + 1);
    Result.emplace(
        Parameter.substr(Parameter.find_last_not_of(NameLetters) + 1),
        sizeof(uint64_t) * Result.size());
  }
  return true;
}

/// Appends \p Line to \p Out, with its load of a parameter rewritten.
static bool rewriteLine(std::string_view Line, const Offsets &Parameters,
                        std::string &Out) {
  constexpr std::string_view Load = "ld.param";
  for (size_t At = 0, End;
       (At = Line.find_first_of(NameLetters, At)) != NotFound; At = End) {
    End = std::min(Line.find_first_not_of(NameLetters, At), Line.size());
    auto Found = Parameters.find(Line.substr(At, End - At));
    if (Found == Parameters.end())
      continue;
    // The load may be of part of the word: "[k_param_2+4]".
    size_t Opcode = Line.find(Load), Close = Line.find(']', End);
    uint64_t Within = 0;
    if (Opcode >= At || Close == NotFound ||
        (Close != End &&
         (Line[End] != '+' ||
          !parse(Line.substr(End + 1, Close - End - 1), Within))))
      return false;
    size_t Type = Opcode + Load.size();
    Out.append(Line.substr(0, Opcode))
        .append("ld.global.nc")
        .append(Line.substr(Type, At - Type))
        .append("%offload_table+" + std::to_string(Found->second + Within));
    Line.remove_prefix(Close);
    break;
  }
  Out.append(Line).append("\n");
  return true;
}

std::optional<std::string> withIndirectArguments(std::string_view Ptx) {
  constexpr std::string_view Entry = ".entry ";
  std::string Out;
  for (size_t At; (At = Ptx.find(Entry)) != NotFound;) {
    size_t Open = Ptx.find('(', At), Close = Ptx.find(')', Open);
    size_t Body = Ptx.find('{', Close);
    Offsets Parameters;
    if (Body == NotFound ||
        !readParameters(Ptx.substr(Open + 1, Close - Open - 1), Parameters))
      return std::nullopt;
    Out.append(Ptx.substr(0, Open + 1))
        .append(".param .u64 offload_arguments")
        .append(Ptx.substr(Close, Body + 1 - Close))
        .append("\n.reg .u64 %offload_table;"
                "\nld.param.u64 %offload_table, [offload_arguments];"
                "\ncvta.to.global.u64 %offload_table, %offload_table;");
    Ptx.remove_prefix(Body + 1);
    size_t End = std::min(Ptx.find(Entry), Ptx.size());
    for (std::string_view Line : split(Ptx.substr(0, End), '\n'))
      if (!rewriteLine(Line, Parameters, Out))
        return std::nullopt;
    Ptx.remove_prefix(End);
  }
  return Out.append(Ptx);
}

} // namespace offload::rt::cu
