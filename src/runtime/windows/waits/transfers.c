/**
 * @file Wraps reads and writes. Windows does not count a thread's waits, so a call is sent as one
 * only on other evidence that it blocked. The recorder's samples deal with the rest.
 */
#include "runtime/windows/handles/handles.h"
#include "runtime/windows/hooks/hooks.h"
#include "runtime/windows/seats.h"
#include "runtime/windows/text.h"

enum {
	/** A call that only copies takes less than this, and a nanosecond more for each byte. */
	LONGEST_WORK_NS = 500000,
	/** After such a slow call, so many of the thread's next ones have their CPU time measured.
	 */
	MEASURED_CALLS = 16,
	LONGEST_TICK_NS = 15625000,
};

enum evidence {
	ITS_LENGTH,   ///< Whatever takes long is done by another process.
	ITS_CPU_TIME, ///< It may work for long too, as a cache's miss that is served from memory
		      ///< does.
	KNOWN_TO_BLOCK,
	KNOWN_NOT_TO_BLOCK,
};

/** Where the system counts cycles, they are those of the CPU's own clock. */
struct cpu_reading {
	ULONG64 cycles;
	uint64_t cpu_stamp, ticked_ns;
	bool is_taken;
};

struct transfer {
	struct hw_call call;
	HANDLE handle;
	struct hw_handle object;
	bool writes;
	enum evidence evidence;
	struct cpu_reading before;
};

static HW_THREAD_LOCAL uint8_t calls_to_measure;

static struct cpu_reading read_cpu_time(void)
{
	HW_KEEP_LAST_ERROR();
	struct cpu_reading reading = {.is_taken = true};
	ULARGE_INTEGER times[4] = {0};
	if (QueryThreadCycleTime(GetCurrentThread(), &reading.cycles))
		reading.cpu_stamp = hw_cpu_stamp();
	else
		reading.is_taken = GetThreadTimes(GetCurrentThread(), (FILETIME *)&times[0],
						  (FILETIME *)&times[1], (FILETIME *)&times[2],
						  (FILETIME *)&times[3]);
	reading.ticked_ns = (times[2].QuadPart + times[3].QuadPart) * 100;
	return reading;
}

static bool was_mostly_off_cpu(const struct transfer *transfer)
{
	enum { MOST_WORK_PART = 4 };
	const struct cpu_reading *before = &transfer->before, after = read_cpu_time();
	return before->cpu_stamp
		       ? (after.cycles - before->cycles) * MOST_WORK_PART <
				 after.cpu_stamp - before->cpu_stamp
		       : (after.ticked_ns - before->ticked_ns + LONGEST_TICK_NS) * MOST_WORK_PART <
				 transfer->call.ended - transfer->call.began;
}

static bool has_blocked(const struct transfer *transfer, DWORD size)
{
	if (transfer->evidence >= KNOWN_TO_BLOCK)
		return transfer->evidence == KNOWN_TO_BLOCK;
	if (transfer->call.ended - transfer->call.began < (uint64_t)LONGEST_WORK_NS + size)
		return false;
	if (transfer->evidence == ITS_LENGTH)
		return true;
	calls_to_measure = MEASURED_CALLS;
	return transfer->before.is_taken && was_mostly_off_cpu(transfer);
}

/** If the pipe is empty, reading it blocks. */
static enum evidence peek(HANDLE pipe)
{
	HW_KEEP_LAST_ERROR();
	DWORD available;
	return PeekNamedPipe(pipe, NULL, 0, NULL, &available, NULL) && !available
		       ? KNOWN_TO_BLOCK
		       : KNOWN_NOT_TO_BLOCK;
}

static _Atomic int *backlog_of(struct hw_handle pipe, bool writes)
{
	pipe.id ^= writes ? 0 : HW_OTHER_END;
	return &hw_awaited_of(pipe)->backlog;
}

/** A write that wakes a reader may lose its CPU to it, and so take long without blocking. */
static bool surely_fits(struct hw_handle pipe, DWORD size)
{
	enum { USUAL_CAPACITY = 4096 };
	return pipe.id && (int64_t)*backlog_of(pipe, true) + size <= USUAL_CAPACITY;
}

