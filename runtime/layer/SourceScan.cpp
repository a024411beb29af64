//===- SourceScan.cpp - Can an OpenCL C kernel see its work-group? --------===//
//
// Follows names, starting at the kernel's: each leads to the words of every
// macro and top-level definition that might define it. Nothing is preprocessed,
// so all branches of every #if count. Where macros could hide the program's
// shape, the scan gives up.
//
//===----------------------------------------------------------------------===//

#include "layer/SourceScan.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <sstream>
#include <vector>

using Tokens = std::vector<std::string>;
using Names = std::set<std::string>;
using Graph = std::map<std::string, Names>;

static bool isWordCharacter(unsigned char C) {
  return std::isalnum(C) || C == '_' || C == '$' || C >= 0x80;
}

static bool has(const std::string &Text, const char *Part) {
  return Text.find(Part) != std::string::npos;
}

static bool startsWith(const std::string &Text, const char *Prefix) {
  return Text.rfind(Prefix, 0) == 0;
}

/// Ends each line with "\n" alone, and joins those that end in a backslash.
static std::string joinLines(const std::string &Source) {
  std::string Text;
  for (size_t I = 0; I < Source.size(); ++I) {
    if (Source[I] != '\r' && Source[I] != '\n') {
      Text += Source[I];
      continue;
    }
    I += Source.compare(I, 2, "\r\n") == 0;
    size_t Last = Text.find_last_not_of(" \t\f\v");
    if (Last != std::string::npos && Text[Last] == '\\')
      Text.resize(Last);
    else
      Text += '\n';
  }
  return Text + '\n';
}

/// The words and punctuation of each line, without comments and literals.
static std::vector<Tokens> tokenize(const std::string &Text) {
  std::vector<Tokens> Lines(1);
  for (size_t I = 0, End; I < Text.size(); I = End) {
    End = I + 1;
    if (Text[I] == '\n') {
      Lines.emplace_back();
    } else if (Text.compare(I, 2, "//") == 0) {
      End = Text.find('\n', I);
    } else if (Text.compare(I, 2, "/*") == 0) {
      End = std::min(Text.find("*/", I + 2), Text.size()) + 2;
    } else if (Text[I] == '"' || Text[I] == '\'') {
      while (Text[End] != Text[I] && Text[End] != '\n')
        End += Text[End] == '\\' && Text[End + 1] != '\n' ? 2 : 1;
      End += Text[End] != '\n';
    } else if (isWordCharacter(Text[I])) {
      while (isWordCharacter(Text[End]))
        ++End;
      Lines.back().push_back(Text.substr(I, End - I));
    } else if (!std::isspace(static_cast<unsigned char>(Text[I]))) {
      End += Text.compare(I, 2, "##") == 0;
      Lines.back().push_back(Text.substr(I, End - I));
    }
  }
  return Lines;
}

/// Whether a word lets a kernel see its work-group, or the order of its
/// threads.
static bool isRevealing(const std::string &Word) {
  static const Names Harmless = {"__attribute__", "__constant",   "__global",
                                 "__inline",      "__kernel",     "__private",
                                 "__read_only",   "__read_write", "__restrict",
                                 "__restrict__",  "__write_only"};
  static const Names Exact = {
      "##",    "asm",    "barrier",  "enqueue_kernel",
      "local", "printf", "volatile", "wait_group_events"};
  // Reserved names reach the compiler's own built-in functions.
  if (startsWith(Word, "__") || startsWith(Word, "_Z"))
    return !Harmless.count(Word);
  for (const char *Prefix :
       {"atom_", "atomic_", "get_local_", "get_group_", "get_num_",
        "get_enqueued_", "intel_", "amd_", "arm_"})
    if (startsWith(Word, Prefix))
      return true;
  return Exact.count(Word) || has(Word, "work_group") ||
         has(Word, "sub_group") || has(Word, "_pipe");
}

/// False for the words that most heads share, which would tie them all
/// together.
static bool mayNameFunction(const std::string &Word) {
  static const Names Keywords = {
      "__attribute__", "__constant", "__global", "__kernel", "char",   "const",
      "constant",      "double",     "float",    "global",   "inline", "int",
      "kernel",        "long",       "short",    "static",   "uchar",  "uint",
      "ulong",         "unsigned",   "ushort",   "void"};
  return isWordCharacter(Word[0]) && !Keywords.count(Word);
}

static Names reachable(const Graph &Uses, Names Seen) {
  Tokens Pending(Seen.begin(), Seen.end());
  while (!Pending.empty()) {
    auto Found = Uses.find(Pending.back());
    Pending.pop_back();
    if (Found != Uses.end())
      for (const std::string &Word : Found->second)
        if (Seen.insert(Word).second)
          Pending.push_back(Word);
  }
  return Seen;
}

namespace {

/// Counts open braces and parentheses.
struct Nesting {
  int Braces = 0, Parentheses = 0;

  void step(const std::string &Token) {
    Braces += (Token == "{") - (Token == "}");
    Parentheses += (Token == "(") - (Token == ")");
  }
  bool isNone() const { return !Braces && !Parentheses; }
  bool operator==(const Nesting &Other) const {
    return Braces == Other.Braces && Parentheses == Other.Parentheses;
  }
};

/// What each name of a program might stand for. The members that return a bool
/// return false where that cannot be known.
class Outline {
public:
  bool read(const std::vector<Tokens> &Lines);

