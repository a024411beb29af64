; An affine condition keeps an access exact; one that depends on data does not.
;
; RUN: %opt -passes='print<offload-model>' -disable-output %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: in affine:
; CHECK: write [i0][0] exact
define void @affine(i64 %n, ptr %a) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.inc ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %cmp1 = icmp sgt i64 %i.0, 4
  br i1 %cmp1, label %if.then, label %for.inc

if.then:
  %arrayidx = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 0, ptr %arrayidx
  br label %for.inc

for.inc:
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

; CHECK-LABEL: in data:
; CHECK: write [i0][0] bounded
define void @data(i64 %n, ptr %a, ptr %b) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.inc ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %b, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %tobool = icmp ne i64 %0, 0
  br i1 %tobool, label %if.then, label %for.inc

if.then:
  %arrayidx1 = getelementptr inbounds i64, ptr %a, i64 %i.0
  store i64 0, ptr %arrayidx1
  br label %for.inc

for.inc:
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
