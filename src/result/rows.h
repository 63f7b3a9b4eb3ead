/**
 * @file The rows that a result stores: observations, never weights (docs/format.md).
 * Times are nanoseconds since the launch. A field named after a table holds a row number in it.
 * The numbers in these enums are part of the format.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/** Something known of the whole run. A later fact replaces an earlier one, but warnings add up. */
enum hw_fact_key {
	HW_FACT_COMMAND = 1,
	HW_FACT_LABEL = 2,
	HW_FACT_STARTED = 3, ///< Nanoseconds since 1970.
	HW_FACT_HOST = 4,
	HW_FACT_CPUS = 5, ///< Its text has a 1 or a 0 for each CPU, up to the last that is allowed.
	HW_FACT_ENGINE = 6,
	HW_FACT_RATE = 7,
	HW_FACT_SAMPLES_KERNEL = 8, ///< 1 if ticks in kernel mode are kept.
	HW_FACT_RECORDED_UNTIL = 9,
	HW_FACT_EXIT_STATUS = 10,
	HW_FACT_EXIT_SIGNAL = 11,
	HW_FACT_CPU_TOTAL = 12,
	HW_FACT_STOLEN = 13, ///< At most this much went to a hypervisor or to interrupts.
	HW_FACT_WARNING = 14,
	HW_FACT_STARTS_PAUSED = 15,
	HW_FACT_PAUSES_BY_THREAD = 16,
	HW_FACT_CONTROL_KEY = 17,
	HW_FACT_STOPPED = 18, ///< 1 if the recording ended before the command.
	HW_FACT_LOST_NOTES = 19,
	HW_FACT_PERIOD = 20, ///< Near to what the rate asks for, but not a round number.
	HW_FACT_LOCK_STATS = 21,
	HW_FACT_STATES_ESTIMATED = 22, ///< 1 if there are readings in place of switches.
	HW_FACT_RANK = 23,	       ///< Of the whole file. Its text tells the job from others.
	HW_FACT_JOB_SIZE = 24,	       ///< How many ranks were started, or 0 if that is unknown.
	HW_FACT_PROCESS_RANK = 25,    ///< A process's row, times 2^32, plus its rank. These add up.
	HW_FACT_KEEPS_ARGUMENTS = 26, ///< 1 if the command's secrets are to be shown.
	HW_FACT_SYSTEM = 27,	      ///< Read this and the next through result/platform.h.
	HW_FACT_CPU_KIND = 28,
	HW_FACT_CUT_REASON =
		29,	      ///< A stack's row, times 2^32, plus an hw_cut_reason. These add up.
	HW_FACT_DROPPED = 32, ///< Bits of hw_dropped.
	HW_FACT_TICK = 40,    ///< The time between the kernel's ticks.
	HW_FACT_HINDRANCES = 60, ///< Bits of hw_hindrance.
	/** A clause, about the process whose pid is the number; with 0, about all. These add up. */
	HW_FACT_WHY_NO_TIMER = 61,
	HW_FACT_QUOTA =
		70, ///< CPU time in each second. Its text tells the control group from others.
	HW_FACT_THROTTLED = 71, ///< By that quota, summed over CPUs.
	HW_FACT_SHOWS_INTERPRETER =
		80, ///< Never stored: a reader wants Python's native frames too.
};

/** What kept the recorder from looking at the program, at some time. */
enum hw_hindrance { HW_WAS_STOPPED = 1, HW_WAS_REFUSED_LOOKS = 2 };

/** What the recorder gave up for lack of memory. */
enum hw_dropped {
	HW_DROPPED_LOCKS = 1, ///< All events about locks, from some moment on.
	HW_DROPPED_TASKS = 2, ///< Those about OpenMP's teams, and annotations but pauses.
	HW_DROPPED_REST = 4,  ///< The recording ended there.
};

/** Over two years. Held below this, times and totals can be added and subtracted safely. */
#define HW_LONGEST_NS (UINT64_C(1) << 56)

enum { HW_HIGHEST_RATE = 20000, HW_MOST_RANKS = 1 << 24 };

struct hw_fact_row {
	uint64_t number;
	uint32_t key, text;
};

struct hw_process_row {
	uint32_t pid, parent;
};

