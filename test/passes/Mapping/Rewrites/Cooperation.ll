; The threads of a work-group share a sum into an element, and the first does
; what comes before and after.
;
;   void f(long n, double *a, double *x, double *y) {
;     for (long i = 0; i < n; ++i) {
;       y[i] = 1;
;       for (long j = 0; j < n; ++j) y[i] += a[i * n + j] * x[j];
;     }
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s
; Strict mode cannot regroup the sum.
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   -offload-fp=strict | not grep cooperative

; CHECK:      device cooperative, groups of 32 x 1:
; CHECK-NEXT:   for i0: workgroup.x
; CHECK-NEXT:     leader
; CHECK-NEXT:       S0
; CHECK-NEXT:     barrier, all memory
; CHECK-NEXT:     reduce array 1 in work-groups
; CHECK-NEXT:       for i1: thread.x, 4 at once
; CHECK-NEXT:         S1
; CHECK-NEXT:     barrier, all memory

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %a, ptr %x, ptr %y) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc10, %for.inc9 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end11

for.body:
  %arrayidx = getelementptr inbounds double, ptr %y, i64 %i.0
  store double 1.000000e+00, ptr %arrayidx
  br label %for.cond1

for.cond1:
  %j.0 = phi i64 [ 0, %for.body ], [ %inc, %for.body4 ]
  %cmp2 = icmp slt i64 %j.0, %n
  br i1 %cmp2, label %for.body4, label %for.inc9

for.body4:
  %mul = mul nsw i64 %i.0, %n
  %add = add nsw i64 %mul, %j.0
  %arrayidx5 = getelementptr inbounds double, ptr %a, i64 %add
  %i = load double, ptr %arrayidx5
  %arrayidx6 = getelementptr inbounds double, ptr %x, i64 %j.0
  %i11 = load double, ptr %arrayidx6
  %i12 = load double, ptr %arrayidx
  %i13 = call double @llvm.fmuladd.f64(double %i, double %i11, double %i12)
  store double %i13, ptr %arrayidx
  %inc = add nsw i64 %j.0, 1
  br label %for.cond1

for.inc9:
  %inc10 = add nsw i64 %i.0, 1
  br label %for.cond

for.end11:
  call void @exit_gpu()
  ret void
}

declare double @llvm.fmuladd.f64(double, double, double)
