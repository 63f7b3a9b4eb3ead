#include "runtime/events/connection.h"

#include "runtime/events/own_memory.h"
#include "runtime/events/send.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/namespaces.h"
#include "runtime/linux/own_calls.h"
#include "wire/linux/status.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

HW_HOT(0) struct hw_channel *_Atomic hw_connected;
HW_HOT(0) bool hw_uses_cpu_clock, hw_counts_holds;
static volatile uint32_t no_pid;
volatile uint32_t *hw_own_pid = &no_pid;
int (*hw_clock_gettime)(clockid_t clock, struct timespec *ret) = clock_gettime;

/** The hw_sandbox_depth up to which filters are known to refuse us nothing. */
static _Atomic uint32_t trusted_depth, depth_at_start;

/** The oldest that is tested. Those before 2.25 lay their locks out otherwise. */
enum { OLDEST_GLIBC_MINOR = 28 };

static bool is_recent_glibc(void)
{
	if (!gnu_get_libc_version)
		return false;
	const char *rest = gnu_get_libc_version();
	uint64_t major = hw_take_number(&rest, 10);
	rest++;
	return major > 2 || hw_take_number(&rest, 10) >= OLDEST_GLIBC_MINOR;
}

/** Not getenv, which a program may define for itself and set up only in main. */
static char *channel_address(char *const *environment)
{
	static const char prefix[] = HW_CHANNEL_VARIABLE "=";
	for (char *const *entry = environment; entry && *entry; entry++)
		if (strncmp(*entry, prefix, strlen(prefix)) == 0)
			return *entry + strlen(prefix);
	return NULL;
}

/** Closes `fd`. NULL if it is not that of the channel with this key. */
static struct hw_channel *map_channel(long fd, uint64_t key)
{
	if (fd < 0)
		return NULL;
	struct stat status = {0};
	long address = -1, size = (long)hw_channel_size(HW_FEWEST_BLOCKS);
	if (HW_SYSCALL(SYS_fstat, fd, (long)&status) == 0 && status.st_size >= size)
		address = HW_SYSCALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	HW_SYSCALL(SYS_close, fd);
	if (address < 0)
		return NULL;
	struct hw_channel *channel = (struct hw_channel *)address;
	if (channel->key == key && channel->version == HW_CHANNEL_VERSION)
		return channel;
	HW_SYSCALL(SYS_munmap, address, size);
	return NULL;
}

static bool map_pid_page(void)
{
	static struct hw_own_mapping mapping;
	long page = HW_SYSCALL(SYS_mmap, 0, HW_PAGE_SIZE, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1);
	if (page < 0 || HW_SYSCALL(SYS_madvise, page, HW_PAGE_SIZE, MADV_WIPEONFORK) < 0)
		return false;
	hw_own_memory_add(&mapping, (uintptr_t)page, HW_PAGE_SIZE);
	hw_own_pid = (volatile uint32_t *)page;
	return true;
}

__attribute__((weak)) void hw_before_connecting(void)
{
}

__attribute__((weak)) void hw_on_connect(const struct hw_channel *channel, const char *status)
{
}

/** For a new process, which may be in other namespaces than its parent. */
static void follow_into_namespaces(void)
{
	struct hw_channel *channel = hw_connected;
	if (!channel)
		return;
	if (!hw_uses_cpu_clock)
		hw_learn_clock_shift(channel);
	if (HW_SYSCALL(SYS_getppid) != 0) // Only a parent in another namespace has no id here.
		return;
	hw_sender.pid = 0; // There, the parent may have had the id that we have here.
	if (!hw_learn_space(channel)) {
		hw_note_gap(HW_GAP_UNKNOWN_IDS);
		hw_disconnect();
	}
}

static void in_forked_child(void)
{
	hw_calls_under_way = 0;
	*hw_own_pid = hw_own_tid(); // The one thread of a new process has the process's id.
	follow_into_namespaces();
}