struct hw_thread_row {
	uint64_t time;
	uint32_t tid, process, creator;
	uint32_t stack;	   ///< The creator's, when it called pthread_create.
	uint32_t location; ///< The function that it gave pthread_create.
};

enum hw_event_kind {
	HW_EVENT_EXIT = 1,
	HW_EVENT_RENAME = 2,
	HW_EVENT_EXEC = 3,
	HW_EVENT_JOIN_BEGIN = 4,   ///< Without `other` if that thread is not running.
	HW_EVENT_JOIN_END = 5,	   ///< Without `other` if the join failed.
	HW_EVENT_REAPED = 6,	   ///< The recorder saw the thread's process become a zombie.
	HW_EVENT_ESCAPE = 7,	   ///< It ran on in a program that we may not profile.
	HW_EVENT_REAPED_LATE = 8,  ///< The recorder was away, and came back to find a zombie.
	HW_EVENT_RETURN = 9,	   ///< The thread's start function has ended.
	HW_EVENT_QUIT = 10,	   ///< The thread is about to end its process.
	HW_EVENT_PYTHON_NAME = 11, ///< Python's name for the thread.
	HW_EVENT_ARGUMENTS = 12,   ///< Of the thread's program, quoted as for a shell, and masked.
	HW_EVENT_TITLE = 13,	   ///< What the process has written over those, masked too.
};

struct hw_event_row {
	uint64_t time;
	uint32_t thread, kind;
	uint32_t text, other; ///< The new name; the thread joined.
	uint32_t number;      ///< At a reaping, the exit status plus 1; or 0.
};

enum hw_switch_kind { HW_SWITCH_IN = 0, HW_SWITCH_BLOCKED = 1, HW_SWITCH_PREEMPTED = 2 };

struct hw_switch_row {
	uint64_t time;
	uint32_t thread;
	uint16_t cpu;
	uint8_t kind;
};

enum hw_reading_kind {
	HW_READ_TOTALS = 0, ///< It says nothing of the state, and has no counts.
	HW_READ_RUNNABLE = 1,
	HW_READ_BLOCKED = 2,
	HW_READ_RUNNING = 3, ///< By the thread itself: `cpu_ns` is exact, with no `delay_ns`.
	HW_READ_AT_TIMER_START = 4, ///< As HW_READ_RUNNING, when a program's timer first started.
};

/** The scheduler's totals for a thread so far. */
struct hw_reading_row {
	uint64_t time;
	uint64_t cpu_ns;   ///< Up to a scheduler tick behind while the thread runs.
	uint64_t delay_ns; ///< Spent queueing for a CPU.
	uint32_t thread;
	uint32_t runs, waits; ///< How often it has got a CPU, and blocked.
	uint8_t kind;
};

/** A stretch in which a CPU's records were dropped. */
struct hw_loss_row {
	uint64_t time, until, count;
	uint16_t cpu;
};

enum hw_module_kind {
	HW_MODULE_FILE = 0,
	HW_MODULE_GENERATED = 1, ///< Its addresses are runtime addresses.
	HW_MODULE_RUNTIME = 2,	 ///< Our own preloaded library.
	HW_MODULE_VDSO = 3,
	HW_MODULE_PYTHON = 4, ///< A source file, whose `modified` is when it was first seen to run.
};

/** The module of all code that has no file, and its function wherever nothing names one. */
#define HW_GENERATED_CODE "[generated code]"

struct hw_module_row {
	uint64_t size, modified; ///< They identify a file that has no build id.
	uint32_t path, build_id;
	uint8_t kind;
};

struct hw_location_row {
	uint64_t elf_addr;
	uint32_t module;
	uint16_t after_call;
	uint16_t alias; ///< Which of the functions that share the code, from 1; or 0 for any.
};

/** Why a stack could not be followed to its start. */
enum hw_cut_reason {
	HW_CUT_UNKNOWN = 0,   ///< It was never unwound, or the result does not say.
	HW_CUT_NO_MEMORY = 1, ///< The rest of its bytes were not to be had.
	HW_CUT_NO_RULE = 2,   ///< Nothing says how to leave a frame.
	HW_CUT_BAD_FRAME = 3, ///< A rule led outside any code, or made no progress.
	HW_CUT_TOO_DEEP = 4,
	HW_CUT_REASON_COUNT
};

