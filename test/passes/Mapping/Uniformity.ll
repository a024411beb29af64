; Points take different branches, so they cannot share a tile.
;
;   void f(long n, double *c, double *x, double *y) {
;     for (long i = 0; i < n; ++i)
;       for (long j = 0; j < n; ++j)
;         for (long k = 0; k < n; ++k)
;           if (x[i + k] > 0) c[i * n + j] += y[j + k];
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s --implicit-check-not='lockstep'

; CHECK:      device plain:
; CHECK-NEXT:   for i0: grid.y
; CHECK-NEXT:     for i1: grid.x
; CHECK-NEXT:       for i2: serial
; CHECK-NEXT:         S0

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %c, ptr %x, ptr %y) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc19, %for.inc18 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end20

for.cond1:
  %j.0 = phi i64 [ %inc16, %for.inc15 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %j.0, %n
  br i1 %cmp2, label %for.cond5, label %for.inc18

for.cond5:
  %k.0 = phi i64 [ %inc, %for.inc ], [ 0, %for.cond1 ]
  %cmp6 = icmp slt i64 %k.0, %n
  br i1 %cmp6, label %for.body8, label %for.inc15

for.body8:
  %add = add nsw i64 %i.0, %k.0
  %arrayidx = getelementptr inbounds double, ptr %x, i64 %add
  %i = load double, ptr %arrayidx
  %cmp9 = fcmp ogt double %i, 0.000000e+00
  br i1 %cmp9, label %if.then, label %for.inc

if.then:
  %add10 = add nsw i64 %j.0, %k.0
  %arrayidx11 = getelementptr inbounds double, ptr %y, i64 %add10
  %i13 = load double, ptr %arrayidx11
  %mul = mul nsw i64 %i.0, %n
  %add12 = add nsw i64 %mul, %j.0
  %arrayidx13 = getelementptr inbounds double, ptr %c, i64 %add12
  %i14 = load double, ptr %arrayidx13
  %add14 = fadd double %i14, %i13
  store double %add14, ptr %arrayidx13
  br label %for.inc

for.inc:
  %inc = add nsw i64 %k.0, 1
  br label %for.cond5

for.inc15:
  %inc16 = add nsw i64 %j.0, 1
  br label %for.cond1

for.inc18:
  %inc19 = add nsw i64 %i.0, 1
  br label %for.cond

for.end20:
  call void @exit_gpu()
  ret void
}