/** `rest` is the variable from OWN_DEPTH on. */
static void open_channel(uint64_t name, const char *rest, const char *status)
{
	static struct hw_own_mapping mapping;
	size_t size = hw_channel_size(HW_FEWEST_BLOCKS);
	if (hw_sandbox_depth(status) > hw_take_number(&rest, 10)) // Trust says nothing of these.
		hw_refused_calls |= HW_DESCRIBING_CALLS;
	rest += *rest == ':';
	uint64_t key = hw_take_number(&rest, 16);
	rest += *rest == ':';
	struct hw_channel *channel =
		map_channel(HW_SYSCALL(SYS_openat, AT_FDCWD, (long)rest,
				       O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY),
			    key);
	channel = channel ? channel : map_channel(hw_knock(name), key);
	if (!channel)
		return;
	if (!map_pid_page()) {
		HW_SYSCALL(SYS_munmap, (long)channel, (long)size);
		return;
	}
	HW_SYSCALL(SYS_madvise, (long)channel, (long)size, MADV_DONTDUMP);
	hw_own_memory_add(&mapping, (uintptr_t)channel, size);
	hw_learn_space(channel);
	hw_before_connecting();
	hw_learn_clock_shift(channel);
	hw_uses_cpu_clock = channel->uses_cpu_clock;
	hw_counts_holds = channel->counts_holds;
	hw_learn_ids(); // Before the child of a vfork could give its own.
	__register_atfork(NULL, NULL, in_forked_child, NULL);
	hw_connected = channel;
	hw_on_connect(channel, status);
}

static void try_to_connect(void)
{
	static char status[HW_STATUS_SIZE];
	const char *rest = channel_address(environ);
	uint64_t name = rest ? hw_take_number(&rest, 16) : 0;
	if (!name || *rest++ != ':')
		return;
	const char *digits = rest;
	uint64_t depth = hw_take_number(&rest, 10);
	trusted_depth = depth_at_start = (uint32_t)depth;
	// Any filter allows the three calls that read this file, for the loader has just made them.
	if (rest - digits != HW_DEPTH_DIGITS || *rest++ != ':' || hw_is_under_valgrind() ||
	    !hw_read_text("/proc/thread-self/status", status, sizeof(status)))
		return;
	if (hw_sandbox_depth(status) > depth)
		hw_refused_calls = UINT64_MAX;
	else if (is_recent_glibc())
		open_channel(name, rest, status);
}

struct hw_channel *hw_connect(void)
{
	static _Atomic bool has_tried;
	// A sanitizer calls wrappers as it starts, which is before libc has an environment.
	if (has_tried || !environ || atomic_exchange(&has_tried, true))
		return hw_connected;
	try_to_connect();
	return hw_connected;
}

bool hw_has_connected(void)
{
	return hw_channel() || hw_own_pid != &no_pid;
}

void hw_disconnect(void)
{
	hw_connected = NULL;
	hw_unloads++;
	hw_uses_cpu_clock = false;
}

void hw_trust_new_filter(void)
{
	trusted_depth = (uint32_t)hw_depth_with_another_filter(trusted_depth);
}

void hw_pass_on_trust(char *const *environment)
{
	uint32_t depth = trusted_depth;
	char *address = depth == depth_at_start ? NULL : channel_address(environment),
	     *colon = address ? strchr(address, ':') : NULL;
	if (!colon || strspn(colon + 1, "0123456789") != HW_DEPTH_DIGITS)
		return;
	for (size_t at = HW_DEPTH_DIGITS; at > 0; at--, depth /= 10)
		colon[at] = (char)('0' + depth % 10);
}

void hw_note_gap(enum hw_gap reason)
{
	struct hw_channel *channel = hw_connected;
	if (channel)
		atomic_fetch_or(&channel->gaps, 1U << reason);
}

uint32_t hw_own_tid(void)
{
	long tid = HW_SYSCALL(SYS_gettid);
	clockid_t clock;
	// The kernel makes the number of a thread's clock from its id, which libc has kept.
	if (tid < 0 && pthread_getcpuclockid && pthread_getcpuclockid(pthread_self(), &clock) == 0)
		tid = ~(clock >> 3);
	return tid < 0 ? 0 : (uint32_t)tid;
}

uint32_t hw_learn_pid(void)
{
	if (*hw_own_pid)
		return *hw_own_pid;
	long pid = HW_SYSCALL(SYS_getpid);
	*hw_own_pid = pid < 0 ? 0 : (uint32_t)pid;
	if (pid > 0)
		follow_into_namespaces(); // The child of a bare clone has run no handler of ours.
	return *hw_own_pid;
}

bool hw_is_vfork_child(void)
{
	long pid = HW_SYSCALL(SYS_getpid);
	return pid > 0 && *hw_own_pid && *hw_own_pid != pid;
}

uint64_t hw_monotonic_now(void)
{
	struct timespec now = {0};
	if (hw_connected)
		hw_clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
