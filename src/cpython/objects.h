/** @file Reads Python's strings, and the attributes of its instances. */
#pragma once
#include "cpython/reader.h"

/** As UTF-8, with no NUL and cut to fit. Returns its size, which is 0 if it cannot be read. */
size_t hw_python_text(struct hw_python_reader *reader, uint64_t text, char *to, size_t room);
/** The object under that name in an instance's own dictionary, or 0. */
uint64_t hw_python_attribute(struct hw_python_reader *reader, uint64_t instance, const char *name);
/** Whether the string is that, which is ASCII and under 32 bytes. */
bool hw_python_text_is(struct hw_python_reader *reader, uint64_t text, const char *wanted);
