/** @file Every column that a view can have. Text, CSV, JSON and --help all come from this. */
#pragma once

enum hw_column_type {
	HW_TYPE_TEXT,
	HW_TYPE_PATH,	 ///< Text of which a terminal may show just the end.
	HW_TYPE_SECONDS, ///< An amount of time.
	HW_TYPE_INSTANT, ///< Seconds from the start.
	HW_TYPE_COUNT,
	HW_TYPE_ID,
	HW_TYPE_FLAG,
	HW_TYPE_CALLEES,
	HW_TYPE_DURATION, ///< An amount of time that may be very small.
	HW_TYPE_VALUE,	  ///< Any number.
	HW_TYPE_CHANGE,	  ///< Seconds or percent, with a sign.
	HW_TYPE_METADATA,
	HW_TYPE_TEXTS,	 ///< A list.
	HW_TYPE_NUMBERS, ///< A list, each held as its digits.
};

// clang-format off
#define HW_COLUMNS(X) \
	X(ID, "id", ID, "this node's number") \
	X(PARENT, "parent", ID, "the number of the node above it") \
	X(DEPTH, "depth", ID, "0 at a root") \
	X(FUNCTION, "function", TEXT, "the function; a name in brackets is time whose place is unknown") \
	X(MODULE, "module", TEXT, "the program or library, or the file of Python") \
	X(PATH, "path", PATH, "where the module was") \
	X(FILE, "file", PATH, "the source file") \
	X(LINE, "line", ID, "the line in that file") \
	X(INLINED, "inlined", FLAG, "whether it was only ever seen inlined") \
	X(LANGUAGE, "language", TEXT, "python or native") \
	X(VIA, "via", TEXT, "the library call in which it blocked or was in the kernel") \
	X(WALL, "wall", SECONDS, "share of real time: each instant is split among the threads that worked") \
	X(WALL_SELF, "wall_self", SECONDS, "wall without callees; over all rows it adds up to the run's time") \
	X(ELAPSED, "elapsed", SECONDS, "real time during which it was on any thread's stack") \
	X(CRITICAL, "critical", SECONDS, "time on the critical path: what would shorten the run if it were faster") \
	X(CRITICAL_SELF, "critical_self", SECONDS, "critical without callees; over all rows it adds up to the run's time, less what was paused") \
	X(THREADS, "threads", COUNT, "threads that ran it; threads or processes that follow each other count as one") \
	X(THREAD_MEAN, "thread_mean", SECONDS, "the mean of those threads' real time in it") \
	X(THREAD_MIN, "thread_min", SECONDS, "the least of them") \
	X(THREAD_MAX, "thread_max", SECONDS, "the most") \
	X(THREAD_DEV, "thread_dev", SECONDS, "the largest distance from the mean") \
	X(CPU, "cpu", SECONDS, "time on a CPU, summed over threads") \
	X(CPU_SELF, "cpu_self", SECONDS, "cpu without callees") \
	X(CPU_KERNEL, "cpu_kernel", SECONDS, "the part of cpu that was in the kernel: system calls and page faults") \
	X(SPIN, "spin", SECONDS, "time on a CPU while waiting: in a spin lock, an OpenMP barrier or a loop that polls") \
	X(READY, "ready", SECONDS, "time able to run but without a CPU, summed over threads") \
	X(WAIT, "wait", SECONDS, "time blocked, summed over threads") \
	X(SAMPLES, "samples", COUNT, "CPU samples behind these figures") \
	X(THREAD, "thread", TEXT, "its name, or its start function's and a number") \
	X(TID, "tid", ID, "the thread's id") \
	X(POOL, "pool", TEXT, "the start function that the threads share") \
	X(PROCESS, "process", TEXT, "the last program that the process ran") \
	X(PID, "pid", ID, "the process's id") \
	X(PARENT_PID, "parent", ID, "the id of the process that started it") \
	X(COMMAND_LINE, "command", TEXT, "the title that it gave itself, or else its arguments, with secrets masked") \
	X(BRIEF_COMMAND, "brief_command", TEXT, "the same in a few words, such as a compiler's name and its source file") \
	X(ARGUMENTS, "arguments", TEXT, "those of its last program, whatever its title") \
	X(EXIT_STATUS, "exit_status", ID, "as a shell gives it: 128 + N after signal N; empty if it was not seen") \
	X(RANK, "rank", ID, "the process's rank in an MPI job") \
	X(BEGIN, "begin", INSTANT, "when it began") \
	X(END, "end", INSTANT, "when it ended, or the recording did") \
	X(SWITCHES, "switches", COUNT, "how often it left a CPU in its whole life") \
	X(KIND, "kind", TEXT, "its sort: for a finding such as serial or imbalance, for a wait sleep or socket, for a lock mutex or condition, for a region parallel or frame") \
	X(OBJECT, "object", PATH, "the path of the file waited for, or the lock's name") \
	X(WAIT_COUNT, "wait_count", COUNT, "how often a thread blocked there; estimated where the runtime did not see the call") \
	X(WAKER, "waker", TEXT, "the thread or process that ended most of the waiting; or [timer], [device] or [not recorded]") \
	X(ASKED_BY, "asked_by", TEXT, "if the function waits for several callers, the one that this row is for") \
	X(LOCK, "lock", TEXT, "the program's name for it, its variable, or its expression and function") \
	X(NAMED_BY, "named_by", TEXT, "where that name is from: user, runtime, variable, creation or use") \
	X(LOCK_ADDRESS, "address", TEXT, "in hex, in the running program") \
	X(CREATED_AT, "created_at", TEXT, "the function and line that initialized it, or else one that takes it") \
	X(LOCK_COUNT, "locks", COUNT, "how many are folded into the row; --expand gives each its own") \
	X(IDLE, "idle", FLAG, "whether threads wait there for work, which is not contention") \
	X(LOCK_WAITS, "wait_count", COUNT, "how often a thread found it taken, or waited on it") \
	X(WAITED, "waited", DURATION, "from call to return, summed over threads") \
	X(MAX_WAITED, "max_waited", DURATION, "the longest wait") \
	X(LOCK_CRITICAL, "critical", DURATION, "how long the critical path was behind it") \
	X(HOLDER, "holder", TEXT, "the function that held the lock during the wait, or that ended the wait") \
	X(TOP_WAITER, "top_waiter", TEXT, "the function that waited longest; --group-by function gives all") \
	X(TOP_HOLDER, "top_holder", TEXT, "the function that made others wait longest; --group-by holder gives all") \
	X(ACQUIRED, "acquired", COUNT, "how often it was taken and released; needs record --lock-stats") \
	X(HELD, "held", DURATION, "for how long in all") \
	X(MAX_HELD, "max_held", DURATION, "the longest hold") \
	X(CREATION_STACK, "creation_stack", TEXTS, "where it was initialized, innermost first") \
	X(WAITER_STACK, "waiter_stack", TEXTS, "the top waiter's") \
	X(HOLDER_STACK, "holder_stack", TEXTS, "the top holder's, as it let go") \
	X(SOURCE, "source", TEXT, "the line's text, as UTF-8") \
	X(STATUS, "status", TEXT, "hit; call (all its time is in callees); unsampled (has code but drew no sample); or no-code") \
	X(WHY, "why", TEXT, "the reason for its time, or for its having none") \
	X(NOTE, "note", TEXT, "the same in a few words") \
	X(MARGIN, "margin", SECONDS, "cpu_self is right to within this, 95 times in 100") \
	X(AT_MOST, "at_most", SECONDS, "the most CPU time that an unsampled line can have cost, 95 times in 100") \
	X(MOVED_TO, "moved_to", ID, "the line that skid correction gave this line's samples to") \
	X(CALLEES, "callees", CALLEES, "what it called: each one's function, cpu, wall, and whether it was inlined") \
	X(ADDRESS, "address", TEXT, "in hex, as in the binary's file") \
	X(INSTRUCTION, "instruction", TEXT, "in AT&T syntax") \
	X(TASK, "task", TEXT, "the task's name") \
	X(TASK_PATH, "task_path", PATH, "the names from the root task down to it") \
	X(NODE_PATH, "path", PATH, "the names from the root task down to it, for --task") \
	X(DOMAIN, "domain", TEXT, "its ITT domain; hotwait for hotwait.h") \
	X(REGION, "region", TEXT, "the frame's or barrier's name, or the function that opens it") \
	X(BARRIER_WAIT, "barrier_wait", DURATION, "how long threads waited at its end for the last of them, summed") \
	X(IMBALANCE, "imbalance", DURATION, "that divided by the threads: the real time that perfect balance would save") \
	X(SLOWEST_THREAD, "slowest_thread", TEXT, "the thread that most often arrived last") \
	X(FUNCTIONS, "functions", TEXTS, "those with 2% or more of its CPU time as their own, largest first") \
	X(OUTLIERS, "outliers", NUMBERS, "the instances that took far longer than the median") \
	X(OUTLIER, "outlier", FLAG, "whether it took far longer than the median") \
	X(COUNT_OF, "count", COUNT, "how many there were") \
	X(TOTAL, "total", DURATION, "the sum of the instances' durations") \
	X(SELF, "self", DURATION, "the part of that which no child task covers") \
	X(MEAN, "mean", DURATION, "the mean duration") \
	X(STDDEV, "stddev", DURATION, "the durations' standard deviation") \
	X(MIN, "min", DURATION, "the shortest") \
	X(MAX, "max", DURATION, "the longest") \
	X(P50, "p50", DURATION, "the median") \
	X(P99, "p99", DURATION, "99 in 100 took no longer") \
	X(INSTANCE, "instance", ID, "its number, from 1, for --instance") \
	X(PARENT_INSTANCE, "parent_instance", ID, "its parent's number") \
	X(DURATION, "duration", DURATION, "how long it took") \
	X(METADATA, "metadata", METADATA, "what the program attached to it") \
	X(TIME, "time", INSTANT, "when it was") \
	X(COUNTER, "counter", TEXT, "the counter's name") \
	X(LEAST_VALUE, "min", VALUE, "its least value") \
	X(MEAN_VALUE, "mean", VALUE, "the mean of its values, however long each held") \
	X(MOST_VALUE, "max", VALUE, "its greatest value") \
	X(LAST_VALUE, "last", VALUE, "its last value") \
	X(OLD, "old", DURATION, "the metric in the old run, or its mean over the old runs; 0 if the row is new") \
	X(NEW, "new", DURATION, "in the new run; 0 if the row is gone") \
	X(CHANGE, "change", CHANGE, "new less old") \
	X(PERCENT, "percent", CHANGE, "the change as a percentage of old") \
	X(NOISE, "noise", DURATION, "the largest change that chance explains, 99 times in 100 for the table as a whole") \
	X(SIGNIFICANT, "significant", FLAG, "whether the change exceeds noise, and reaches --min-change") \
	X(SUMMED, "summed", COUNT, "how many rows of one name it stands for, if they could not be paired") \
	X(OLD_NAME, "old_name", TEXT, "the function whose place it has taken, as after a rename") \
	X(OLD_COUNT, "old_count", COUNT, "the instances, or the waits, in the old run") \
	X(NEW_COUNT, "new_count", COUNT, "those in the new run") \
	X(EDITS, "change", TEXT, "the change, as the options that ask for it") \
	X(PREDICTED, "predicted", SECONDS, "how long the run would take; empty if the replay cannot be trusted with one figure") \
	X(LOW, "low", SECONDS, "the least that it is likely to take") \
	X(HIGH, "high", SECONDS, "the most") \
	X(SAVES, "saves", CHANGE, "the recorded length less predicted") \
	X(NAME, "name", TEXT, "what it is called, or is about") \
	X(SECONDS, "seconds", SECONDS, "the real time that it concerns") \
	X(TEXT, "text", TEXT, "the finding, in words") \
	X(COMMAND, "command", TEXT, "a command that shows more")
// clang-format on

enum hw_column_id {
#define HW_COLUMN_ID(id, name, type, meaning) HW_COLUMN_##id,
	HW_COLUMNS(HW_COLUMN_ID) HW_COLUMN_COUNT
};

struct hw_column {
	const char *name, *meaning;
	enum hw_column_type type;
};

extern const struct hw_column hw_columns[HW_COLUMN_COUNT];