/** A root with no location stands for the missing outer frames of a cut stack. */
struct hw_stack_row {
	uint32_t parent, location;
};

enum hw_sample_source {
	HW_SAMPLED_PERF = 0,
	HW_SAMPLED_PAUSED = 1, ///< It was not unwound.
	HW_SAMPLED_TIMER = 2,
	HW_SAMPLED_KERNEL_TIMER = 3, ///< Beside perf events, for a tick that they drop.
	HW_SAMPLED_THINNED = 4,	     ///< Of perf events, but its stack was left out to keep up.
	HW_SAMPLED_PYTHON =
		5, ///< Beside perf events, only to bring Python's frames. It has no period.
};

struct hw_sample_row {
	uint64_t time;
	uint32_t thread, stack, period_ns;
	uint8_t source, in_kernel;
	bool is_echo; ///< Never stored: a reader has given it a stack that another sample has too.
};

enum hw_wait_kind {
	HW_WAIT_OTHER = 0,
	HW_WAIT_SLEEP = 1,
	HW_WAIT_FILE = 2,
	HW_WAIT_SOCKET = 3,
	HW_WAIT_PIPE = 4,
	HW_WAIT_TERMINAL = 5,
	HW_WAIT_POLL = 6, ///< For any of several descriptors.
	HW_WAIT_CHILD = 7,
	HW_WAIT_FUTEX = 8,
	HW_WAIT_SIGNAL = 9,
	HW_WAIT_FAULT = 10, ///< In no system call: a page fault, or stopped.
	HW_WAIT_KIND_COUNT
};

/** Why a call that the runtime saw block has returned. */
enum hw_call_outcome {
	HW_OUTCOME_UNKNOWN = 0,	  ///< Or a device had done its work.
	HW_OUTCOME_INPUT = 1,	  ///< At `endpoint`, as are the next two.
	HW_OUTCOME_ALL_INPUT = 2, ///< It may have taken several writes to bring that.
	HW_OUTCOME_ROOM = 3,
	HW_OUTCOME_TIMEOUT = 4,
	HW_OUTCOME_SIGNAL = 5,
	HW_OUTCOME_CHILD = 6, ///< The process `pid` has ended; if that is 0, some child has.
	HW_OUTCOME_LOCK = 7,  ///< The lock on the file at `endpoint` was free.
};

/**
 * A look at a thread while it was blocked; or a whole call in which the runtime saw it block; or a
 * count of its major faults, which has no stack.
 */
struct hw_catch_row {
	uint64_t time;
	uint64_t deadline;     ///< When the wait would time out, or 0.
	uint64_t ns;	       ///< How long the call took; 0 if it is no call.
	uint64_t counted_from; ///< Of `faults`.
	uint32_t thread, stack;
	uint32_t call, path;	///< The system call's name; the file's.
	uint32_t object;	///< The futex.
	uint32_t endpoint, pid; ///< As in hw_transfer_row.
	uint32_t faults;
	uint8_t kind, outcome;
};

enum hw_transfer_action {
	HW_TRANSFER_WRITE = 0,
	HW_TRANSFER_READ = 1,
	HW_TRANSFER_CLOSE = 2,	  ///< Or a file's lock is let go.
	HW_TRANSFER_EXIT = 3,	  ///< The process is ending, with the endpoint still open.
	HW_TRANSFER_PAIR = 4,	  ///< The endpoint and `other` are the ends of a new connection.
	HW_TRANSFER_CONNECT = 5,  ///< To the listener at the other end; if local, from `other`.
	HW_TRANSFER_ACCEPT = 6,	  ///< The local socket `other`, which the process `pid` connected.
	HW_TRANSFER_SIGNAL = 7,	  ///< To the process `pid`, from `stack`.
	HW_TRANSFER_CAPACITY = 8, ///< Its buffer holds `bytes`; 0 if calls there never block.
};

/**
 * A call that may have woken another thread, or several like ones in quick succession. An
 * *endpoint* numbers one end of a pipe, a socket, a counter or a file, and 0 is none. Endpoints 2n
 * and 2n + 1 are each other's ends, unless a pairing says otherwise.
 */
