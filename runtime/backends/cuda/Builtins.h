//===- Builtins.h - The runtime's own CUDA kernels ------------------------===//
//
// The runtime's own kernels, which fill, compare and merge device memory. They
// are PTX text, so that building the runtime needs no toolkit.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CUDA_BUILTINS_H
#define OFFLOAD_RUNTIME_BACKENDS_CUDA_BUILTINS_H

namespace offload::rt::cu {

/// The kernels of enum Builtin, and offload_fill(to, pattern, count), since the
/// driver has no fill with an eight-byte pattern.
constexpr const char *BuiltinPtx = R"(
.version 6.0
.target sm_70
.address_size 64

.visible .entry offload_compare(.param .u64 now, .param .u64 old,
                                .param .u64 mask, .param .u64 first,
                                .param .u64 count) {
  .reg .pred %done;
  .reg .u32 %block, %threads, %thread, %blocks;
  .reg .u64 %i, %step, %n, %now, %old, %mask, %first, %at, %p, %a, %b;
  ld.param.u64 %now, [now];
  ld.param.u64 %old, [old];
  ld.param.u64 %mask, [mask];
  ld.param.u64 %first, [first];
  ld.param.u64 %n, [count];
  cvta.to.global.u64 %now, %now;
  cvta.to.global.u64 %old, %old;
  cvta.to.global.u64 %mask, %mask;
  mov.u32 %block, %ctaid.x;
  mov.u32 %blocks, %nctaid.x;
  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  cvt.u64.u32 %i, %thread;
  mad.wide.u32 %i, %block, %threads, %i;
  mul.wide.u32 %step, %blocks, %threads;
next:
  setp.ge.u64 %done, %i, %n;
  @%done ret;
  add.u64 %at, %first, %i;
  shl.b64 %at, %at, 3;
  add.u64 %p, %now, %at;
  ld.global.u64 %a, [%p];
  add.u64 %p, %old, %at;
  ld.global.u64 %b, [%p];
  xor.b64 %a, %a, %b;
  and.b64 %b, %a, 0x7f7f7f7f7f7f7f7f;
  add.u64 %b, %b, 0x7f7f7f7f7f7f7f7f;
  or.b64 %a, %a, %b;
  and.b64 %a, %a, 0x8080808080808080;
  mul.lo.u64 %a, %a, 0x0002040810204081;
  shr.u64 %a, %a, 56;
  add.u64 %p, %mask, %i;
  st.global.u8 [%p], %a;
  add.u64 %i, %i, %step;
  bra next;
}

.visible .entry offload_blend(.param .u64 to, .param .u64 from,
                              .param .u64 mask, .param .u64 offset,
                              .param .u64 count) {
  .reg .pred %done, %take;
  .reg .u32 %block, %threads, %thread, %blocks, %bits, %bit, %byte;
  .reg .u64 %i, %step, %n, %to, %from, %mask, %p;
  ld.param.u64 %to, [to];
  ld.param.u64 %from, [from];
  ld.param.u64 %mask, [mask];
  ld.param.u64 %p, [offset];
  ld.param.u64 %n, [count];
  cvta.to.global.u64 %to, %to;
  cvta.to.global.u64 %from, %from;
  cvta.to.global.u64 %mask, %mask;
  add.u64 %to, %to, %p;
  mov.u32 %block, %ctaid.x;
  mov.u32 %blocks, %nctaid.x;
  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  cvt.u64.u32 %i, %thread;
  mad.wide.u32 %i, %block, %threads, %i;
  mul.wide.u32 %step, %blocks, %threads;
next:
  setp.ge.u64 %done, %i, %n;
  @%done ret;
  shr.u64 %p, %i, 3;
  add.u64 %p, %mask, %p;
  ld.global.u8 %bits, [%p];
  cvt.u32.u64 %bit, %i;
  and.b32 %bit, %bit, 7;
  shr.u32 %bits, %bits, %bit;
  and.b32 %bits, %bits, 1;
  setp.ne.u32 %take, %bits, 0;
  add.u64 %p, %from, %i;
  ld.global.u8 %byte, [%p];
  add.u64 %p, %to, %i;
  @%take st.global.u8 [%p], %byte;
  add.u64 %i, %i, %step;
  bra next;
}

.visible .entry offload_fill(.param .u64 to, .param .u64 pattern,
                             .param .u64 count) {
  .reg .pred %done;
  .reg .u32 %block, %threads, %thread, %blocks;
  .reg .u64 %i, %step, %n, %to, %pattern, %p;
  ld.param.u64 %to, [to];
  ld.param.u64 %pattern, [pattern];
  ld.param.u64 %n, [count];
  cvta.to.global.u64 %to, %to;
  mov.u32 %block, %ctaid.x;
  mov.u32 %blocks, %nctaid.x;
  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  cvt.u64.u32 %i, %thread;
  mad.wide.u32 %i, %block, %threads, %i;
  mul.wide.u32 %step, %blocks, %threads;
next:
  setp.ge.u64 %done, %i, %n;
  @%done ret;
  shl.b64 %p, %i, 3;
  add.u64 %p, %to, %p;
  st.global.u64 [%p], %pattern;
  add.u64 %i, %i, %step;
  bra next;
}
)";

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_BACKENDS_CUDA_BUILTINS_H
