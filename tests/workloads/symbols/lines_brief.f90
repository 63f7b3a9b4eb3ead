! One costly line.
module solver
contains
  subroutine spin(x)
    real(8), intent(inout) :: x
    integer :: step
    ! A remark.
    do step = 1, 20000000
      x = 1000003 / (x + 7) ! case: hot
    end do
  end subroutine
end module

program brief
  use solver
  real(8) :: x
  x = command_argument_count()
  call spin(x) ! case: call
  print *, x
end program
