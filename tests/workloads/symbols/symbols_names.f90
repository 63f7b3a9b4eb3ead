module solver
  implicit none
contains
  subroutine relax(x)
    real, intent(inout) :: x
    x = x * 0.5
    call inner()
  contains
    subroutine inner()
      x = x + 1.0
    end subroutine
  end subroutine
end module

subroutine plain(x)
  real, intent(inout) :: x
  x = x - 2.0
end subroutine

program demo
  use solver
  real :: x = 3.0
  call relax(x)
  call plain(x)
  print *, x
end program
