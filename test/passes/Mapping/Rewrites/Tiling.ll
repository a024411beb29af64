; A product keeps its sums in registers, and shares its loads.
;
;   void f(long n, double *a, double *b, double *c) {
;     for (long i = 0; i < n; ++i)
;       for (long k = 0; k < n; ++k)
;         for (long j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      device tiled, groups of 16 x 16:
; CHECK-NEXT:   for i0 step 128: workgroup.y
; CHECK-NEXT:     for i2 step 64: workgroup.x
; CHECK-NEXT:       lockstep, masked
; CHECK-NEXT:         for i0 x4 step 32: unrolled
; CHECK-NEXT:           for i0 x16 step 2: thread.y
; CHECK-NEXT:             for i0 x2: vector
; CHECK-NEXT:               for i2 x2 step 32: unrolled
; CHECK-NEXT:                 for i2 x16 step 2: thread.x
; CHECK-NEXT:                   for i2 x2: vector
; CHECK-NEXT:                     promote array 3 to registers
; CHECK-NEXT:                       for i1 step 16: serial
; CHECK-NEXT:                         barrier
; CHECK-NEXT:                           promote array 1 to shared, 16 x 128
; CHECK-NEXT:                             promote array 2 to shared, 16 x 64
; CHECK-NEXT:                               barrier
; CHECK-NEXT:                                 for i1: serial
; CHECK-NEXT:                                   S0

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %a, ptr %b, ptr %c) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc20, %for.inc19 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end21

for.cond1:
  %k.0 = phi i64 [ %inc17, %for.inc16 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %k.0, %n
  br i1 %cmp2, label %for.cond5, label %for.inc19

for.cond5:
  %j.0 = phi i64 [ %inc, %for.body8 ], [ 0, %for.cond1 ]
  %cmp6 = icmp slt i64 %j.0, %n
  br i1 %cmp6, label %for.body8, label %for.inc16

for.body8:
  %mul = mul nsw i64 %i.0, %n
  %add = add nsw i64 %mul, %k.0
  %arrayidx = getelementptr inbounds double, ptr %a, i64 %add
  %i = load double, ptr %arrayidx
  %mul9 = mul nsw i64 %k.0, %n
  %add10 = add nsw i64 %mul9, %j.0
  %arrayidx11 = getelementptr inbounds double, ptr %b, i64 %add10
  %i15 = load double, ptr %arrayidx11
  %add14 = add nsw i64 %mul, %j.0
  %arrayidx15 = getelementptr inbounds double, ptr %c, i64 %add14
  %i16 = load double, ptr %arrayidx15
  %i17 = call double @llvm.fmuladd.f64(double %i, double %i15, double %i16)
  store double %i17, ptr %arrayidx15
  %inc = add nsw i64 %j.0, 1
  br label %for.cond5

for.inc16:
  %inc17 = add nsw i64 %k.0, 1
  br label %for.cond1

for.inc19:
  %inc20 = add nsw i64 %i.0, 1
  br label %for.cond

for.end21:
  call void @exit_gpu()
  ret void
}

declare double @llvm.fmuladd.f64(double, double, double)
