// Goroutines that compute, allocate, grow their stacks and enter the kernel.
package main

import (
	"fmt"
	"sync"
	"syscall"
	"time"
)

var kept [64][]*int

//go:noinline
func compute(until time.Time) (x uint64) {
	for time.Now().Before(until) {
		for i := 0; i < 2000; i++ {
			x = x*6364136223846793005 + 1
		}
	}
	return x
}

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

//go:noinline
func churn(until time.Time) {
	for round := 0; time.Now().Before(until); round++ {
		list := make([]*int, 1000)
		for i := range list {
			list[i] = new(int)
		}
		kept[round%len(kept)] = list
		done := make(chan int)
		go func() { done <- descend(300) }()
		<-done
	}
}

//go:noinline
func doze() {
	left := syscall.NsecToTimespec(int64(100 * time.Millisecond))
	for syscall.Nanosleep(&left, &left) == syscall.EINTR {
	}
}

func main() {
	until := time.Now().Add(400 * time.Millisecond)
	var group sync.WaitGroup
	group.Add(1)
	go func() {
		defer group.Done()
		churn(until)
	}()
	compute(until)
	group.Wait()
	doze()
	fmt.Println("done")
}