  Graph Uses;

private:
  bool readDirective(const Tokens &Line);
  bool addDefinition(const Tokens &Head, const Tokens &All);

  Graph Macros;
  Nesting Depth;
  /// For each open #if, the depth there, which each of its branches must keep.
  std::vector<Nesting> Conditionals;
};

} // namespace

bool Outline::readDirective(const Tokens &Line) {
  std::string Name = Line.size() > 1 ? Line[1] : "line";
  if (Name == "define" && Line.size() > 2) {
    Macros[Line[2]].insert(Line.begin() + 3, Line.end());
    Nesting Inside;
    for (const std::string &Token : Line) {
      Inside.step(Token);
      if (Inside.Braces < 0 || Inside.Parentheses < 0)
        return false;
    }
    return Inside.isNone();
  }
  if (startsWith(Name, "if")) {
    Conditionals.push_back(Depth);
    return true;
  }
  if (startsWith(Name, "el") || Name == "endif") {
    if (Conditionals.empty() || !(Conditionals.back() == Depth))
      return false;
    if (Name == "endif")
      Conditionals.pop_back();
    return true;
  }
  return Names{"error", "line", "pragma", "undef", "warning"}.count(Name);
}

/// \p Head is the part of \p All outside braces.
bool Outline::addDefinition(const Tokens &Head, const Tokens &All) {
  Names Defined = reachable(Macros, {Head.begin(), Head.end()});
  if (Defined.count("##"))
    return false;

  // `type name(parameters)` defines one name. Any other head, or one whose
  // macros might change its shape, may define any name that it mentions.
  auto Open = std::find(Head.begin(), Head.end(), "(");
  auto Close = std::find(Open, Head.end(), ")");
  auto IsMacro = [&](const std::string &Word) { return Macros.count(Word); };
  if (std::count(Head.begin(), Head.end(), "(") == 1 && Open != Head.begin() &&
      std::none_of(Head.begin(), Open, IsMacro) &&
      std::none_of(Close, Head.end(), IsMacro))
    Defined = {*(Open - 1)};

  for (const std::string &Name : Defined)
    if (mayNameFunction(Name))
      Uses[Name].insert(All.begin(), All.end());
  return true;
}

bool Outline::read(const std::vector<Tokens> &Lines) {
  // A head and a whole definition, each. They wait until all macros are known.
  std::vector<std::pair<Tokens, Tokens>> Definitions(1);
  // After `void f() #if A {...} #else {...} #endif`, both bodies are f's.
  bool IsSpliced = false;
  for (const Tokens &Line : Lines) {
    if (!Line.empty() && Line[0] == "#") {
      if (!readDirective(Line))
        return false;
      IsSpliced |= Depth.isNone() && !Definitions.back().second.empty();
      continue;
    }
    for (const std::string &Token : Line) {
      auto &[Head, All] = Definitions.back();
      All.push_back(Token);
      if (!Depth.Braces)
        Head.push_back(Token);
      Depth.step(Token);
      if (Depth.isNone() && (Token == "}" || Token == ";") &&
          (!IsSpliced || Conditionals.empty())) {
        Definitions.emplace_back();
        IsSpliced = false;
      }
    }
  }
  Uses = Macros;
  return Depth.isNone() &&
         std::all_of(Definitions.begin(), Definitions.end(),
                     [&](auto &D) { return addDefinition(D.first, D.second); });
}

/// The -D options as #define lines. Fails on one that might add other source.
static bool definitionsOf(const std::string &Options, std::string &Lines) {
  if (Options.find_first_of("\"'\\") != std::string::npos)
    return false;
  std::istringstream Words(Options);
  for (std::string Word; Words >> Word;) {
    if (Word == "-D" || Word == "-I") {
      std::string Argument;
      Words >> Argument;
      Word += Argument;
    }
    if (startsWith(Word, "-D")) {
      if (size_t Equals = Word.find('='); Equals != std::string::npos)
        Word[Equals] = ' ';
      Lines += "#define " + Word.substr(2) + "\n";
    } else if (has(Word, "++") ||
               !(startsWith(Word, "-cl-") || startsWith(Word, "-I") ||
                 Names{"-g", "-w", "-Werror"}.count(Word))) {
      return false;
    }
  }
  return true;
}

std::string offload::layer::scanSource(const std::string &Source,
                                       const std::string &Options,
                                       const std::string &Kernel) {
  std::string Text;
  if (!definitionsOf(Options, Text))
    return "its build options cannot be followed";
  Text = joinLines(Text + Source);
  // Trigraphs, digraphs and universal names are other spellings of a token.
  for (const char *Spelling : {"??", "%:", "<%", "%>", "\\u", "\\U"})
    if (has(Text, Spelling))
      return std::string("its source holds ") + Spelling;

  Outline Program;
  if (!Program.read(tokenize(Text)) || !Program.Uses.count(Kernel))
    return "includes or macros hide part of its source";
  for (const std::string &Word : reachable(Program.Uses, {Kernel}))
    if (isRevealing(Word))
      return "it may use " + Word;
  return "";
}
