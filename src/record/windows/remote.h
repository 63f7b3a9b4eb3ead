/** @file Reads what Windows keeps about another process or thread, without disturbing it. */
#pragma once
#include "base/vector.h"
#include "record/windows/handles.h"

enum {
	HW_PROCESS_RIGHTS = PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | SYNCHRONIZE,
	HW_THREAD_RIGHTS =
		THREAD_QUERY_INFORMATION | THREAD_GET_CONTEXT | THREAD_SUSPEND_RESUME | SYNCHRONIZE,
};

/** Copies up to the first unreadable page, and returns how many bytes. */
size_t hw_remote_read(HANDLE process, uint64_t address, void *to, size_t size);

/** 0 if it is not known. */
uint32_t hw_remote_parent(HANDLE process);
uint64_t hw_remote_start_date(HANDLE process);
bool hw_remote_is_32_bit(HANDLE process);
/** Each is NULL if it cannot be read, and is the caller's to free. */
char *hw_remote_program_path(HANDLE process);
wchar_t *hw_remote_command_line(HANDLE process);

struct hw_remote_module {
	uint64_t base, size;
	uint64_t path_at, path_size; ///< In the process's memory. Use hw_remote_text.
};

typedef HW_VEC(struct hw_remote_module) hw_remote_modules;

/** Where the head of the loader's list is; or 0, if the loader has not begun. */
uint64_t hw_remote_module_list(HANDLE process);
/** A number that changes when a module is loaded. */
uint64_t hw_remote_newest_module(HANDLE process, uint64_t head);
/** False if the loader was changing its list. */
bool hw_remote_list_modules(HANDLE process, uint64_t head, hw_remote_modules *ret);
wchar_t *hw_remote_text(HANDLE process, uint64_t address, size_t size);

/** Oldest first. */
void hw_remote_list_threads(HANDLE process, hw_ids *ret);
/** Where its NT_TIB is, which has the bounds of its stack; or 0. */
uint64_t hw_remote_thread_block(HANDLE thread);
/** NULL if it has none. The caller frees it. */
char *hw_remote_thread_name(HANDLE thread);
/** It moves only at the ticks of the system's clock. */
uint64_t hw_remote_cpu_ns(HANDLE thread);
