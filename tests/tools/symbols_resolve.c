/**
 * @file symbols_resolve BINARY [SEARCH_DIR...] reads hex addresses from standard input.
 * It prints a line of tab-separated fields for each frame, and the warnings at the end.
 */
#include "binary/binary.h"
#include "symbols/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	static const char *const sources[] = {"debug", "symbol", "plt", "unwind", "nothing"};
	if (argc < 2)
		return 2;
	hw_cleanup(hw_closep) int fd = open(argv[1], O_RDONLY | O_CLOEXEC);
	struct hw_symbols_source source = {
		.fd = fd,
		.path = argv[1],
		.search_dirs = {.at = (const char **)argv + 2, .count = (size_t)argc - 2},
	};
	struct hw_symbols *symbols;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_symbols_create(&source, &symbols);
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = NULL;
	if (!err)
		err = hw_binary_create(fd, argv[1], &binary);
	if (err) {
		fprintf(stderr, "%s\n", err->message);
		return 1;
	}
	printf("build-id\t%s\n", binary->build_id);
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	for (char text[32]; fflush(stdout), fgets(text, sizeof(text), stdin);) {
		uint64_t addr = strtoull(text, NULL, 16);
		hw_symbols_resolve(symbols, addr, &frames);
		hw_vec_each(frame, &frames) {
			const struct hw_symbol_function *function = frame->function;
			printf("frame\t%" PRIx64 "\t%u\t%s\t%s\t%s\t%s\t%u\t%s\t%u\n", addr,
			       function->id, sources[function->named_by], function->name,
			       function->full_name, function->file, function->line, frame->file,
			       frame->line);
		}
	}
	const hw_texts *warnings = hw_symbols_warnings(symbols);
	for (size_t i = 0; i < warnings->count; i++)
		printf("warning\t%s\n", warnings->at[i]);
	hw_symbols_destroy(symbols);
	return 0;
}
