// A Go program that calls C, so that libc starts its threads. Go finds its signal stack by a bare
// system call, and takes signals all the time: to preempt goroutines, and for its own profiler.
package main

/*
#include <signal.h>
#include <time.h>

__attribute__((noinline)) void in_c(void) {
	for (clock_t until = clock() + CLOCKS_PER_SEC / 5; clock() < until;)
		for (volatile int step = 0; step < 100000; step++)
			;
}

static void fill_stack(int number) {
	volatile char filler[16 << 10];
	for (int at = 0; at < sizeof(filler); at++)
		filler[at] = 0;
}

// No goroutine's stack has room for this handler.
static void handle_in_c(void) {
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = fill_stack, .sa_flags = SA_ONSTACK}, 0);
}
*/
import "C"

import (
	"fmt"
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"syscall"
)

//go:noinline
func inGo() (sum uint64) {
	for step := uint64(0); step < 3_000_000; step++ {
		sum = sum*31 + step
	}
	return sum
}

func survivesAFault() (survived bool) {
	defer func() { survived = recover() != nil }()
	var nowhere *int
	return *nowhere == 0
}

func main() {
	C.handle_in_c()
	pprof.StartCPUProfile(io.Discard)
	var all sync.WaitGroup
	for i := 0; i < 4; i++ {
		all.Add(1)
		go func() {
			defer all.Done()
			for round := 0; round < 40; round++ {
				inGo()
				syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGUSR1)
				runtime.GC()
			}
		}()
	}
	all.Wait()
	C.in_c()
	pprof.StopCPUProfile()
	fmt.Println(survivesAFault())
}
