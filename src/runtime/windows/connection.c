#include "runtime/windows/connection.h"

struct hw_channel *_Atomic hw_connected;
bool hw_uses_cpu_clock, hw_counts_holds;
_Atomic uint32_t hw_unloads;
static volatile uint32_t own_pid;
volatile uint32_t *hw_own_pid = &own_pid;

struct hw_shared_memory *hw_shared;
char hw_channel_address[HW_ADDRESS_SIZE];

static const char digits[] = "0123456789abcdef";
static wchar_t memory_name[HW_OBJECT_NAME_SIZE];
static uint64_t counts_per_second;

void hw_object_name(wchar_t ret[HW_OBJECT_NAME_SIZE], const wchar_t *prefix, uint64_t number)
{
	while (*prefix)
		*ret++ = *prefix++;
	for (int shift = number ? (63 - __builtin_clzll(number)) / 4 * 4 : 0; shift >= 0;
	     shift -= 4)
		*ret++ = (wchar_t)digits[number >> shift & 0xf];
	*ret = L'\0';
}

static uint64_t take_hex(const char **text)
{
	uint64_t number = 0;
	for (const char *digit; **text && (digit = strchr(digits, **text)); ++*text)
		number = number << 4 | (uint64_t)(digit - digits);
	return number;
}

/** No handle is kept, so the name lasts only as long as the recorder does. */
static struct hw_shared_memory *map_memory(uint64_t key)
{
	HANDLE mapping = OpenFileMappingW(FILE_MAP_WRITE, FALSE, memory_name);
	if (!mapping)
		return NULL;
	struct hw_shared_memory *shared =
		MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, hw_shared_memory_size());
	CloseHandle(mapping);
	if (!shared || (shared->channel.key == key && !shared->channel.closed &&
			shared->channel.version == HW_CHANNEL_VERSION))
		return shared;
	UnmapViewOfFile(shared);
	return NULL;
}

bool hw_connect_to(const char *address)
{
	const char *rest = address;
	hw_object_name(memory_name, HW_SHARED_MEMORY_PREFIX, take_hex(&rest));
	if (*rest++ != ':' || strlen(address) >= sizeof(hw_channel_address) ||
	    !(hw_shared = map_memory(take_hex(&rest))))
		return false;
	memcpy(hw_channel_address, address, strlen(address));
	LARGE_INTEGER frequency;
	QueryPerformanceFrequency(&frequency);
	counts_per_second = (uint64_t)frequency.QuadPart;
	own_pid = GetCurrentProcessId();
	hw_counts_holds = hw_shared->channel.counts_holds;
	hw_connected = &hw_shared->channel;
	return true;
}

struct hw_channel *hw_connect(void)
{
	return NULL; // No call can come before the DLL's entry point has tried.
}

void hw_disconnect(void)
{
	hw_connected = NULL;
	hw_unloads++;
}

bool hw_recorder_is_there(void)
{
	HW_KEEP_LAST_ERROR();
	HANDLE mapping = OpenFileMappingW(FILE_MAP_READ, FALSE, memory_name);
	if (hw_shared->channel.closed || (!mapping && GetLastError() == ERROR_FILE_NOT_FOUND))
		hw_disconnect();
	if (mapping)
		CloseHandle(mapping);
	return hw_connected;
}

uint64_t hw_monotonic_now(void)
{
	enum { USUAL_FREQUENCY = 10000000 }; // A constant spares two divisions.
	LARGE_INTEGER count;
	QueryPerformanceCounter(&count);
	return counts_per_second == USUAL_FREQUENCY
		       ? (uint64_t)count.QuadPart * (1000000000 / USUAL_FREQUENCY)
	       : counts_per_second ? hw_counter_ns((uint64_t)count.QuadPart, counts_per_second)
				   : 0;
}

static struct hw_block *claim(struct hw_channel *channel, bool is_lone)
{
	enum { FAILURES_PER_LOOK = 1024 };
	static _Atomic uint32_t failures;
	struct hw_block *block = hw_channel_claim(
		channel, HW_WINDOWS_BLOCK_COUNT, is_lone,
		(struct hw_claimant){.pid = own_pid, .tid = GetCurrentThreadId()}, hw_stamp());
	if (!block && failures++ % FAILURES_PER_LOOK == 0)
		hw_recorder_is_there(); // One that was killed could not close the channel.
	return block;
}

struct hw_block *hw_claim_block(struct hw_channel *channel)
{
	hw_sender.pid = own_pid;
	return claim(channel, false);
}

struct hw_block *hw_claim_lone_block(void)
{
	struct hw_channel *channel = hw_connected;
	return channel && !channel->closed ? claim(channel, true) : NULL;
}
