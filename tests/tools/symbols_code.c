/**
 * @file symbols_code BINARY reads hex addresses from standard input, and prints all that
 * symbols/code.h knows of the function at each, as lines of tab-separated fields.
 */
#include "base/os/file.h"
#include "base/text/strings.h"
#include "symbols/code.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

static void print_instructions(struct hw_symbols *symbols, struct hw_listing *listing)
{
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	hw_vec_each(instruction, &listing->instructions) {
		hw_symbols_resolve(symbols, instruction->elf_addr, &frames);
		const struct hw_instruction *blamed =
			hw_listing_blame(listing, instruction->elf_addr);
		printf("instruction\t%" PRIx64 "\t%s\t%s\t%" PRIx64 "\t%s\t%u\n",
		       instruction->elf_addr, instruction->text,
		       hw_instruction_kind_name(instruction->kind), blamed ? blamed->elf_addr : 0,
		       frames.at[0].file, frames.at[0].line);
	}
}

static void print_checksum(struct hw_symbols *symbols, uint64_t elf_addr)
{
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	hw_symbols_resolve(symbols, elf_addr, &frames);
	struct hw_bytes sum =
		hw_symbols_source_checksum(symbols, hw_vec_last(&frames)->function->file);
	char hex[2 * HW_SHA256_SIZE + 1];
	hw_put_hex(hex, (const uint8_t *)sum.at, sum.size);
	if (sum.size)
		printf("checksum\t%s\n", hex);
}

static void print_function(struct hw_symbols *symbols, struct hw_decoder *decoder,
			   uint64_t elf_addr)
{
	hw_cleanup(hw_function_code_deinit) struct hw_function_code code = {0};
	if (!hw_symbols_code(symbols, elf_addr, &code))
		return;
	hw_symbols_explain(symbols, &code);
	printf("entry\t%" PRIx64 "\t%" PRIx64 "\n", code.entry_addr,
	       hw_symbols_entry(symbols, elf_addr));
	hw_vec_each(range, &code.ranges)
		printf("range\t%" PRIx64 "\t%zx\n", range->elf_addr, range->size);
	hw_vec_each(folded, &code.folded)
		printf("folded\t%s\t%u\t%s\t%u\n", folded->file, folded->line, folded->into_file,
		       folded->into_line);
	hw_vec_each(variable, &code.variables)
		printf("variable\t%s\t%u\n", variable->file, variable->line);
	hw_cleanup(hw_listing_deinit) struct hw_listing listing = {0};
	hw_decoder_decode(decoder, code.ranges.at, code.ranges.count, &listing);
	print_instructions(symbols, &listing);
	print_checksum(symbols, elf_addr);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	hw_cleanup(hw_closep) int fd = open(argv[1], O_RDONLY | O_CLOEXEC);
	struct hw_symbols *symbols = NULL;
	struct hw_decoder *decoder = NULL;
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_symbols_create(&(struct hw_symbols_source){.fd = fd, .path = argv[1]}, &symbols);
	if (!err)
		err = hw_decoder_create(&decoder);
	if (err)
		fprintf(stderr, "%s\n", err->message);
	for (char text[32]; !err && fgets(text, sizeof(text), stdin);)
		print_function(symbols, decoder, strtoull(text, NULL, 16));
	hw_decoder_destroy(decoder);
	hw_symbols_destroy(symbols);
	return err != NULL;
}
