; The high word of a 128-bit product is computed from 64-bit ones.
;
; RUN: %opt -passes='print<offload-scratch>' -disable-output %s \
; RUN:   -offload-print-after=wide-integers | sed -n '/^; after/,/^}/p' | FileCheck %s
;
; CHECK-NOT: i128
; CHECK-COUNT-4: mul i64
; CHECK-NOT: i128

target triple = "x86_64-pc-linux-gnu"

define void @high(i64 %n, ptr %a, i64 %k) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %conv = zext i64 %0 to i128
  %conv1 = zext i64 %k to i128
  %mul = mul i128 %conv, %conv1
  %shr = lshr i128 %mul, 64
  %conv2 = trunc i128 %shr to i64
  %arrayidx3 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 %conv2, ptr %arrayidx3
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
