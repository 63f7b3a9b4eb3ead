/* Programs that restrict themselves, and allow only the system calls that they make.
 * Build: cc -O2 -g -pthread sandboxes.c -o sandboxes. Run: ./sandboxes CASE [PROGRAM] */
#define _GNU_SOURCE
#include "cases.h"
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <hotwait.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)
#define ON(call, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), RETURN(action)
#define OK(call) ON(call, ALLOW)
#define FILTER(rules) (&(struct sock_fprog){sizeof(rules) / sizeof(*(rules)), rules})

// clang-format off
#define OWN_NEEDS \
	OK(read), OK(write), OK(mmap), OK(munmap), OK(mprotect), OK(madvise), OK(brk), OK(futex), \
	OK(clone), OK(clone3), OK(rseq), OK(set_robust_list), OK(rt_sigaction), OK(rt_sigprocmask), \
	OK(clock_gettime), OK(clock_nanosleep), OK(getrandom), OK(newfstatat), OK(wait4), OK(exit), \
	OK(exit_group)
static struct sock_filter allow_list[] = {LOAD(nr), OWN_NEEDS, RETURN(KILL_PROCESS)};
/* With what a loader needs, which opens files only to read them. */
static struct sock_filter for_exec[] = {
	LOAD(nr), OWN_NEEDS, OK(execve), OK(access), OK(pread64), OK(close), OK(fstat), OK(arch_prctl),
	OK(set_tid_address), OK(prlimit64), OK(readlink), OK(readlinkat),
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3), LOAD(args[2]),
	BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_ACCMODE, 1, 0), RETURN(ALLOW), RETURN(KILL_PROCESS)};
// clang-format on
static struct sock_filter deny_list[] = {LOAD(nr), ON(reboot, KILL_PROCESS), RETURN(ALLOW)};

static char *other_program;
static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stop;

static void install(const struct sock_fprog *filter)
{
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0);
}

static void reap(pid_t child)
{
	int status;
	assert(waitpid(child, &status, 0) == child && status == 0);
}

static void *wait_for_ledger(void *unused)
{
	pthread_mutex_lock(&ledger);
	pthread_mutex_unlock(&ledger);
	return unused;
}

KEEP static void hold_ledger(void)
{
	pthread_t thread;
	pthread_mutex_lock(&ledger);
	pthread_create(&thread, NULL, wait_for_ledger, NULL);
	while (__atomic_load_n(&ledger.__data.__lock, __ATOMIC_RELAXED) < 2)
		usleep(1000);
	usleep(30000);
	pthread_mutex_unlock(&ledger);
	pthread_join(thread, NULL);
}

static void *run_tasks(void *count)
{
	for (long left = (long)count; left > 0; left--) {
		hotwait_task_begin("step");
		hotwait_task_end();
	}
	return NULL;
}

/* More tasks than the first shared memory holds, a thread, and a child with a thread. */
static void carry_on(void)
{
	run_tasks((void *)100000);
	hold_ledger();
	pid_t child = fork();
	if (!child) {
		pthread_t thread;
		pthread_create(&thread, NULL, run_tasks, (void *)10);
		pthread_join(thread, NULL);
		_exit(0);
	}
	reap(child);
	BURN(0.05);
	puts("done");
}

static void allows_only_its_own(void)
{
	install(FILTER(allow_list));
	carry_on();
}

static void *compute(void *unused)
{
	while (!stop)
		BURN(0.001);
	return unused;
}

static void restricts_running_threads(void)
{
	pthread_t threads[8];
	for (int i = 0; i < 8; i++)
		pthread_create(&threads[i], NULL, compute, NULL);
	usleep(30000);
	assert(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
		       FILTER(allow_list)) == 0);
	usleep(30000);
	stop = 1;
	for (int i = 0; i < 8; i++)
		pthread_join(threads[i], NULL);
}

static void start_other(void)
{
	execl(other_program, other_program, "carry_on", NULL);
	abort();
}

static void starts_a_program(void)
{
	install(FILTER(for_exec));
	start_other();
}

static void restricts_a_vfork_child(void)
{
	pid_t child = vfork();
	if (!child) { // NOLINTBEGIN(clang-analyzer-unix.Vfork)
		install(FILTER(for_exec));
		start_other();
	} // NOLINTEND(clang-analyzer-unix.Vfork)
	reap(child);
}

static void goes_on_after_a_vfork_child(void)
{
	restricts_a_vfork_child();
	start_other();
}

static void restricts_a_bare_clone(void)
{
	pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	if (!child)
		starts_a_program();
	reap(child);
}

static void denies_what_no_one_needs(void)
{
	/* As setproctitle does, it moves its environment and uses the room. */
	char *begin = environ[0], *end = NULL;
	assert(begin);
	for (char **entry = environ; *entry; entry++) {
		end = strchr(*entry, '\0');
		*entry = strdup(*entry);
	}
	memset(begin, '.', (size_t)(end - begin));
	install(FILTER(deny_list));
	assert(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, FILTER(deny_list)) == 0);
	assert(begin + strspn(begin, ".") == end);
	start_other();
}

static void gives_a_bad_filter(void)
{
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, 8L) < 0 && errno == EFAULT);
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, (void *)8}) < 0);
}

static void go_on_without_a_clock(void)
{
	pthread_mutex_t fresh;
	pthread_mutex_init(&fresh, NULL);
	pthread_mutex_lock(&fresh);
	run_tasks((void *)10);
	hotwait_name_lock(&fresh, sizeof(fresh), "fresh");
	pthread_mutex_unlock(&fresh);
	pthread_mutex_destroy(&fresh);
	for (volatile int step = 0; step < 30000000; step++)
		;
	assert(write(STDOUT_FILENO, "done\n", 5) == 5);
}

static void strict_mode(void)
{
	run_tasks((void *)10);
	assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0 || errno == EINVAL); /* Filtered. */
	go_on_without_a_clock();
	syscall(SYS_exit, 0);
}

static void forbids_the_clock(void)
{
	run_tasks((void *)10);
	assert(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
	go_on_without_a_clock();
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(carry_on),
						  CASE(allows_only_its_own),
						  CASE(restricts_running_threads),
						  CASE(starts_a_program),
						  CASE(restricts_a_vfork_child),
						  CASE(goes_on_after_a_vfork_child),
						  CASE(restricts_a_bare_clone),
						  CASE(denies_what_no_one_needs),
						  CASE(gives_a_bad_filter),
						  CASE(strict_mode),
						  CASE(forbids_the_clock),
						  {NULL}};
	other_program = argc > 2 ? argv[2] : argv[0];
	if (strcmp(argv[1], "carry_on") != 0)
		prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return run_case(cases, argv[1]);
}
