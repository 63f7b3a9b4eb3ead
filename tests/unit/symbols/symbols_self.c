/** @file Resolves addresses of this very program. */
#include "base/os/file.h"
#include "symbols/symbols.h"
#include "unit.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

static int take_load_bias(struct dl_phdr_info *program, size_t size, void *ret)
{
	*(uint64_t *)ret = program->dlpi_addr;
	return 1;
}

/** Returns its own name, which the caller frees. */
static void *name_itself(void *unused)
{
	uint64_t bias = 0;
	dl_iterate_phdr(take_load_bias, &bias);
	hw_cleanup(hw_closep) int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	struct hw_symbols *symbols = NULL;
	hw_error_destroy(hw_symbols_create(&(struct hw_symbols_source){.fd = fd, .path = "/gone"},
					   &symbols));
	if (!symbols)
		return NULL;
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	hw_symbols_resolve(symbols, (uintptr_t)name_itself - bias, &frames);
	char *name = hw_strdup(hw_vec_last(&frames)->function->name);
	hw_symbols_destroy(symbols);
	return name;
}

static void threads_each_use_their_own(void **state)
{
	pthread_t threads[4];
	for (size_t i = 0; i < HW_COUNT(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, name_itself, NULL), 0);
	for (size_t i = 0; i < HW_COUNT(threads); i++) {
		HW_AUTO_FREE void *name = NULL;
		pthread_join(threads[i], &name);
		assert_non_null(name);
		assert_string_equal(name, "name_itself");
	}
}

static void the_vdso_is_read_from_a_copy(void **state)
{
	const ElfW(Ehdr) *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!vdso) {
		fail_msg("the kernel gave no vDSO");
		return;
	}
	size_t size = vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize;
	hw_cleanup(hw_closep) int fd = memfd_create("vdso", MFD_CLOEXEC);
	assert_int_equal(write(fd, vdso, size), size);
	struct hw_symbols *symbols;
	assert_ok(hw_symbols_create(&(struct hw_symbols_source){.fd = fd, .path = "[vdso]"},
				    &symbols));
	HW_AUTO_FREE hw_symbol_frames frames = {0};
	bool has_clock = false;
	for (uint64_t addr = 0; addr < size; addr++) {
		hw_symbols_resolve(symbols, addr, &frames);
		has_clock |= !strcmp(hw_vec_last(&frames)->function->name, "clock_gettime");
	}
	assert_true(has_clock);
	hw_symbols_resolve(symbols, 0, &frames);
	assert_string_equal(frames.at[0].function->name, "[vdso]");
	hw_symbols_destroy(symbols);
}

static void other_files_are_refused(void **state)
{
	hw_cleanup(hw_closep) int fd = memfd_create("script", MFD_CLOEXEC);
	assert_int_equal(write(fd, "#!/bin/sh\n", 10), 10);
	struct hw_symbols *symbols;
	hw_cleanup(hw_error_destroyp) struct hw_error *err = hw_symbols_create(
		&(struct hw_symbols_source){.fd = fd, .path = "run.sh"}, &symbols);
	assert_non_null(err);
	assert_string_equal(err->message, "run.sh is not an ELF or PE file");
}

int main(void)
{
	unsetenv("DEBUGINFOD_URLS");
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_each_use_their_own),
		cmocka_unit_test(the_vdso_is_read_from_a_copy),
		cmocka_unit_test(other_files_are_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