struct hw_transfer_row {
	uint64_t time, ns;
	uint32_t thread, stack;
	uint32_t endpoint, other, pid;
	uint32_t bytes; ///< That it read or wrote, roughly so through stdio; 0 if that is unknown.
	uint8_t action;
};

/** Of each function of our runtime that it does not export. */
#define HW_INNER_FUNCTION_NAME "[wrapped call]"

enum hw_use_kind {
	HW_USE_HOLD = 0,   ///< Of a mutex or its like, for `ns`.
	HW_USE_RETAKE = 1, ///< A hold that begins as a wait on a condition returns.
	HW_USE_SIGNAL = 2, ///< Or a broadcast.
	HW_USE_POST = 3,
	HW_USE_TAKE = 4,  ///< A wait on a semaphore has got it.
	HW_USE_CHUNK = 5, ///< The thread asks for more of an OpenMP loop. It has no address.
	HW_USE_REAP = 6,  ///< A wait for a child has returned the process id in `address`.
};

/**
 * A use of a lock or a queue, whether or not any thread waited. Frequent ones are thinned, and the
 * row then stands for `count` of them since the thread's last row for that object.
 */
struct hw_use_row {
	uint64_t time, ns, address;
	uint32_t thread, count;
	uint32_t
		site; ///< Tells apart the places that take a lock; or a child's exit status plus 1.
	uint8_t kind, is_shared;
};

struct hw_function_row {
	uint32_t name, full_name, module, file, line;
	uint8_t named_by; ///< An hw_name_source.
};

/** A location's frames are consecutive, innermost first; all but the last are inlined. */
struct hw_frame_row {
	uint32_t location, function, file, line;
};

enum hw_hop_kind {
	HW_HOP_TAIL_CALL = 0, ///< A frame in between. It has no line unless it is `after_call`.
	HW_HOP_ALIAS = 1,     ///< It stands in for `reached`.
};

/** What a stack leaves out where `reached` follows `call`. Consecutive, and outermost first. */
struct hw_hop_row {
	uint32_t call, reached, location;
	uint8_t kind;
};

/** What the code at a location says of a thread that is sampled there. */
enum hw_polling {
	HW_POLLS_NOT = 0,
	HW_POLLS_AT_PAUSE = 1, ///< At or just after the instruction that tells the CPU of a spin.
	HW_POLLS_IN_LOOP = 2,  ///< Elsewhere in a short loop around one, with no store or call.
	HW_POLLS_AT_YIELD = 3, ///< In the system call that gives the CPU away.
};

/** What is known of the instruction at a location, or of the call before a return address. */
struct hw_instruction_row {
	uint32_t location;
	uint32_t blamed; ///< The location that a sample here is due to, if not this one.
	uint32_t kind;	 ///< "memory load".
	uint32_t import; ///< The other library's function that it calls.
	uint8_t polling; ///< An hw_polling.
	uint8_t is_case; ///< A jump table leads here, which the code alone does not show.
};

/** One compiled copy of a function. */
struct hw_body_row {
	uint64_t entry_addr;
	uint32_t module;
	uint16_t alias; ///< That of its locations.
};

/** A body's ranges are consecutive and ascending. */
struct hw_range_row {
	uint64_t elf_addr;
	uint32_t body, bytes;
};

/** What the call or jump at an address of a body leads to. Consecutive and ascending too. */
struct hw_callee_row {
	uint64_t elf_addr;
	uint32_t body, name;
};

/** A line of a function. If that is inlined, `caller` is the place of the call. */
struct hw_place_row {
	uint32_t caller, function, file, line;
};

/** The code from an address up to the body's next stretch. Consecutive and ascending too. */
struct hw_stretch_row {
	uint64_t elf_addr;
	uint32_t body, place;
};

enum hw_source_state {
	HW_SOURCE_CURRENT = 0,
	HW_SOURCE_NEWER = 1,   ///< Than the binary, which has no checksum to settle it.
	HW_SOURCE_CHANGED = 2, ///< It fails the checksum.
};

struct hw_source_row {
	uint32_t module, file;
	uint32_t path;	   ///< Where it was found, if it was.
	uint32_t text;	   ///< The whole file, in an early result. Any other has excerpts.
	uint32_t checksum; ///< An MD5 or a SHA-256, if the compiler recorded one.
	uint8_t state;
};

