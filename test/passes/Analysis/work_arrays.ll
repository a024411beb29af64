; An array that each iteration fills before it reads it is private. One that is
; read before it is filled is not.
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: in filled:
; CHECK: array 1 is private
define void @filled(i64 %n, i64 %m, ptr %t, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc16, %for.inc15 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end17

for.cond1:
  %j.0 = phi i64 [ %inc, %for.body3 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %j.0, %m
  br i1 %cmp2, label %for.body3, label %for.cond5

for.body3:
  %add = add nsw i64 %i.0, %j.0
  %arrayidx = getelementptr inbounds i64, ptr %t, i64 %j.0
  store i64 %add, ptr %arrayidx
  %inc = add nsw i64 %j.0, 1
  br label %for.cond1

for.cond5:
  %j4.0 = phi i64 [ %inc13, %for.body7 ], [ 0, %for.cond1 ]
  %cmp6 = icmp slt i64 %j4.0, %m
  br i1 %cmp6, label %for.body7, label %for.inc15

for.body7:
  %arrayidx8 = getelementptr inbounds i64, ptr %t, i64 %j4.0
  %0 = load i64, ptr %arrayidx8
  %sub = sub nsw i64 %m, 1
  %sub9 = sub nsw i64 %sub, %j4.0
  %arrayidx10 = getelementptr inbounds i64, ptr %t, i64 %sub9
  %1 = load i64, ptr %arrayidx10
  %mul = mul nsw i64 %0, %1
  %arrayidx11 = getelementptr inbounds i64, ptr %a, i64 %i.0
  %2 = load i64, ptr %arrayidx11
  %xor = xor i64 %2, %mul
  store i64 %xor, ptr %arrayidx11
  %inc13 = add nsw i64 %j4.0, 1
  br label %for.cond5

for.inc15:
  %inc16 = add nsw i64 %i.0, 1
  br label %for.cond

for.end17:
  call void @exit_gpu()
  ret void
}

; CHECK-LABEL: in stale:
; CHECK-NOT: is private
define void @stale(i64 %n, i64 %m, ptr %t, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc17, %for.inc16 ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.cond1, label %for.end18

for.cond1:
  %j.0 = phi i64 [ %inc, %for.body3 ], [ 0, %for.cond ]
  %cmp2 = icmp slt i64 %j.0, %m
  br i1 %cmp2, label %for.body3, label %for.cond8

for.body3:
  %arrayidx = getelementptr inbounds i64, ptr %t, i64 %j.0
  %0 = load i64, ptr %arrayidx
  %sub = sub nsw i64 %m, 1
  %sub4 = sub nsw i64 %sub, %j.0
  %arrayidx5 = getelementptr inbounds i64, ptr %t, i64 %sub4
  %1 = load i64, ptr %arrayidx5
  %mul = mul nsw i64 %0, %1
  %arrayidx6 = getelementptr inbounds i64, ptr %a, i64 %i.0
  %2 = load i64, ptr %arrayidx6
  %xor = xor i64 %2, %mul
  store i64 %xor, ptr %arrayidx6
  %inc = add nsw i64 %j.0, 1
  br label %for.cond1

for.cond8:
  %j7.0 = phi i64 [ %inc14, %for.body10 ], [ 0, %for.cond1 ]
  %cmp9 = icmp slt i64 %j7.0, %m
  br i1 %cmp9, label %for.body10, label %for.inc16

for.body10:
  %arrayidx11 = getelementptr inbounds i64, ptr %a, i64 %i.0
  %3 = load i64, ptr %arrayidx11
  %add = add nsw i64 %3, %j7.0
  %arrayidx12 = getelementptr inbounds i64, ptr %t, i64 %j7.0
  store i64 %add, ptr %arrayidx12
  %inc14 = add nsw i64 %j7.0, 1
  br label %for.cond8

for.inc16:
  %inc17 = add nsw i64 %i.0, 1
  br label %for.cond

for.end18:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
