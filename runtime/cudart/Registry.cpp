//===- Registry.cpp - The kernels and variables that a program has --------===//

#include "cudart/Registry.h"

#include <map>
#include <mutex>
#include <unordered_map>

namespace offload::rt::cudart {

namespace {

struct Registration {
  const image::Bundle *Bundle; ///< Null if the device code was not linked.
  const char *Name;
  const Symbol *Found = nullptr; ///< Looked up when it is first used.
};

struct SymbolTable {
  std::mutex Mutex;
  std::unordered_map<const void *, Registration> ByHost;
  std::map<const image::Bundle *, const Module *> Modules;
  uint64_t NextKey = 0;

  static SymbolTable &get() {
    static SymbolTable &Instance = *new SymbolTable;
    return Instance;
  }
};

} // namespace

static const Symbol *lookUp(const Module &Home, std::string_view Name) {
  for (const auto &Kernel : Home.items<image::Kernel>(Home.Bundle.Kernels))
    if (Home.text(Kernel.Name) == Name)
      return new Symbol{&Home, &Kernel, nullptr};
  for (const auto &Variable :
       Home.items<image::Variable>(Home.Bundle.Variables))
    if (Home.text(Variable.Name) == Name)
      return new Symbol{&Home, nullptr, &Variable};
  return nullptr;
}

const Symbol *findSymbol(const void *Host) {
  SymbolTable &All = SymbolTable::get();
  std::scoped_lock Lock(All.Mutex);
  auto It = All.ByHost.find(Host);
  if (It == All.ByHost.end())
    return nullptr;
  auto &[Bundle, Name, Found] = It->second;
  if (Found)
    return Found;
  if (!Bundle)
    die({Reason::NoImage,
         "this program has relocatable device code that was never "
         "linked; link it with offload-nvcc"});
  if (Bundle->Version != image::BundleVersion)
    die({Reason::NewerCompiler,
         "this program's kernels need a newer liboffload_cudart"});
  const Module *&Home = All.Modules[Bundle];
  if (!Home)
    Home = new Module(*Bundle, ++All.NextKey);
  return Found = lookUp(*Home, Name);
}

#pragma GCC visibility push(default)

extern "C" void __offload_cuda_register(const image::Bundle *Bundle,
                                        const void *Host, const char *Name) {
  SymbolTable &All = SymbolTable::get();
  std::scoped_lock Lock(All.Mutex);
  All.ByHost.try_emplace(Host, Registration{Bundle, Name});
}

extern "C" void __offload_cuda_unregister(const image::Bundle *Bundle) {
  SymbolTable &All = SymbolTable::get();
  std::scoped_lock Lock(All.Mutex);
  All.Modules.erase(Bundle);
  for (auto It = All.ByHost.begin(); It != All.ByHost.end();)
    It = It->second.Bundle == Bundle ? All.ByHost.erase(It) : std::next(It);
}

#pragma GCC visibility pop

} // namespace offload::rt::cudart
