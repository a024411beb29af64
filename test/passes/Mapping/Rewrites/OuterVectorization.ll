; Each point walks down a column, so neighbours run as four vectors.
;
;   void f(long n, double *a, double *y) {
;     for (long j = 0; j < n; ++j) {
;       double s = 0;
;       for (long k = 0; k < n; ++k) s += a[k * n + j];
;       y[j] = s;
;     }
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      host plain:
; CHECK-NEXT:   for i0 x1 step 16: chunk
; CHECK-NEXT:     lockstep
; CHECK-NEXT:       for i0 x4 step 4: unrolled
; CHECK-NEXT:         for i0 x4: vector
; CHECK-NEXT:           S0

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %a, ptr %y) "target-features"="+avx,+avx2,+fma" {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %j.0 = phi i64 [ 0, %entry ], [ %inc8, %for.end ]
  %cmp = icmp slt i64 %j.0, %n
  br i1 %cmp, label %for.cond1, label %for.end9

for.cond1:
  %s.0 = phi double [ %add5, %for.body4 ], [ 0.000000e+00, %for.cond ]
  %k.0 = phi i64 [ %inc, %for.body4 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %k.0, %n
  br i1 %cmp2, label %for.body4, label %for.end

for.body4:
  %mul = mul nsw i64 %k.0, %n
  %add = add nsw i64 %mul, %j.0
  %arrayidx = getelementptr inbounds double, ptr %a, i64 %add
  %i = load double, ptr %arrayidx
  %add5 = fadd double %s.0, %i
  %inc = add nsw i64 %k.0, 1
  br label %for.cond1

for.end:
  %arrayidx6 = getelementptr inbounds double, ptr %y, i64 %j.0
  store double %s.0, ptr %arrayidx6
  %inc8 = add nsw i64 %j.0, 1
  br label %for.cond

for.end9:
  call void @exit_gpu()
  ret void
}