static enum evidence evidence_for(const struct transfer *transfer, DWORD size)
{
	if (transfer->object.kind != HW_IS_PIPE)
		return transfer->object.kind == HW_IS_CONSOLE ? ITS_LENGTH : ITS_CPU_TIME;
	if (!size)
		return ITS_LENGTH;
	return !transfer->writes		     ? peek(transfer->handle)
	       : surely_fits(transfer->object, size) ? KNOWN_NOT_TO_BLOCK
						     : ITS_LENGTH;
}

static enum hw_wire_wait_kind kind_of(struct hw_handle object)
{
	return object.kind == HW_IS_PIPE      ? HW_FOR_PIPE
	       : object.kind == HW_IS_CONSOLE ? HW_FOR_TERMINAL
	       : object.kind >= HW_IS_FILE    ? HW_FOR_FILE
					      : HW_FOR_OTHER;
}

/** `size` is 0 if it is not known, or if the call may return before the transfer is done. */
static void begin(struct transfer *transfer, DWORD size)
{
	transfer->call.began = hw_stamp();
	transfer->object = hw_readable(transfer->handle);
	transfer->evidence = evidence_for(transfer, size);
	if (transfer->evidence != ITS_CPU_TIME)
		return;
	if (calls_to_measure) {
		calls_to_measure--;
		transfer->before = read_cpu_time();
	}
	transfer->call.began = hw_stamp();
}

/** Apart, since few calls need so much stack. */
__attribute__((noinline)) static void send_path(HANDLE handle, struct hw_handle file)
{
	static const char long_form[] = "\\\\?\\";
	HW_KEEP_LAST_ERROR();
	file.has_sent_path = true;
	hw_keep_handle(handle, file);
	wchar_t wide[HW_LONGEST_WIDE_TEXT];
	struct hw_narrow_text room;
	DWORD length = GetFinalPathNameByHandleW(handle, wide, HW_LONGEST_WIDE_TEXT, 0);
	const char *path = hw_narrow(&room, wide, length < HW_LONGEST_WIDE_TEXT ? length : 0);
	path += strncmp(path, long_form, strlen(long_form)) ? 0 : strlen(long_form);
	struct hw_wire_note *note =
		*path ? hw_note_begin(HW_WIRE_PATH, file.id, 0, strlen(path)) : NULL;
	if (!note)
		return;
	for (size_t i = 0; path[i]; i++)
		note->bytes[i] = (char)(path[i] == '\\' ? '/' : path[i]);
	hw_event_end(&note->event);
}

/** `moved` is a number of bytes, and 0 if the call failed. */
static void end(struct transfer *transfer, DWORD moved)
{
	transfer->call.ended = hw_stamp();
	struct hw_handle object = transfer->object;
	bool is_pipe = object.kind == HW_IS_PIPE;
	if (is_pipe && object.id && moved) {
		*backlog_of(object, transfer->writes) +=
			transfer->writes ? (int)moved : -(int)moved;
		hw_send_link(transfer->writes ? HW_DID_WRITE : HW_DID_READ, &transfer->call,
			     object.id, 0, moved);
	}
	if (!object.kind || !has_blocked(transfer, moved))
		return;
	if (object.kind == HW_IS_FILE && !object.has_sent_path)
		send_path(transfer->handle, object);
	hw_send_call(HW_WIRE_WAIT, &transfer->call,
		     (struct hw_call_result){(uint8_t)kind_of(object),
					     !is_pipe		? HW_GOT_NOTHING_KNOWN
					     : transfer->writes ? HW_GOT_ROOM
								: HW_GOT_INPUT,
					     0, object.id});
}

#define TRANSFER(function, is_write)                                                    \
	{                                                                               \
		.call = {HW_NAME(function), __builtin_return_address(0), 0, 0}, handle, \
		.writes = is_write                                                      \
	}

