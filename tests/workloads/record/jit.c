/* A toy JIT. `jit ROUTE SOURCE` announces its methods by the route, as compiled from that file:
 *
 *   itt, itt-v2          the ITT JIT API (build with -DWITH_ITT)
 *   map, map-at-exit     /tmp/perf-PID.map, line by line or all at the end
 *   dump, dump-buffered  ./jit-PID.dump, likewise
 *   none                 not at all
 *
 * It runs `first` and `neighbour`; loads `second` where `first` was, and runs it; and forks. The
 * child runs `inherited`, which its parent loaded and meanwhile replaces with `never_run`. Then
 * the child calls exec and runs `[generated code]`, unannounced, at that same address.
 * Each method spends all its time on line 2, but `second` on line 3. */
#define _GNU_SOURCE
#include "truth.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#ifdef WITH_ITT
#include <jitprofiling.h>
#endif

#define BUFFER ((char *)0x200000000)
enum { SLOT_SIZE = 64, LINE_COUNT = 4 };

static const unsigned char code[] = {
	0x55, 0x48, 0x89, 0xe5,	      // 1: push %rbp; mov %rsp, %rbp
	0x48, 0xff, 0xcf, 0x75, 0xfb, // 2: dec %rdi; jnz 2
	0x48, 0xff, 0xce, 0x75, 0xfb, // 3: dec %rsi; jnz 3
	0x5d, 0xc3,		      // 4: pop %rbp; ret
};
static const unsigned line_bounds[LINE_COUNT + 1] = {0, 4, 9, 14, sizeof(code)};

static const char *route;
static char *source;
static FILE *file;

#define PUT(type, ...) fwrite((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), 1, file)

static void begin_record(uint32_t id, size_t size)
{
	PUT(uint32_t, id, (uint32_t)size + 16);
	PUT(uint64_t, (uint64_t)(seconds_on(CLOCK_MONOTONIC) * 1e9));
}

static void announce_in_dump(const char *name, uintptr_t at)
{
	begin_record(2, 16 + LINE_COUNT * (16 + strlen(source) + 1));
	PUT(uint64_t, at, LINE_COUNT);
	for (unsigned i = 0; i < LINE_COUNT; i++) {
		PUT(uint64_t, at + line_bounds[i]);
		PUT(uint32_t, i + 1, 0);
		fwrite(source, strlen(source) + 1, 1, file);
	}
	begin_record(0, 40 + strlen(name) + 1 + sizeof(code));
	PUT(uint32_t, getpid(), getpid());
	PUT(uint64_t, at, at, sizeof(code), 0);
	fwrite(name, strlen(name) + 1, 1, file);
	fwrite(code, sizeof(code), 1, file);
}

#ifdef WITH_ITT
static void announce_by_itt(char *name, char *at)
{
	LineNumberInfo lines[LINE_COUNT];
	for (unsigned i = 0; i < LINE_COUNT; i++)
		lines[i] = (LineNumberInfo){line_bounds[i + 1], i + 1};
#define METHOD                                                                                   \
	.method_id = iJIT_GetNewMethodID(), .method_name = name, .method_load_address = at,      \
	.method_size = sizeof(code), .line_number_size = LINE_COUNT, .line_number_table = lines, \
	.source_file_name = source
	if (iJIT_IsProfilingActive() != iJIT_SAMPLING_ON)
		return;
	// Neither a method with no name nor one whose code is not there may do harm.
	iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &(iJIT_Method_Load){.method_id = 1});
	iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED,
			 &(iJIT_Method_Load){2, "unmapped", BUFFER - 4096, 4096});
	if (!strcmp(route, "itt"))
		iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &(iJIT_Method_Load){METHOD});
	else
		iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2,
				 &(iJIT_Method_Load_V2){METHOD});
}
#endif

static void open_route(void)
{
	char path[64];
	if (!strncmp(route, "map", 3)) {
		sprintf(path, "/tmp/perf-%d.map", getpid());
		file = fopen(path, "we");
	} else if (!strncmp(route, "dump", 4)) {
		sprintf(path, "jit-%d.dump", getpid());
		file = fopen(path, "w+e");
		if (!file || mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file),
				  0) == MAP_FAILED)
			abort();
		PUT(uint32_t, 0x4A695444, 1, 40, 62, 0, getpid(), 0, 0, 0, 0);
	}
}

static void load(char *name, int slot)
{
	char *at = memcpy(BUFFER + slot * SLOT_SIZE, code, sizeof(code));
	if (!strncmp(route, "map", 3))
		fprintf(file, "%lx %zx %s\n", (uintptr_t)at, sizeof(code), name);
	if (!strncmp(route, "dump", 4))
		announce_in_dump(name, (uintptr_t)at);
#ifdef WITH_ITT
	if (!strncmp(route, "itt", 3))
		announce_by_itt(name, at);
#endif
	if (file && !strchr(route, '-'))
		fflush(file);
}

KEEP static void run(const char *name, int slot, double seconds)
{
	void (*method)(long, long) = (void (*)(long, long))(BUFFER + slot * SLOT_SIZE);
	int is_second = !strcmp(name, "second");
	struct span span = span_begin(name);
	while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < span.cpu + seconds)
		method(is_second ? 1 : 2000000, is_second ? 2000000 : 1);
	span_end(span);
}

int main(int argc, char **argv)
{
	if (argc < 3 || mmap(BUFFER, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != BUFFER)
		return 1;
	route = argv[1];
	source = argv[2];
	if (!strcmp(route, "none")) {
		load("", 2);
		run("[generated code]", 2, 0.08);
		return 0;
	}
	open_route();
	load("first", 0);
	load("neighbour", 1);
	load("inherited", 2);
	run("first", 0, 0.10);
	run("neighbour", 1, 0.06);
	load("second", 0);
	run("second", 0, 0.15);
	if (fork() == 0) {
		span_count = 0;
		run("inherited", 2, 0.12);
		print_spans();
		fflush(stdout);
		execl(argv[0], argv[0], "none", source, NULL);
		_exit(1);
	}
	usleep(40000); // A perf map has no times, so this line must come clearly after the fork.
	load("never_run", 2);
	int status;
	return wait(&status) < 0 || status;
}
