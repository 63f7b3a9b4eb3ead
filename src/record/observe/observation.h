/** @file What the collector hands the worker: things seen, in no order, on the monotonic clock. */
#pragma once
#include "base/arena.h"
#include "base/vector.h"
#include "binary/cpu.h"
#include "record/observe/stamp_clock.h"
#include "result/rows.h"
#include "wire/events.h"

enum hw_observation_kind {
	HW_SAW_SAMPLE,
	HW_SAW_TIMER_SAMPLE,
	HW_SAW_SWITCH,
	HW_SAW_FORK,
	HW_SAW_EXIT,
	HW_SAW_RENAME,
	HW_SAW_EXEC,
	HW_SAW_MAPPING,
	HW_SAW_LOSS,
	HW_SAW_READING,
	HW_SAW_WAIT,
	HW_SAW_FAULTS,
	HW_SAW_RUNTIME_EVENT,
	HW_SAW_REAPED,
	HW_SAW_ANNOTATIONS,
	HW_SAW_PYTHON_CODE, ///< At time 0 and in no thread, so that it comes before any use.
	HW_SAW_ORDER,	    ///< From outside the program.
};

/** A thread's Python frames, as wire/python.h has them. */
struct hw_python_words {
	const uint64_t *at;
	size_t count;
};

/** Takes them off the front of what the runtime has copied. `claimed` is its count, untrusted. */
static inline struct hw_python_words hw_take_python_words(const uint64_t *copy, uint64_t claimed,
							  size_t *size)
{
	size_t count = HW_MIN(claimed, *size / sizeof(*copy));
	*size -= count * sizeof(*copy);
	return (struct hw_python_words){copy, count};
}

struct hw_capture {
	struct hw_regs regs; ///< None is known if the thread has no 64-bit user context.
	struct hw_python_words python;
	bool is_in_call; ///< The innermost frame is a wrapper, which has called on since.
	size_t size;
	uint8_t stack[]; ///< From SP up.
};

enum hw_mapping_kind {
	HW_MAPPED_FILE,
	HW_MAPPED_MEMORY_FILE, ///< A file on no disk. Unless it is a binary, it is a JIT's buffer.
	HW_MAPPED_GENERATED,   ///< Memory with no file.
	HW_MAPPED_VDSO,	       ///< The system's own binary, which is the same in every process.
	HW_MAPPED_STUBS,       ///< The system's own code with no file, and no sign of a JIT.
	HW_MAPPED_JITDUMP,     ///< No code: a runtime maps its jitdump file only to announce it.
};

/** An executable mapping. */
struct hw_seen_mapping {
	enum hw_mapping_kind kind;
	uint64_t start, size, file_offset;
	uint64_t inode;	      ///< 0 if the system gave a build id in its place.
	const char *build_id; ///< Lowercase hex, or "".
	const char *path;     ///< Where the file was, though it may have been deleted.
	/** A file's read-only mapping that ends at `start`, if one is known; else NULL. */
	const struct hw_seen_mapping *before;
};

struct hw_seen_wait {
	uint64_t looked_from; ///< The look holds only if the thread has not run since.
	uint64_t deadline, address;
	enum hw_wait_kind kind;
	const char *call, *object; ///< Either may be NULL.
};

/** A private copy of one thread's events, each whole and aligned. */
struct hw_seen_annotations {
	const char *events;
	size_t size;
	struct hw_stamp_clock clock;
	bool has_syncs, has_others, has_calls;
	bool has_gil_waits;
	bool awaits_gil; ///< The last of its syncs begins such a wait.
};

struct hw_observation {
	uint64_t time;
	enum hw_observation_kind kind;
	uint32_t pid, tid;
	uint16_t cpu;
	/** Its id stands for the process, so a new thread with that id is a new process. */
	bool is_main_thread;
	/** Of a wait, a runtime event, or a sample unless paused. */
	const struct hw_capture *capture;
	union {
		struct {
			bool in_kernel;
			bool is_thinned;    ///< Its stack was left out, to keep up.
			bool only_lends;    ///< Its Python frames, to the samples of perf events.
			uint32_t period_ns; ///< 0 for the usual one.
		};
		enum hw_switch_kind switch_kind;
		struct {
			uint32_t tid;
			uint32_t launch; ///< As the runtime numbers them; 0 for the parent's last.
		} parent;
		/**
		 * At an exit, if it runs on where we may not look: such as "is not dumpable". Empty
		 * if the source gives its own warning.
		 */
		const char *why_escaped;
		struct {
			uint64_t reaped_cpu_ns; ///< With that of the children that it had reaped.
			bool reaped_late;	///< It may have ended long before.
			uint32_t exit_status;	///< As a shell would give it.
		};
		const char *name;
		const struct hw_seen_mapping *mapping;
		struct {
			uint64_t since, count;
			bool is_of_samples; ///< And of no other kind of record.
		} loss;
		struct {
			uint64_t cpu_ns, delay_ns;
			uint32_t runs, waits;
			enum hw_reading_kind kind;
		} reading;
		struct {
			uint64_t since;
			uint32_t count;
		} faults; ///< Major ones.
		const struct hw_seen_wait *wait;
		const struct hw_wire_note *note; ///< `event.count` is within its size.
		const struct hw_seen_annotations *annotations;
		struct {
			enum hw_note_kind kind;
			const char *text;
			uint64_t a, b;
		} order;
	};
};

static inline bool hw_is_sample(const struct hw_observation *seen)
{
	return seen->kind == HW_SAW_SAMPLE || seen->kind == HW_SAW_TIMER_SAMPLE;
}

/** One round's observations. */
struct hw_batch {
	HW_VEC(struct hw_observation) seen;
	struct hw_arena arena; ///< Owns all that they point to.
	HW_VEC(char *) copies; ///< And these hold the runtime's events, and stacks.
	size_t stack_bytes, annotation_bytes;
	uint64_t complete_until; ///< No later batch has anything older.
	struct hw_batch *next;
};

/** Adds an observation with nothing but these set, and returns it until the next is added. */
static inline struct hw_observation *hw_batch_add(struct hw_batch *batch,
						  enum hw_observation_kind kind, uint64_t time,
						  uint32_t pid, uint32_t tid)
{
	hw_vec_push(&batch->seen, (struct hw_observation){time, kind, pid, tid, .capture = NULL});
	return hw_vec_last(&batch->seen);
}

/** A capture in the batch, with a copy of `stack`. */
static inline struct hw_capture *
hw_batch_capture(struct hw_batch *batch, const struct hw_regs *regs, const void *stack, size_t size)
{
	// The arena would zero it first, which costs more than the copy.
	struct hw_capture *capture = hw_realloc(NULL, 1, sizeof(*capture) + size);
	hw_vec_push(&batch->copies, (char *)capture);
	capture->regs = *regs;
	capture->python = (struct hw_python_words){0};
	capture->is_in_call = false;
	capture->size = size;
	if (size)
		memcpy(capture->stack, stack, size);
	batch->stack_bytes += size;
	return capture;
}

/** Sorts by time. Equal times keep their order. */
void hw_observations_sort(struct hw_observation *seen, size_t count);
void hw_batch_destroy(struct hw_batch *batch);
