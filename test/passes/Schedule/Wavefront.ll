; Each launch is a diagonal of tiles.
;
;   void f(long n, int *h) {
;     for (long i = 1; i < n; ++i)
;       for (long j = 1; j < n; ++j) h[i * n + j] += h[i * n + j - n] + h[i * n + j - 1];
;   }
;
; RUN: %opt -passes='print<offload-mapping>' -disable-output %s \
; RUN:   | FileCheck %s

; CHECK:      for floord(i0, 16) + floord(i1, 16): host
; CHECK-NEXT:   launch
; CHECK-NEXT:     device plain:
; CHECK-NEXT:       for floord(i0, 16): grid.x
; CHECK-NEXT:         for i0: serial
; CHECK-NEXT:           for i1: serial
; CHECK-NEXT:             S0
; CHECK-NEXT:     host plain:
; CHECK-NEXT:       for floord(i0, 16): chunk
; CHECK-NEXT:         for floord(i0, 16): serial
; CHECK-NEXT:           for i0: serial
; CHECK-NEXT:             for i1: serial
; CHECK-NEXT:               S0

target triple = "x86_64-pc-linux-gnu"

declare void @enter_gpu()

declare void @exit_gpu()

define void @f(i64 %n, ptr %h) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 1, %entry ], [ %inc15, %for.inc14 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end16

for.cond1:
  %j.0 = phi i64 [ %inc, %for.body4 ], [ 1, %for.cond ]
  %cmp2 = icmp slt i64 %j.0, %n
  br i1 %cmp2, label %for.body4, label %for.inc14

for.body4:
  %mul = mul nsw i64 %i.0, %n
  %add = add nsw i64 %mul, %j.0
  %sub = sub nsw i64 %add, %n
  %arrayidx = getelementptr inbounds i32, ptr %h, i64 %sub
  %i = load i32, ptr %arrayidx
  %sub7 = sub nsw i64 %add, 1
  %arrayidx8 = getelementptr inbounds i32, ptr %h, i64 %sub7
  %i16 = load i32, ptr %arrayidx8
  %add9 = add nsw i32 %i, %i16
  %arrayidx12 = getelementptr inbounds i32, ptr %h, i64 %add
  %i17 = load i32, ptr %arrayidx12
  %add13 = add nsw i32 %i17, %add9
  store i32 %add13, ptr %arrayidx12
  %inc = add nsw i64 %j.0, 1
  br label %for.cond1

for.inc14:
  %inc15 = add nsw i64 %i.0, 1
  br label %for.cond

for.end16:
  call void @exit_gpu()
  ret void
}
