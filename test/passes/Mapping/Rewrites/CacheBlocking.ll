; A transpose goes in patches on the host, and through shared memory on a device.
;
;   void f(long n, float *a, float *b) {
;     for (long i = 0; i < n; ++i)
;       for (long j = 0; j < n; ++j) b[i * n + j] = a[j * n + i];
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      host plain:
; CHECK-NEXT:   for i0 step 32: chunk
; CHECK-NEXT:     for i1 x1 step 32: chunk
; CHECK-NEXT:       for i0: serial
; CHECK-NEXT:         for i1: serial
; CHECK-NEXT:           S0
; CHECK:      device transposed, groups of 32 x 8:
; CHECK-NEXT:   for i0 step 32: workgroup.y
; CHECK-NEXT:     for i1 step 32: workgroup.x
; CHECK-NEXT:       lockstep, masked
; CHECK-NEXT:         for i0 x4 step 8: unrolled
; CHECK-NEXT:           for i0 x8: thread.y
; CHECK-NEXT:             for i1 x32: thread.x
; CHECK-NEXT:               barrier
; CHECK-NEXT:                 promote array 1 to shared, 32 x 32
; CHECK-NEXT:                   barrier
; CHECK-NEXT:                     S0

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %a, ptr %b) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc9, %for.inc8 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end10

for.cond1:
  %j.0 = phi i64 [ %inc, %for.body4 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %j.0, %n
  br i1 %cmp2, label %for.body4, label %for.inc8

for.body4:
  %mul = mul nsw i64 %j.0, %n
  %add = add nsw i64 %mul, %i.0
  %arrayidx = getelementptr inbounds float, ptr %a, i64 %add
  %i = load float, ptr %arrayidx
  %mul5 = mul nsw i64 %i.0, %n
  %add6 = add nsw i64 %mul5, %j.0
  %arrayidx7 = getelementptr inbounds float, ptr %b, i64 %add6
  store float %i, ptr %arrayidx7
  %inc = add nsw i64 %j.0, 1
  br label %for.cond1

for.inc8:
  %inc9 = add nsw i64 %i.0, 1
  br label %for.cond

for.end10:
  call void @exit_gpu()
  ret void
}
