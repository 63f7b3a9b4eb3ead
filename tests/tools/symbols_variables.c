/**
 * @file symbols_variables BINARY reads lines of `ADDRESS HINT`, in hex, from standard input.
 * It prints the name, file and line of each, separated by tabs.
 */
#include "base/os/file.h"
#include "symbols/symbols.h"

#include <fcntl.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	HW_AUTO_VEC(struct hw_variable_query) queries = {0};
	for (char text[64], *at; fgets(text, sizeof(text), stdin);) {
		struct hw_variable_query query = {.elf_addr = strtoull(text, &at, 16)};
		query.hint_addr = strtoull(at, NULL, 16);
		hw_vec_push(&queries, query);
	}
	hw_cleanup(hw_closep) int fd = open(argv[1], O_RDONLY | O_CLOEXEC);
	struct hw_symbols *symbols;
	hw_cleanup(hw_error_destroyp) struct hw_error *err =
		hw_symbols_create(&(struct hw_symbols_source){.fd = fd, .path = argv[1]}, &symbols);
	if (err) {
		fprintf(stderr, "%s\n", err->message);
		return 1;
	}
	hw_symbols_name_variables(symbols, queries.at, queries.count);
	hw_vec_each(query, &queries)
		printf("%s\t%s\t%u\n", query->name ? query->name : "", query->file, query->line);
	hw_symbols_destroy(symbols);
	return 0;
}
