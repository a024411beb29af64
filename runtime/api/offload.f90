! Offload: run the loops between enter_gpu() and exit_gpu() on a GPU.
!
! offload-fortran has this module built in. With any other compiler, add this
! file to the program, and all of it does nothing.
! SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
module offload
  use, intrinsic :: iso_c_binding, only: c_int, c_size_t
  implicit none
  private
  public :: enter_gpu, exit_gpu, offload_map, offload_unmap
  public :: offload_update_host, offload_update_device

  integer(c_int), parameter, public :: offload_alloc = 0, offload_to = 1, &
                                       offload_from = 2, offload_tofrom = 3
  ! The kind of a count of bytes.
  integer, parameter, public :: offload_size = c_size_t

contains

  ! Bound a region. Each path from an enter_gpu meets one exit_gpu.
  subroutine enter_gpu() bind(c)
  end subroutine

  subroutine exit_gpu() bind(c)
  end subroutine

  ! Keep a contiguous array on the device across regions, until offload_unmap.
  subroutine offload_map(array, bytes, kind) bind(c)
    type(*) :: array(*)
    integer(c_size_t), value :: bytes
    integer(c_int), value :: kind
  end subroutine

  subroutine offload_unmap(array) bind(c)
    type(*) :: array(*)
  end subroutine

  ! Refresh one side of part of a mapped array.
  subroutine offload_update_host(array, bytes) bind(c)
    type(*) :: array(*)
    integer(c_size_t), value :: bytes
  end subroutine

  subroutine offload_update_device(array, bytes) bind(c)
    type(*) :: array(*)
    integer(c_size_t), value :: bytes
  end subroutine

end module