/** A line of a source, without its end. */
struct hw_excerpt_row {
	uint32_t source, line, text;
};

enum hw_line_fact_kind {
	HW_LINE_HAS_CODE = 0,  ///< Some function has code for it, sampled or not.
	HW_LINE_IS_FOLDED = 1, ///< Its work is done by an instruction of `other_line`.
	HW_LINE_DECLARES = 2,  ///< It declares a local variable.
};

/** Something that the debug information says about a source line. */
struct hw_line_fact_row {
	uint32_t source, line, other_line;
	uint8_t kind;
};

/** The name that the program gave something, and where. */
struct hw_label_row {
	uint32_t name, domain;
	uint32_t site, function; ///< Locations: of the call; of a function that serves as the name.
};

/** A task begins on a thread's stack of tasks; or, with no label, the newest ends. */
struct hw_step_row {
	uint64_t time;
	uint32_t thread, label;
};

/** An id stands for a task, within one process. An id of 0 is the thread's newest open task. */
enum hw_note_kind {
	HW_NOTE_PAUSE = 1, ///< With no thread, from outside the program.
	HW_NOTE_RESUME = 2,
	HW_NOTE_TASK_ID = 3,	      ///< The newest task has id `a` and parent `b`; 0 for none.
	HW_NOTE_STRAY_END = 4,	      ///< No task was open.
	HW_NOTE_END_LOST = 5,	      ///< The next step stands in for an end that was lost.
	HW_NOTE_UNLOADED = 6,	      ///< The next step ends a task whose library has gone.
	HW_NOTE_OVERLAPPED_BEGIN = 7, ///< Id `a`, parent `b`.
	HW_NOTE_OVERLAPPED_END = 8,
	HW_NOTE_GROUP = 9,	   ///< Id `a`, parent `b`.
	HW_NOTE_ID_BOUNDARY = 10,  ///< Id `a` was created or destroyed.
	HW_NOTE_CHILD_OF = 11,	   ///< `a` is a child of `b`.
	HW_NOTE_TEXT = 12,	   ///< Metadata for `a`, under the label's name.
	HW_NOTE_NUMBERS = 13,	   ///< Metadata whose text is a number or a list, as in JSON.
	HW_NOTE_REGION_BEGIN = 14, ///< Id `a`.
	HW_NOTE_REGION_END = 15,
	HW_NOTE_FRAME_BEGIN = 16, ///< Id `a`. Named by the label's name, or else its domain.
	HW_NOTE_FRAME_END = 17,
	HW_NOTE_FRAME = 18,	  ///< One that began at `b`.
	HW_NOTE_MARK = 19,	  ///< Named by its label, or else its text.
	HW_NOTE_EVENT_BEGIN = 20, ///< Of type `a`.
	HW_NOTE_EVENT_END = 21,
	HW_NOTE_COUNTER_SET = 22, ///< `b` holds a double.
	HW_NOTE_COUNTER_ADD = 23,
	HW_NOTE_THREAD_NAME = 24,
	HW_NOTE_IGNORE_THREAD = 25,
	HW_NOTE_CRASH = 27, ///< By signal `a`, at `stack`. `b` is a fault's address, or all ones.
	HW_NOTE_CLOCK_CHANGE = 40, ///< A finer clock for new threads has started, or is to stop.
	HW_NOTE_IDLE_CPUS = 70,	   ///< Since the last look, `b` CPUs were idle for `a` in all.
	HW_NOTE_THROTTLED = 71,	   ///< Since the last look, a quota held CPUs back for `a` in all.
};

/** Anything else that the program or its user says. */
struct hw_note_row {
	uint64_t time, a, b;
	uint64_t position; ///< How many steps come before it.
	uint32_t thread, label, text, stack;
	uint8_t kind;
};

/** An object that a handle leads to has no address, and is numbered from here up instead. */
#define HW_FIRST_HANDLE_ADDRESS UINT64_C(0xffff000000000000)

