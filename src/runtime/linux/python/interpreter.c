#include "runtime/linux/python/interpreter.h"

#include "cpython/interpreter.h"
#include "runtime/events/python.h"
#include "runtime/events/send.h"
#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/own_calls.h"
#include "runtime/linux/signals/sampler.h"

#include <linux/prctl.h>
#include <pthread.h>
#include <sys/uio.h>

struct hw_interpreter hw_interpreter;
uintptr_t hw_interpreter_start, hw_interpreter_end;
uint64_t hw_interpreter_found_at;

static void *(*get_specific)(pthread_key_t key);
/** Under which the interpreter keeps each thread's state, plus 1; or 0. */
static _Atomic pthread_key_t state_key;
static HW_THREAD_LOCAL bool had_state;
static bool has_no_filter; ///< As the interpreter started. HW_SYSCALL knows of any later one.

_Static_assert(sizeof(struct hw_remote_range) == sizeof(struct iovec), "the kernel is given them");

static size_t gather(const struct hw_python_reader *reader, const struct hw_remote_range *ranges,
		     size_t count, void *to)
{
	struct iovec local = {to, 0};
	for (size_t i = 0; i < count; i++)
		local.iov_len += ranges[i].size;
	// The kernel pins the pages of each range on the far side, but only copies from the near
	// one. So many small ones come several times sooner if they are written to our own buffer.
	long copied = count > 2 && has_no_filter
			      ? HW_SYSCALL(SYS_process_vm_writev, reader->thread, (long)ranges,
					   (long)count, (long)&local, 1)
			      : -EPERM;
	if (copied < 0 && copied != -EFAULT)
		copied = HW_SYSCALL(SYS_process_vm_readv, reader->thread, (long)&local, 1,
				    (long)ranges, (long)count);
	return copied < 0 ? 0 : (size_t)copied;
}

void hw_python_begin_reading(struct hw_python_reader *reader)
{
	reader->python = hw_interpreter;
	reader->gather = gather;
	reader->thread = hw_own_tid();
	hw_python_forget_pages(reader);
}

static uint64_t find_export(void *module, const char *name)
{
	return (uintptr_t)hw_module_export(module, name);
}

static void announce(const struct hw_interpreter *python)
{
	struct hw_lone_note lone;
	if (!hw_lone_begin(&lone, HW_WIRE_PYTHON, 0, 0))
		return;
	*(struct hw_wire_python *)lone.bytes = (struct hw_wire_python){
		python->runtime, python->code_type, python->version,
		python->layout ? (uint32_t)(python->layout - hw_python_layouts) + 1 : 0};
	hw_lone_end(&lone, sizeof(struct hw_wire_python));
}

bool hw_meet_interpreter(const void *code)
{
	static struct hw_python_reader reader;
	static atomic_flag is_meeting;
	struct hw_loaded_module module;
	if (hw_runs_python && hw_is_interpreters_code(code)) {
		state_key = 0; // It is starting again, or starting another with a lock of its own.
		return true;
	}
	// Of two copies of Python in one process, only the first is followed.
	if (hw_runs_python || !hw_module_at(code, &module) || atomic_flag_test_and_set(&is_meeting))
		return false;
	hw_python_begin_reading(&reader);
	if (hw_python_identify(&reader, find_export, &module)) {
		if (!hw_python_is_readable(&reader))
			hw_note_gap(HW_GAP_NO_READING);
		else
			announce(&reader.python);
	}
	get_specific = hw_libc_function("pthread_getspecific");
	if (reader.python.layout && get_specific) {
		has_no_filter = HW_SYSCALL(SYS_prctl, PR_GET_SECCOMP) == 0;
		hw_interpreter = reader.python;
		hw_interpreter_start = module.start;
		hw_interpreter_end = module.end;
		hw_interpreter_found_at = hw_stamp();
		__atomic_store_n(&hw_runs_python, true, __ATOMIC_RELEASE);
		hw_sampler_start(NULL);
	}
	atomic_flag_clear(&is_meeting);
	return hw_runs_python;
}

bool hw_may_have_python_state(void)
{
	pthread_key_t key = state_key;
	return !key || had_state || get_specific(key - 1);
}

static uint64_t state_under(struct hw_python_reader *reader, pthread_key_t key)
{
	uint64_t state = (uintptr_t)get_specific(key);
	return state && hw_python_word(reader, state + reader->python.layout->state_thread) ==
				       pthread_self()
		       ? state
		       : 0;
}

/** The key's place in `_PyRuntime` differs between patch releases, and a fork makes a new key. */
uint64_t hw_own_python_state(struct hw_python_reader *reader)
{
	enum { MOST_KEYS = 1024 };
	pthread_key_t known = state_key;
	uint64_t state = known ? state_under(reader, known - 1) : 0;
	for (pthread_key_t key = 0; !state && key < MOST_KEYS; key++)
		if ((state = state_under(reader, key)))
			state_key = key + 1;
	had_state = state;
	return state;
}
