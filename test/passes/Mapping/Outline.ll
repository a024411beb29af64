; The time loop stays on the host, around a launch for each sweep.
;
;   void f(long n, long steps, double *u, double *v) {
;     for (long t = 0; t < steps; ++t) {
;       for (long i = 1; i < n; ++i) v[i] = u[i - 1] + u[i];
;       for (long i = 1; i < n; ++i) u[i] = v[i - 1] + v[i];
;     }
;   }
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      written order
; CHECK:      kernel: 1 statements, 1 host loops, 1 axes, 0 loops in a thread
; CHECK:      kernel: 1 statements, 1 host loops, 1 axes, 0 loops in a thread

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, i64 %steps, ptr %u, ptr %v) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %t.0 = phi i64 [ 0, %entry ], [ %inc21, %for.inc20 ]
  %cmp = icmp slt i64 %t.0, %steps
  br i1 %cmp, label %for.cond1, label %for.end22

for.cond1:
  %i.0 = phi i64 [ %inc, %for.body4 ], [ 1, %for.cond ]
  %cmp2 = icmp slt i64 %i.0, %n
  br i1 %cmp2, label %for.body4, label %for.cond8

for.body4:
  %sub = sub nsw i64 %i.0, 1
  %arrayidx = getelementptr inbounds double, ptr %u, i64 %sub
  %i = load double, ptr %arrayidx
  %arrayidx5 = getelementptr inbounds double, ptr %u, i64 %i.0
  %i15 = load double, ptr %arrayidx5
  %add = fadd double %i, %i15
  %arrayidx6 = getelementptr inbounds double, ptr %v, i64 %i.0
  store double %add, ptr %arrayidx6
  %inc = add nsw i64 %i.0, 1
  br label %for.cond1

for.cond8:
  %i7.0 = phi i64 [ %inc18, %for.body11 ], [ 1, %for.cond1 ]
  %cmp9 = icmp slt i64 %i7.0, %n
  br i1 %cmp9, label %for.body11, label %for.inc20

for.body11:
  %sub12 = sub nsw i64 %i7.0, 1
  %arrayidx13 = getelementptr inbounds double, ptr %v, i64 %sub12
  %i16 = load double, ptr %arrayidx13
  %arrayidx14 = getelementptr inbounds double, ptr %v, i64 %i7.0
  %i17 = load double, ptr %arrayidx14
  %add15 = fadd double %i16, %i17
  %arrayidx16 = getelementptr inbounds double, ptr %u, i64 %i7.0
  store double %add15, ptr %arrayidx16
  %inc18 = add nsw i64 %i7.0, 1
  br label %for.cond8

for.inc20:
  %inc21 = add nsw i64 %t.0, 1
  br label %for.cond

for.end22:
  call void @exit_gpu()
  ret void
}
