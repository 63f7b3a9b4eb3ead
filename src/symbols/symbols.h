/**
 * @file Names the code of one binary: address -> function, inline chain and line.
 * Everything returned lives as long as the hw_symbols, which is used from one thread.
 */
#pragma once
#include "base/error.h"
#include "symbols/common/frames.h"
#include "symbols/common/variable_query.h"

struct hw_symbols_source {
	int fd;		      ///< The binary. Borrowed until the hw_symbols is destroyed.
	const char *path;     ///< Where it was when it ran, or `[vdso]`. It may be gone.
	hw_texts search_dirs; ///< Where else to look for debug files. Borrowed as `fd` is.
};

struct hw_symbols;

HW_MUST_CHECK struct hw_error *hw_symbols_create(const struct hw_symbols_source *source,
						 struct hw_symbols **ret);
void hw_symbols_destroy(struct hw_symbols *symbols);

/** Optional: says that an address will be asked about. */
void hw_symbols_expect(struct hw_symbols *symbols, uint64_t elf_addr);
/** Reads what those addresses need, on more than one core if there is an idle one. */
void hw_symbols_read_expected(struct hw_symbols *symbols);

/** Replaces the contents of `ret` with at least one frame. For a return address, pass one less. */
void hw_symbols_resolve(struct hw_symbols *symbols, uint64_t elf_addr, hw_symbol_frames *ret);
/**
 * Code that several functions share is named "a or b". This names it as one of them, by a number
 * from routes.h; or with 0, as hw_symbols_resolve does.
 */
void hw_symbols_resolve_alias(struct hw_symbols *symbols, uint64_t elf_addr, uint16_t alias,
			      hw_symbol_frames *ret);

/**
 * Names the locks in static data as a programmer would write them. Ask everything at once: each
 * call may walk all units.
 */
void hw_symbols_name_variables(struct hw_symbols *symbols, struct hw_variable_query *queries,
			       size_t count);

/** Whether other binaries can link to that name. */
bool hw_symbols_exports(struct hw_symbols *symbols, const char *name);

/** Sentences for the user, gathered so far: a refused debug file, damaged debug data. */
const hw_texts *hw_symbols_warnings(const struct hw_symbols *symbols);
