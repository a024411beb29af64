! A procedure of another file uses a derived type, module variables, an automatic
! array and a local allocatable one. Printing and timing keep the data in place.
!
! RUN: %differential %s --parallel --also %S/Inputs/fields.f90 --plugin-flags=-flto \
! RUN:   --at-most bytes_to_device=200000
! RUN: rm -rf %t.m && mkdir %t.m
! RUN: offload-fortran -O2 -flto -J%t.m %S/Inputs/fields.f90 %s -o %t -Rpass=offload \
! RUN:   -mllvm -offload-targets=cpu 2>&1 | FileCheck %s
! RUN: %on-cpu %t && FileCheck %s --check-prefix=REPORT < %t.json
!
! CHECK: fields.f90:15:{{.*}} copies in g, source; copies out change
! REPORT: "function": "other_module"
program other_module
  use offload
  use fields
  implicit none
  type(grid) :: g
  integer :: step, ticks, i
  real :: seconds
  g%n = 96 + command_argument_count()
  allocate (g%heat(g%n, g%n), source(g%n, g%n), source=0d0)
  forall (i=1:g%n) source(i, i) = i
  call enter_gpu()
  do step = 1, 8
    call system_clock(ticks)
    call advance(g)
    call cpu_time(seconds)
    print *, step, 'steps'
    write (*, '(f12.5)') g%heat(50, 51)
  end do
  call exit_gpu()
  print '(f14.5)', sum(g%heat)
end program
