; A thread takes four floats, which is one wide load.
;
;   void f(long n, float *x, float *y) {
;     for (long i = 0; i < n; ++i) y[i] = 2 * x[i];
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      device plain:
; CHECK-NEXT:   for i0 step 4: grid.x
; CHECK-NEXT:     lockstep
; CHECK-NEXT:       for i0 x4: vector
; CHECK-NEXT:         S0

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %x, ptr %y) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds float, ptr %x, i64 %i.0
  %i = load float, ptr %arrayidx
  %mul = fmul float 2.000000e+00, %i
  %arrayidx1 = getelementptr inbounds float, ptr %y, i64 %i.0
  store float %mul, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}
