//===- Console.cpp - The output of printf in SPIR-V kernels ---------------===//

#include "cudart/Console.h"

#include "abi/CudaBundle.h"
#include "support/Arithmetic.h"
#include "support/Text.h"

#include <cstdio>
#include <cstring>

namespace offload::rt::cudart {

/// An argument that the kernel did not pass is zero.
template <typename T>
static T takeArgument(std::string_view Arguments, size_t &Next) {
  T Value = {};
  Next = alignUp(Next, sizeof Value) + sizeof Value;
  if (Next <= Arguments.size())
    std::memcpy(&Value, &Arguments[Next - sizeof Value], sizeof Value);
  return Value;
}

static std::string
formatMessage(const std::string &Format, std::string_view Arguments,
              FunctionRef<std::string(uint64_t)> ReadString) {
  std::string Text;
  size_t Next = 0;
  for (size_t At = 0; At < Format.size(); ++At) {
    if (Format[At] != '%') {
      Text += Format[At];
      continue;
    }
    size_t Length = Format.find_first_not_of("#0- +.123456789*", At + 1);
    size_t End = Format.find_first_not_of("hlLjzt", Length);
    if (End == std::string::npos)
      return Text + Format.substr(At);
    // The length is rebuilt, so that it suits the argument that is passed.
    std::string Field, Size = Format.substr(Length, End - Length);
    for (; At < Length; ++At)
      Field += Format[At] == '*'
                   ? std::to_string(takeArgument<int>(Arguments, Next))
                   : std::string(1, Format[At]);
    char Kind = Format[At = End];
    auto Add = [&](const char *Prefix, auto Value) {
      Text += format((Field + Prefix + Kind).c_str(), Value);
    };
    bool IsInteger = std::strchr("diouxX", Kind);
    if (std::strchr("aAeEfFgG", Kind))
      Add("", takeArgument<double>(Arguments, Next));
    else if (Kind == 's')
      Add("", ReadString(takeArgument<uint64_t>(Arguments, Next)).c_str());
    else if (Kind == 'p')
      Add("", takeArgument<void *>(Arguments, Next));
    else if (IsInteger && !Size.empty() && Size[0] != 'h')
      Add("l", takeArgument<uint64_t>(Arguments, Next));
    else if (IsInteger || Kind == 'c')
      Add(Size == "h"    ? "h"
          : Size == "hh" ? "hh"
                         : "",
          takeArgument<int>(Arguments, Next));
    else
      Text += Kind == '%' ? "%" : Field + Size + Kind;
  }
  return Text;
}

void printMessages(std::string_view Messages,
                   FunctionRef<std::string(uint64_t)> ReadString) {
  for (abi::cuda::Message Head; Messages.size() >= sizeof Head;
       Messages.remove_prefix(Head.Bytes)) {
    std::memcpy(&Head, Messages.data(), sizeof Head);
    if (Head.Bytes < sizeof Head || Head.Bytes > Messages.size())
      return;
    std::string Text = formatMessage(
        ReadString(Head.Format),
        Messages.substr(sizeof Head, Head.Bytes - sizeof Head), ReadString);
    std::fwrite(Text.data(), 1, Text.size(), Head.IsError ? stderr : stdout);
  }
}

} // namespace offload::rt::cudart
