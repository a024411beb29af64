; `out[cursor[key[i]]++] = i` is a scan over an array.
;
; RUN: %opt -passes='print<offload-plan>' -disable-output %s | FileCheck %s
;
; CHECK: array 2 is scanned
; CHECK: array 3 is claimed

target triple = "x86_64-pc-linux-gnu"

define void @place(i64 %n, ptr %key, ptr %cursor, ptr %out) {
entry:
  call void @enter_gpu()
  br label %for.cond

for.cond:
  %i.0 = phi i64 [ 0, %entry ], [ %inc3, %for.body ]
  %cmp = icmp slt i64 %i.0, %n
  br i1 %cmp, label %for.body, label %for.end

for.body:
  %arrayidx = getelementptr inbounds i64, ptr %key, i64 %i.0
  %0 = load i64, ptr %arrayidx
  %arrayidx1 = getelementptr inbounds i64, ptr %cursor, i64 %0
  %1 = load i64, ptr %arrayidx1
  %inc = add nsw i64 %1, 1
  store i64 %inc, ptr %arrayidx1
  %arrayidx2 = getelementptr inbounds i64, ptr %out, i64 %1
  store i64 %i.0, ptr %arrayidx2
  %inc3 = add nsw i64 %i.0, 1
  br label %for.cond

for.end:
  call void @exit_gpu()
  ret void
}

declare void @enter_gpu()
declare void @exit_gpu()
