; Each kind of value that a loop may carry, and one that it may not.
;
; RUN: %opt -passes='print<offload-model>' -disable-output %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: in sum:
; CHECK: reduction: arithmetic
define i64 @sum(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %s.0 = phi i64 [ 0, %entry ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %add = add nsw i64 %s.0, %0
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret i64 %s.0
}

; CHECK-LABEL: in selection:
; CHECK: reduction: selection
define i64 @selection(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %best.0 = phi i64 [ 0, %entry ], [ %best.1, %for.inc ]
  %at.0 = phi i64 [ 0, %entry ], [ %at.1, %for.inc ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.inc ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %cmp1 = icmp sgt i64 %0, %best.0
  br i1 %cmp1, label %if.then, label %for.inc

if.then:
  %arrayidx2 = getelementptr inbounds i64, ptr %x, i64 %i.0
  %1 = load i64, ptr %arrayidx2
  br label %for.inc

for.inc:
  %best.1 = phi i64 [ %1, %if.then ], [ %best.0, %for.body ]
  %at.1 = phi i64 [ %i.0, %if.then ], [ %at.0, %for.body ]
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret i64 %at.0
}

; CHECK-LABEL: in last:
; CHECK: reduction: last value
define i64 @last(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %at.0 = phi i64 [ 0, %entry ], [ %at.1, %for.inc ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.inc ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %cmp1 = icmp sgt i64 %0, 0
  br i1 %cmp1, label %if.then, label %for.inc

if.then:
  br label %for.inc

for.inc:
  %at.1 = phi i64 [ %i.0, %if.then ], [ %at.0, %for.body ]
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret i64 %at.0
}

; CHECK-LABEL: in scan:
; CHECK: scan: arithmetic
define void @scan(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %s.0 = phi i64 [ 0, %entry ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %x, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %add = add nsw i64 %s.0, %0
  %arrayidx1 = getelementptr inbounds i64, ptr %x, i64 %i.0
  store i64 %add, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

; CHECK-LABEL: in linear:
; CHECK: scan: linear
; CHECK-NOT: in square:
define i32 @linear(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %h.0 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %mul = mul i32 31, %h.0
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %add = add i32 %mul, %0
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret i32 %h.0
}

define void @square(i64 %n, ptr %x) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %h.0 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %mul = mul i32 %h.0, %h.0
  %arrayidx = getelementptr inbounds i32, ptr %x, i64 %i.0
  %0 = load i32, ptr %arrayidx
  %add = add i32 %mul, %0
  %arrayidx1 = getelementptr inbounds i32, ptr %x, i64 %i.0
  store i32 %add, ptr %arrayidx1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
