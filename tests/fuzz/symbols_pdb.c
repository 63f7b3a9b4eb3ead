/** @file A PDB, through the readers of its procedures, lines, publics, variables and types. */
#include "fuzz.h"

#include "pdb_program.h"
#include "symbols/code.h"
#include "symbols/pdb/statics.h"

enum { CODE_SIZE = 0x520, STRIDE = 12, GUID_AT = 12, AGE_AT = 8 };

/** Opens it for the binary that it claims to belong to. */
static struct hw_pdb_file *open_as_matching(const uint8_t *data, size_t size)
{
	int fd = file_holding(data, size);
	hw_cleanup(hw_msf_deinit) struct hw_msf msf = {0};
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_msf_init(fd, &msf);
	struct hw_cursor guid =
		err ? hw_msf_nothing() : hw_msf_read(&msf, PDB_INFO, GUID_AT, HW_PDB_GUID_SIZE);
	struct hw_cursor age = err ? hw_msf_nothing() : hw_msf_read(&msf, PDB_DBI, AGE_AT, 4);
	struct hw_pdb_binary binary = {.guid = guid.overrun ? (const uint8_t *)PDB_GUID : guid.pos,
				       .age = hw_cursor_u32(&age),
				       .image_base = PDB_BASE};
	struct hw_pdb_file *file = NULL;
	hw_error_destroy(hw_pdb_file_create(fd, "a.pdb", &binary, &file));
	return file;
}

static void ask_about_code(struct hw_pdb *pdb, uint64_t elf_addr)
{
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	hw_pdb_reader.resolve(pdb, elf_addr, &frames);
	assert(frames.count > 0);
	hw_pdb_reader.checksum(pdb, frames.at[0].file);
	HW_AUTO_FREE hw_address_ranges parts = {0};
	hw_pdb_reader.parts(pdb, elf_addr, &parts);
	if (!parts.count || elf_addr - parts.at[0].start >= STRIDE)
		return;
	HW_AUTO_FREE hw_function_list folded = {0};
	hw_pdb_list_folded(pdb, elf_addr, &folded);
	hw_cleanup(hw_function_code_deinit) struct hw_function_code code = {
		.entry_addr = parts.at[0].start};
	hw_vec_each(part, &parts)
		hw_vec_push(&code.ranges,
			    (struct hw_code_range){part->start, NULL, part->end - part->start});
	hw_pdb_reader.explain(pdb, &code);
}

/** Asks about addresses all over each section but the first, which has the code. */
static void ask_about_data(struct hw_pdb *pdb)
{
	enum { MOST_SECTIONS = 4, EACH = 12 };
	HW_AUTO_VEC(struct hw_variable_query) queries = {0};
	for (size_t i = 1; i < HW_MIN(pdb->file->sections.count, MOST_SECTIONS); i++) {
		struct hw_pdb_section section = pdb->file->sections.at[i];
		for (uint64_t n = 0; n < EACH; n++) {
			uint64_t offsets[] = {n * 24, section.size - n * 24};
			for (size_t end = 0; end < HW_COUNT(offsets); end++)
				hw_vec_push(&queries,
					    (struct hw_variable_query){
						    .elf_addr = section.elf_addr + offsets[end],
						    .hint_addr = PDB_CODE});
		}
	}
	hw_pdb_name_variables(pdb, queries.at, queries.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hw_pdb_file *file = open_as_matching(data, size);
	if (!file)
		return 0;
	hw_cleanup(hw_functions_deinit) struct hw_functions functions = {0};
	hw_cleanup(hw_warnings_deinit) struct hw_warnings warnings = {0};
	struct hw_pdb *pdb = hw_pdb_create(file, &functions, &warnings);
	for (uint64_t offset = 0; offset < CODE_SIZE; offset += STRIDE)
		ask_about_code(pdb, PDB_CODE + offset);
	HW_AUTO_FREE hw_source_lines lines = {0};
	hw_pdb_reader.lines_with_code(pdb, &lines);
	ask_about_data(pdb);
	assert(warnings.texts.count <= 1);
	hw_pdb_reader.destroy(pdb);
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	return mutate_in_place(data, size, max_size, seed);
}

static void add_seeds(void)
{
	hw_cleanup(hw_closep) int fd = open(SEED_PDB, O_RDONLY | O_CLOEXEC);
	assert(fd >= 0);
	HW_AUTO_FREE hw_buffer by_lld = contents_of(fd), by_hand = build_pdb_program(false);
	add_seed(&by_lld);
	add_seed(&by_hand);
}
