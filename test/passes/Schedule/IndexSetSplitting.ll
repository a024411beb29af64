; Row k and column k are set apart, which leaves five parallel phases.
;
;   void f(long n, int *d) {
;     for (long k = 0; k < n; ++k)
;       for (long i = 0; i < n; ++i)
;         for (long j = 0; j < n; ++j) d[i * n + j] |= d[i * n + k] & d[k * n + j];
;   }
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      rescheduled
; CHECK:      kernel: 1 statements, 1 host loops, 2 axes, 0 loops in a thread
; CHECK:      kernel: 2 statements, 1 host loops, 1 axes, 0 loops in a thread
; CHECK:      kernel: 1 statements, 1 host loops, 2 axes, 0 loops in a thread
; CHECK:      kernel: 2 statements, 1 host loops, 1 axes, 0 loops in a thread
; CHECK:      kernel: 1 statements, 1 host loops, 2 axes, 0 loops in a thread

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %d) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %k.0 = phi i64 [ 0, %entry ], [ %inc19, %for.inc18 ]
  %cmp = icmp slt i64 %k.0, %n
  br i1 %cmp, label %for.cond1, label %for.end20

for.cond1:
  %i.0 = phi i64 [ %inc16, %for.inc15 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %i.0, %n
  br i1 %cmp2, label %for.cond5, label %for.inc18

for.cond5:
  %j.0 = phi i64 [ %inc, %for.body8 ], [ 0, %for.cond1 ]
  %cmp6 = icmp slt i64 %j.0, %n
  br i1 %cmp6, label %for.body8, label %for.inc15

for.body8:
  %mul = mul nsw i64 %i.0, %n
  %add = add nsw i64 %mul, %k.0
  %arrayidx = getelementptr inbounds i32, ptr %d, i64 %add
  %i = load i32, ptr %arrayidx
  %mul9 = mul nsw i64 %k.0, %n
  %add10 = add nsw i64 %mul9, %j.0
  %arrayidx11 = getelementptr inbounds i32, ptr %d, i64 %add10
  %i17 = load i32, ptr %arrayidx11
  %and = and i32 %i, %i17
  %add13 = add nsw i64 %mul, %j.0
  %arrayidx14 = getelementptr inbounds i32, ptr %d, i64 %add13
  %i18 = load i32, ptr %arrayidx14
  %or = or i32 %i18, %and
  store i32 %or, ptr %arrayidx14
  %inc = add nsw i64 %j.0, 1
  br label %for.cond5

for.inc15:
  %inc16 = add nsw i64 %i.0, 1
  br label %for.cond1

for.inc18:
  %inc19 = add nsw i64 %k.0, 1
  br label %for.cond

for.end20:
  call void @exit_gpu()
  ret void
}