/** An address that threads synchronize on. Locks may come and go there. */
struct hw_object_row {
	uint64_t address;  ///< In `process`, the first to use it.
	uint64_t elf_addr; ///< If it is in the data of a `module`.
	uint32_t process, module;
	uint32_t site;	   ///< A location in that module that used it.
	uint32_t original; ///< The object that a fork copied it from.
};

/** Each object in a module gets one, with no name if none was found. */
struct hw_variable_row {
	uint32_t object, name, file, line;
};

enum hw_lock_kind {
	HW_LOCK_MUTEX = 0,
	HW_LOCK_RWLOCK = 1,
	HW_LOCK_SPINLOCK = 2,
	HW_LOCK_CONDITION = 3,
	HW_LOCK_BARRIER = 4,
	HW_LOCK_SEMAPHORE = 5,
	HW_LOCK_JOIN = 6, ///< It has no object.
	HW_LOCK_FUTEX = 7,
	HW_LOCK_USER = 8, ///< Described through ITT.
	HW_LOCK_CRITICAL = 9,
	HW_LOCK_OMP_LOCK = 10,
	HW_LOCK_OMP_BARRIER = 11, ///< Inside a parallel region. It has no object.
	HW_LOCK_OMP_TASKS = 12,	  ///< A wait for tasks, or for a turn. Nor has this.
	HW_LOCK_TEAM = 13,	  ///< The threads of one parallel region.
	HW_LOCK_GIL = 14,	  ///< Python's global interpreter lock.
	HW_LOCK_EVENT = 15, ///< Windows' kind: it is set, and lets one waiter or all of them go.
	HW_LOCK_KIND_COUNT
};

enum hw_sync_action {
	HW_SYNC_INIT = 0,
	HW_SYNC_DESTROY = 1,
	HW_SYNC_WAIT = 2, ///< It begins. `other` is a condition's mutex, and `owner` the holder.
	HW_SYNC_WAITED = 3,
	HW_SYNC_GAVE_UP = 4,
	HW_SYNC_RELEASE = 5, ///< Or a signal or post, while some thread seemed to wait.
	HW_SYNC_RELEASE_ALL = 6,
	HW_SYNC_HELD = 7,   ///< `count` times since `time`, for `ns` in all.
	HW_SYNC_NAME = 8,   ///< `text` names the `count` bytes there.
	HW_SYNC_FORK = 9,   ///< The thread opens a parallel region, whose body is `function`.
	HW_SYNC_JOIN = 10,  ///< It has closed it.
	HW_SYNC_ENTER = 11, ///< A thread of the team begins its share.
	HW_SYNC_LEAVE = 12, ///< It has arrived at the closing barrier.
	HW_SYNC_WORK = 13,  ///< A thread that may be waiting runs a task.
	HW_SYNC_WORKED = 14,
	HW_SYNC_YIELDS = 15,	  ///< For `ns`: once, if `count` is 1; else in a loop that polls.
	HW_SYNC_SHARE_OUT = 16,	  ///< It opens a group of TBB's tasks, and waits for them.
	HW_SYNC_OFFER = 17,	  ///< It opens one, and goes on. ENTER and JOIN apply to both.
	HW_SYNC_TASK_DONE = 18,	  ///< It ends such a task, unless that was very brief.
	HW_SYNC_BRIEF_WAITS = 32, ///< `count` of them since `time`, for `ns` in all.
	HW_SYNC_HOLDS = 33,	  ///< It held the object, taken at `stack`, as its last wait began.
	/** `count` locks, evenly spaced between `object` and `other`, which have rows of their own.
	 */
	HW_SYNC_INIT_BETWEEN = 34,
	HW_SYNC_DESTROY_BETWEEN = 35,
};

/**
 * OpenMP has a million events a second, of only a few kinds. So each kind is stored once, as a sync
 * row in `patterns`, and a repeat stands for that row at the repeat's own time.
 */
struct hw_repeat_row {
	uint64_t time;
	uint64_t position; ///< How many sync rows come before it.
	uint32_t pattern;
};

/** Something that a thread did with an object. Its stack may be borrowed from a like event. */
struct hw_sync_row {
	uint64_t time, ns, longest_ns;
	uint32_t thread, object, stack, other, owner, text, function, count;
	uint8_t action, kind;
	uint8_t was_taken; ///< A releaser had taken it itself.
};
