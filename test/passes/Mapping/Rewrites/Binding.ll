; Four parallel loops on three axes.
;
;   void f(long n, double *a) {
;     for (long i = 0; i < n; ++i)
;       for (long j = 0; j < 20; ++j)
;         for (long k = 0; k < 30; ++k)
;           for (long l = 0; l < 40; ++l) a[((i * 20 + j) * 30 + k) * 40 + l] = i;
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      device plain:
; CHECK-NEXT:   for i0: grid.z
; CHECK-NEXT:     for i1: grid.y
; CHECK-NEXT:       for i2 step 4: grid.y
; CHECK-NEXT:         for i3: grid.x
; CHECK-NEXT:           lockstep
; CHECK-NEXT:             for i2 x4: unrolled
; CHECK-NEXT:               S0
; CHECK:      host plain:
; CHECK-NEXT:   for i0: chunk
; CHECK-NEXT:     for i1: chunk
; CHECK-NEXT:       for i2: chunk
; CHECK-NEXT:         for i3: chunk
; CHECK-NEXT:           for i3: serial
; CHECK-NEXT:             S0

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc24, %for.inc23 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end25

for.cond1:
  %j.0 = phi i64 [ %inc21, %for.inc20 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %j.0, 20
  br i1 %cmp2, label %for.cond5, label %for.inc23

for.cond5:
  %k.0 = phi i64 [ %inc18, %for.inc17 ], [ 0, %for.cond1 ]
  %cmp6 = icmp slt i64 %k.0, 30
  br i1 %cmp6, label %for.cond9, label %for.inc20

for.cond9:
  %l.0 = phi i64 [ %inc, %for.body12 ], [ 0, %for.cond5 ]
  %cmp10 = icmp slt i64 %l.0, 40
  br i1 %cmp10, label %for.body12, label %for.inc17

for.body12:
  %conv = sitofp i64 %i.0 to double
  %mul = mul nsw i64 %i.0, 20
  %add = add nsw i64 %mul, %j.0
  %mul13 = mul nsw i64 %add, 30
  %add14 = add nsw i64 %mul13, %k.0
  %mul15 = mul nsw i64 %add14, 40
  %add16 = add nsw i64 %mul15, %l.0
  %arrayidx = getelementptr inbounds double, ptr %a, i64 %add16
  store double %conv, ptr %arrayidx
  %inc = add nsw i64 %l.0, 1
  br label %for.cond9

for.inc17:
  %inc18 = add nsw i64 %k.0, 1
  br label %for.cond5

for.inc20:
  %inc21 = add nsw i64 %j.0, 1
  br label %for.cond1

for.inc23:
  %inc24 = add nsw i64 %i.0, 1
  br label %for.cond

for.end25:
  call void @exit_gpu()
  ret void
}
