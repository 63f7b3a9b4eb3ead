/** @file Tells whether a binary is CPython, which one, and what threads it has. */
#pragma once
#include "cpython/reader.h"

/** The address of what the binary exports under that name, or 0. */
typedef uint64_t hw_export_finder(void *binary, const char *name);

/** Sets the reader's `python`. False if the binary is no CPython at all. */
bool hw_python_identify(struct hw_python_reader *reader, hw_export_finder *find, void *binary);

/** After that: false if the reader is refused all of the process's memory. */
static inline bool hw_python_is_readable(struct hw_python_reader *reader)
{
	uint8_t byte;
	return hw_python_read(reader, reader->python.code_type, &byte, 1);
}

struct hw_python_thread {
	uint64_t state, handle; ///< Its `PyThreadState`, and its `pthread_t`.
};

/** Those of every interpreter in the process, newest first. Returns how many. */
size_t hw_python_list_threads(struct hw_python_reader *reader, struct hw_python_thread *ret,
			      size_t room);
