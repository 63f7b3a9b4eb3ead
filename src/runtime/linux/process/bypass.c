#include "runtime/linux/process/bypass.h"

#include "runtime/events/connection.h"
#include "runtime/events/own_memory.h"
#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/own_calls.h"
#include "wire/linux/timer.h"

#include <string.h>
#include <sys/mman.h>

/** Whether it is in a segment with no other right than reading, so that no code stops meanwhile. */
static bool is_only_read(const struct hw_loaded_module *module, const void *address)
{
	const ElfW(Ehdr) *header = (const void *)module->start;
	const ElfW(Phdr) *segments = (const void *)(module->start + header->e_phoff);
	for (size_t i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD &&
		    (uintptr_t)address - module->bias - segments[i].p_vaddr < segments[i].p_memsz)
			return segments[i].p_flags == PF_R;
	return false;
}

static void overwrite(const ElfW(Addr) * field, uintptr_t value)
{
	long page = (long)field & -(long)HW_PAGE_SIZE;
	if (HW_SYSCALL(SYS_mprotect, page, HW_PAGE_SIZE, PROT_READ | PROT_WRITE) < 0)
		return;
	__atomic_store_n((ElfW(Addr) *)field, value, __ATOMIC_RELAXED);
	HW_SYSCALL(SYS_mprotect, page, HW_PAGE_SIZE, PROT_READ);
}

void hw_redirect_to_wrapper(const char *name, const char *const *versions, void *real,
			    void *wrapper)
{
	const struct hw_channel *channel = hw_channel();
	struct hw_loaded_module libc;
	// A library between us and libc may look for its own next function, and must not find ours.
	if (!channel || !hw_timer_starts_at_load(channel->timer_use) || !hw_is_libcs(real) ||
	    !hw_module_at(real, &libc))
		return;
	for (; *versions; versions++) {
		const ElfW(Sym) *symbol = hw_module_symbol(&libc, name, *versions);
		if (symbol && libc.bias + symbol->st_value == (uintptr_t)real &&
		    is_only_read(&libc, symbol))
			overwrite(&symbol->st_value, (uintptr_t)wrapper - libc.bias);
	}
}

static bool is_call_of_lock(const char *name, const void *unused)
{
	static const char names[][24] = {"pthread_mutex_lock",	  "pthread_cond_wait",
					 "pthread_rwlock_rdlock", "pthread_rwlock_wrlock",
					 "pthread_barrier_wait",  "sem_wait"};
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (*name == *names[i] && strcmp(name, names[i]) == 0)
			return true;
	return false;
}

static bool bypasses(const struct hw_loaded_module *module, void *libc)
{
	return hw_module_binds(module, libc, is_call_of_lock, NULL);
}

/** Of the module at that address; with NULL, of all. */
static void check(const void *address)
{
	struct hw_channel *channel = hw_connected;
	struct hw_loaded_module libc, module;
	void *lock = channel && !channel->is_bypassed ? hw_libc_function("sem_wait") : NULL;
	if (!lock || !hw_module_at(lock, &libc) ||
	    !(address ? hw_module_at(address, &module) && bypasses(&module, &libc)
		      : hw_module_find(bypasses, &libc, &module)) ||
	    atomic_exchange(&channel->is_bypassed, true))
		return;
	const char *name = module.path;
	for (const char *slash; (slash = strchr(name, '/'));)
		name = slash + 1;
	memcpy(channel->bypasser, name, strnlen(name, sizeof(channel->bypasser)));
}

void hw_check_for_bypass(void *handle)
{
	struct link_map *map = NULL;
	if (dlinfo && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_ld)
		check(map->l_ld);
}

static uint32_t first_pid;

__attribute__((constructor)) static void note_first_pid(void)
{
	first_pid = hw_channel() ? hw_learn_pid() : 0;
}

/** Only by now have calls been bound. In a forked child, the loader's lock may be held for good. */
__attribute__((destructor)) static void check_at_exit(void)
{
	if (first_pid && first_pid == *hw_own_pid)
		check(NULL);
}
