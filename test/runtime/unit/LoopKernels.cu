//===- LoopKernels.cu - The same kernels as entries of PTX ----------------===//

#pragma clang force_cuda_host_device begin
#include "LoopKernels.h"
#pragma clang force_cuda_host_device end

using offload::abi::Word;

#define WORDS3(T, N) T N##a, T N##b, T N##c
#define WORDS12(T) WORDS3(T, A), WORDS3(T, B), WORDS3(T, C), WORDS3(T, D)
#define WORDS15(T) WORDS12(T), WORDS3(T, E)
#define WORDS16(T) WORDS15(T), T F
#define WORDS20(T) WORDS16(T), WORDS3(T, G), T H
#define WORDS21(T) WORDS20(T), T I

#define ENTRY(Name, Body, Count)                                               \
  extern "C" __attribute__((global, flatten)) void Name(WORDS##Count(Word)) {  \
    const Word All[] = {WORDS##Count()};                                       \
    Word Size = __nvvm_read_ptx_sreg_ntid_x();                                 \
    test::kernels::Body(All,                                                   \
                        __nvvm_read_ptx_sreg_ctaid_x() * Size +                \
                            __nvvm_read_ptx_sreg_tid_x(),                      \
                        __nvvm_read_ptx_sreg_nctaid_x() * Size);               \
  }
TEST_KERNELS(ENTRY)
