/** @file A file as both a jitdump and a perf map, read as it grows, until its methods are stored.
 */
#include "recording.h"

#include "base/os/file.h"
#include "jitdump.h"

static void sample(struct hw_jit *jit, struct hw_jit_program *program, uint64_t time,
		   const struct hw_jit_load *load)
{
	// Its first byte, and the return address of a call at its very end.
	hw_jit_location(jit, program, time,
			(struct hw_location_row){load->runtime_addr, 0, false, 0});
	hw_jit_location(jit, program, time,
			(struct hw_location_row){load->runtime_addr + load->size, 0, true, 0});
}

/** Also runs the parsers on libFuzzer's own block, where reading past the end is caught. */
static void sample_each_method(struct hw_jit *jit, struct hw_jit_program *program,
			       struct hw_cursor whole)
{
	struct hw_jitdump dump = {0};
	struct hw_jit_load load;
	for (struct hw_cursor input = whole; hw_jitdump_next(&dump, &input, &load);)
		sample(jit, program, load.time, &load);
	for (struct hw_cursor input = whole; hw_perf_map_next(&input, &load);)
		sample(jit, program, 0, &load);
	hw_jitdump_deinit(&dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	hw_vec_push(&result.modules, (struct hw_module_row){.path = HW_NONE,
							    .build_id = HW_NONE,
							    .kind = HW_MODULE_GENERATED});
	hw_cleanup(hw_jit_deinit) struct hw_jit jit = {.methods = {.result = &result}};
	struct hw_jit_program *program = hw_jit_fork(&jit, NULL, NO_PROCESS, 1);
	hw_cleanup(hw_closep) int fd = file_holding(data, size / 2);
	program->generates_code = true;
	program->dump_path = hw_strdup("jit-1.dump");
	program->dump_file = (struct hw_jit_file){.is_open = true, .fd = dup(fd)};
	program->perf_map = (struct hw_jit_file){.is_open = true, .fd = dup(fd)};
	hw_jit_program_catch_up(program, UINT64_MAX);
	assert_int_equal(write(fd, data + size / 2, size - size / 2), size - size / 2);
	hw_jit_program_catch_up(program, UINT64_MAX);
	sample_each_method(&jit, program, hw_cursor_over(data, size));
	hw_jit_finish(&jit);
	check_reads_back(&result);
	return 0;
}

static void add_seeds(void)
{
	HW_AUTO_FREE hw_buffer file = {0};
	put_whole_dump(&file);
	add_seed(&file);

	file.count = 0;
	put_header(&file, MAGIC, 0xdeadbeef, 0); // As V8 signs it.
	put_lines(&file, 2, 0x140, 0x142, "a.js");
	static const char method[] = "JS:*f a.js:2:18\0code";
	put_record(&file, LOAD, 40 + sizeof(method), 100);
	const uint64_t fields[] = {PID, 0x100, 0x100, 4, 0};
	hw_buffer_add(&file, fields, sizeof(fields));
	hw_buffer_add(&file, method, sizeof(method));
	add_seed(&file);

	file.count = 0;
	hw_buffer_add_text(&file,
			   "7f00 1a JS:*f /a b.js:1:2\n0x7F10\t0x2000 void A.b()\r\n10 1 c\n");
	add_seed(&file);
}