#define TRANSFERS(function, parameters, arguments, is_write, asked, moved) \
	HW_WRAPPER(BOOL, function, parameters)                             \
	{                                                                  \
		HW_PASS_ON_IF_ASIDE(HW_REAL(function) arguments);          \
		struct transfer transfer = TRANSFER(function, is_write);   \
		begin(&transfer, asked);                                   \
		BOOL succeeded;                                            \
		HW_SEATED(transfer.call.name, kind_of(transfer.object),    \
			  transfer.evidence != KNOWN_TO_BLOCK,             \
			  succeeded = HW_REAL(function) arguments);        \
		end(&transfer, moved);                                     \
		return succeeded;                                          \
	}

/** An asynchronous write is taken to wake its reader as it starts. */
static DWORD written(BOOL succeeded, DWORD size, const DWORD *done)
{
	return succeeded && done				 ? *done
	       : succeeded || GetLastError() == ERROR_IO_PENDING ? size
								 : 0;
}

// clang-format off
#define BYTES HANDLE handle, void *bytes, DWORD size, DWORD *done
#define CONSOLE(function, is_write) \
	TRANSFERS(function, (BYTES, void *control), (handle, bytes, size, done, control), is_write, 0, 0)
TRANSFERS(ReadFile, (BYTES, OVERLAPPED *overlapped), (handle, bytes, size, done, overlapped), false,
	  overlapped ? 0 : size, succeeded && done ? *done : 0)
TRANSFERS(WriteFile, (BYTES, OVERLAPPED *overlapped), (handle, bytes, size, done, overlapped), true,
	  overlapped ? 0 : size, written(succeeded, size, done))
CONSOLE(ReadConsoleA, false)
CONSOLE(ReadConsoleW, false)
CONSOLE(WriteConsoleA, true)
CONSOLE(WriteConsoleW, true)
TRANSFERS(ReadConsoleInputA, (BYTES), (handle, bytes, size, done), false, 0, 0)
TRANSFERS(ReadConsoleInputW, (BYTES), (handle, bytes, size, done), false, 0, 0)
// clang-format on

HW_WRAPPER(BOOL, FlushFileBuffers, (HANDLE handle))
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(FlushFileBuffers)(handle));
	struct transfer transfer = TRANSFER(FlushFileBuffers, true);
	calls_to_measure += !calls_to_measure;
	begin(&transfer, 0);
	BOOL succeeded;
	HW_SEATED(transfer.call.name, kind_of(transfer.object), true,
		  succeeded = HW_REAL(FlushFileBuffers)(handle));
	end(&transfer, 0);
	return succeeded;
}

/** Whether a transfer was a read is not known here, so its waker is not either. */
#define AWAITS_TRANSFER(function, parameters, arguments, waits, is_alertable)                      \
	HW_WRAPPER(BOOL, function, parameters)                                                     \
	{                                                                                          \
		HW_PASS_ON_IF(!(waits) || hw_is_aside() || HasOverlappedIoCompleted(overlapped),   \
			      HW_REAL(function) arguments);                                        \
		struct hw_call call = {HW_NAME(function), __builtin_return_address(0),             \
				       .began = hw_stamp()};                                       \
		enum hw_wire_wait_kind kind = kind_of(hw_known_handle(handle));                    \
		BOOL succeeded;                                                                    \
		HW_SEATED(call.name, kind, is_alertable, succeeded = HW_REAL(function) arguments); \
		call.ended = hw_stamp();                                                           \
		DWORD error = succeeded ? 0 : GetLastError();                                      \
		if (error != WAIT_IO_COMPLETION)                                                   \
			hw_send_call(HW_WIRE_WAIT, &call,                                          \
				     (struct hw_call_result){(uint8_t)kind,                        \
							     error == WAIT_TIMEOUT                 \
								     ? HW_GOT_TIMEOUT              \
								     : HW_GOT_NOTHING_KNOWN,       \
							     0, 0});                               \
		return succeeded;                                                                  \
	}

// clang-format off
#define RESULT HANDLE handle, OVERLAPPED *overlapped, DWORD *done
AWAITS_TRANSFER(GetOverlappedResult, (RESULT, BOOL waits), (handle, overlapped, done, waits), waits,
		false)
AWAITS_TRANSFER(GetOverlappedResultEx, (RESULT, DWORD ms, BOOL is_alertable),
		(handle, overlapped, done, ms, is_alertable), ms, is_alertable)
// clang-format on
