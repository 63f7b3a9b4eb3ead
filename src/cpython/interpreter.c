#include "cpython/interpreter.h"

enum { FIRST_TO_PUBLISH = 13, FINAL_RELEASE = 0xf0 };

/** From 3.13 `_PyRuntime` begins with a cookie, the version, and this flag. */
static bool is_free_threaded(struct hw_python_reader *reader, unsigned minor)
{
	enum { FLAG_OFFSET = 16 };
	return minor >= FIRST_TO_PUBLISH &&
	       hw_python_word(reader, reader->python.runtime + FLAG_OFFSET);
}

/** Structures change until a final release, and some options of a build change them too. */
static const struct hw_python_layout *find_layout(struct hw_python_reader *reader)
{
	uint32_t version = reader->python.version, minor = version >> 16 & 0xff;
	if (version >> 24 != 3 || (version & FINAL_RELEASE) != FINAL_RELEASE)
		return NULL;
	for (const struct hw_python_layout *layout = hw_python_layouts; layout->minor; layout++)
		if (layout->minor == minor &&
		    layout->is_free_threaded == is_free_threaded(reader, minor) &&
		    layout->code_size ==
			    hw_python_word(reader, reader->python.code_type + layout->type_size))
			return layout;
	return NULL;
}

bool hw_python_identify(struct hw_python_reader *reader, hw_export_finder *find, void *binary)
{
	enum { ANY_3_10 = 0x030a00f0 };
	struct hw_interpreter *python = &reader->python;
	*python = (struct hw_interpreter){.code_type = find(binary, "PyCode_Type")};
	if (!python->code_type)
		return false;
	python->runtime = find(binary, "_PyRuntime");
	// The first of these came with 3.11, and the second with 3.10.
	uint64_t version = find(binary, "Py_Version");
	python->version = version		      ? (uint32_t)hw_python_word(reader, version)
			  : find(binary, "Py_NewRef") ? ANY_3_10
						      : 0;
	python->layout = python->runtime ? find_layout(reader) : NULL;
	return true;
}

static uint64_t follow(struct hw_python_reader *reader, uint64_t structure, uint16_t member)
{
	uint64_t offset = reader->python.layout->minor < FIRST_TO_PUBLISH
				  ? member
				  : hw_python_word(reader, reader->python.runtime + member);
	return hw_python_word(reader, structure + offset);
}

size_t hw_python_list_threads(struct hw_python_reader *reader, struct hw_python_thread *ret,
			      size_t room)
{
	const struct hw_python_layout *layout = reader->python.layout;
	uint64_t interpreter = follow(reader, reader->python.runtime, layout->runtime_interpreters);
	size_t count = 0;
	for (size_t seen = 0; interpreter && seen < room; seen++) {
		for (uint64_t state = follow(reader, interpreter, layout->interpreter_states);
		     state && count < room;
		     state = hw_python_word(reader, state + layout->state_next))
			ret[count++] = (struct hw_python_thread){
				state, hw_python_word(reader, state + layout->state_thread)};
		interpreter = follow(reader, interpreter, layout->interpreter_next);
	}
	return count;
}
